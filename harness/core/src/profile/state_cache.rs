//! Keeps a program's state up to date, reading only the fields whose memory has changed.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::layout::View;

#[derive(Clone)]
pub(crate) struct StateCache {
    /// The state as JSON. Clones share it until one of them changes it.
    state: Arc<Value>,
    /// For each field, the bytes that it was read from, if they are all that it depends on.
    sources: Vec<Option<Vec<u8>>>,
}

impl StateCache {
    pub fn new(view: View) -> StateCache {
        StateCache { state: Arc::new(view.read_state()), sources: vec![None; view.state.len()] }
    }

    /// The state as of the last update, equal to what [`View::read_state`] gave then.
    pub fn state(&self) -> &Value {
        &self.state
    }

    /// Reads again the fields whose memory may have changed, and returns their previous values.
    pub fn update(&mut self, view: View) -> Map<String, Value> {
        let (state, mut replaced) = (Arc::make_mut(&mut self.state), Map::new());
        for (field, source) in view.state.iter().zip(&mut self.sources) {
            let bytes = view.source_bytes(field);
            let stale = bytes.is_none() || bytes != source.as_deref();
            if let Some(value) = state.get_mut(&field.name).filter(|_| stale) {
                *source = bytes.map(<[u8]>::to_vec);
                replaced.insert(field.name.clone(), std::mem::replace(value, view.read_field(field)));
            }
        }
        replaced
    }
}
