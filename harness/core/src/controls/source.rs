//! The names of what a user can press: keys, alone or with a modifier, and the parts of a gamepad.

use anyhow::{Result, anyhow};

use crate::keys;

/// The buttons of W3C's standard gamepad, in the order of their indices there. The four face buttons are named
/// after their places, because makers letter them differently.
#[rustfmt::skip]
pub const PAD_BUTTONS: [&str; 17] = [
    "PadSouth", "PadEast", "PadWest", "PadNorth", "PadL1", "PadR1", "PadL2", "PadR2", "PadSelect", "PadStart",
    "PadL3", "PadR3", "PadUp", "PadDown", "PadLeft", "PadRight", "PadHome",
];

/// The axes of the standard gamepad, in the order of their indices: the negative direction, then the positive.
pub const PAD_AXES: [[&str; 2]; 4] = [
    ["LeftStickLeft", "LeftStickRight"],
    ["LeftStickUp", "LeftStickDown"],
    ["RightStickLeft", "RightStickRight"],
    ["RightStickUp", "RightStickDown"],
];

/// A button on a touch screen is named by this and the action that it shows, as in `Touch:Left` or `Touch:Rewind`.
pub const TOUCH: &str = "Touch:";

/// Each modifier's prefix, as in `Shift+F11`, and its two keys.
pub(super) const MODIFIERS: [(&str, [&str; 2]); 3] = [
    ("Shift+", ["ShiftLeft", "ShiftRight"]),
    ("Ctrl+", ["ControlLeft", "ControlRight"]),
    ("Alt+", ["AltLeft", "AltRight"]),
];

/// Every key, button and stick direction, without modifiers.
pub(super) fn all() -> impl Iterator<Item = &'static str> {
    keys::positions().chain(PAD_BUTTONS).chain(PAD_AXES.into_iter().flatten())
}

/// The proper spelling of a source's name. Letter case does not matter, and `w` or `7` may stand for `KeyW` or
/// `Digit7`, as `Left` may for `ArrowLeft`.
pub(super) fn proper_name(name: &str) -> Result<String> {
    let split = |(prefix, _): &(&'static str, _)| {
        let (start, rest) = name.split_at_checked(prefix.len())?;
        start.eq_ignore_ascii_case(prefix).then_some((*prefix, rest))
    };
    let (modifier, rest) = MODIFIERS.iter().find_map(split).unwrap_or(("", name));
    let is_meant = |known: &&str| {
        let short = ["Key", "Digit", "Arrow"].iter().find_map(|start| known.strip_prefix(start));
        known.eq_ignore_ascii_case(rest) || short.is_some_and(|short| short.eq_ignore_ascii_case(rest))
    };
    let found = all().find(is_meant).ok_or_else(|| {
        anyhow!(
            "`{name:.40}` is not a key or a gamepad's button (such as KeyW, Digit1, ArrowUp, Escape, ShiftLeft, \
             Shift+F11, PadSouth or LeftStickUp)"
        )
    })?;
    Ok(format!("{modifier}{found}"))
}
