//! Memory and devices.

pub(crate) struct Board {
    pub ram: Vec<u8>,
    pub events: Vec<crate::Event>,
}
