//! The mouse.

use serde::{Deserialize, Serialize};

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Mouse {}

impl Mouse {
    pub fn mode_changed(&mut self, _mode: crate::bios::video::Mode, _height: u16) {}
    pub fn move_to(&mut self, _x: i32, _y: i32) {}
    pub fn press(&mut self, _button: usize, _pressed: bool) {}
}
