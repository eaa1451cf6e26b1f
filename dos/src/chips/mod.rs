//! The support chips. Each stands alone and knows no other; the board wires them together.

pub(crate) mod dma;
pub(crate) mod joystick;
pub(crate) mod keyboard;
pub(crate) mod pic;
pub(crate) mod pit;
pub(crate) mod rtc;
