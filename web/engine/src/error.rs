//! Errors on their way to JavaScript.

use wasm_bindgen::{JsError, JsValue};

pub type Result<T> = std::result::Result<T, EngineError>;

/// Any error, with the whole chain of its causes as the message.
pub struct EngineError(String);

impl<E: std::fmt::Display> From<E> for EngineError {
    fn from(error: E) -> Self {
        EngineError(format!("{error:#}"))
    }
}

impl From<EngineError> for JsValue {
    fn from(error: EngineError) -> Self {
        JsError::new(&error.0).into()
    }
}
