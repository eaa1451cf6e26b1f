//! Keeps a program's state up to date, reading only the fields whose memory has changed.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::layout::View;

#[derive(Clone)]
pub struct StateCache {
    /// Shared with snapshots until it changes.
    state: Arc<Value>,
    /// For each field, the bytes that it was read from, if they are all that it depends on.
    sources: Vec<Option<Vec<u8>>>,
}

impl StateCache {
    pub fn new(view: View) -> StateCache {
        StateCache { state: Arc::new(view.read_state()), sources: vec![None; view.state.len()] }
    }

    /// As [`View::read_state`] would have given it at the last update.
    pub fn state(&self) -> &Value {
        &self.state
    }

    /// Returns the old values of the fields that may have changed.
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
