//! The host's gamepads, through gilrs, which maps each model to the standard layout. They may be plugged in and out
//! at any time, and all of them together count as one.

use gilrs::{Axis, Button, EventType, Gilrs};
use godmom_core::controls::{PAD_AXES, PAD_BUTTONS};

use super::overlay;

/// In the order of [`PAD_BUTTONS`].
#[rustfmt::skip]
const BUTTONS: [Button; PAD_BUTTONS.len()] = {
    use Button::*;
    [
        South, East, West, North, LeftTrigger, RightTrigger, LeftTrigger2, RightTrigger2, Select, Start,
        LeftThumb, RightThumb, DPadUp, DPadDown, DPadLeft, DPadRight, Mode,
    ]
};

/// In the order of [`PAD_AXES`], each with its sign: up is positive in gilrs, and negative in the standard layout.
const AXES: [(Axis, f32); PAD_AXES.len()] =
    [(Axis::LeftStickX, 1.0), (Axis::LeftStickY, -1.0), (Axis::RightStickX, 1.0), (Axis::RightStickY, -1.0)];

/// Which buttons are down, and where the axes stand.
pub(super) type PadState = ([bool; BUTTONS.len()], [f32; AXES.len()]);

/// `None` on a system that cannot list its gamepads, such as a container. It then simply has none.
#[derive(Default)]
pub(super) struct Gamepads(Option<Gilrs>);

impl Gamepads {
    pub fn open() -> Gamepads {
        let gilrs = Gilrs::new().ok();
        gilrs.iter().flat_map(Gilrs::gamepads).for_each(|(_, pad)| announce(pad.name(), "connected"));
        Gamepads(gilrs)
    }

    /// The state after the next change, if there has been one. Changes are taken one by one so that no tap is missed.
    pub fn next_state(&mut self) -> Option<PadState> {
        let gilrs = self.0.as_mut()?;
        let event = gilrs.next_event()?;
        match event.event {
            EventType::Connected => announce(gilrs.gamepad(event.id).name(), "connected"),
            EventType::Disconnected => announce(gilrs.gamepad(event.id).name(), "disconnected"),
            _ => {}
        }
        let pads = || gilrs.gamepads().map(|(_, pad)| pad);
        let buttons = BUTTONS.map(|button| pads().any(|pad| pad.is_pressed(button)));
        Some((buttons, AXES.map(|(axis, sign)| pads().map(|pad| pad.value(axis) * sign).sum())))
    }
}

fn announce(name: &str, change: &str) {
    overlay::post(format!("Gamepad {change}: {name}"));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buttons_and_axes_are_in_the_order_of_their_names() {
        let gilrs_names = [
            ("LeftTrigger2", "L2"),
            ("RightTrigger2", "R2"),
            ("LeftTrigger", "L1"),
            ("RightTrigger", "R1"),
            ("LeftThumb", "L3"),
            ("RightThumb", "R3"),
            ("Mode", "Home"),
            ("DPad", ""),
        ];
        for (button, name) in BUTTONS.iter().zip(PAD_BUTTONS) {
            let ours =
                gilrs_names.iter().fold(format!("Pad{button:?}"), |name, (from, to)| name.replace(from, to));
            assert_eq!(ours, name);
        }
        for ((axis, sign), [negative, _]) in AXES.iter().zip(PAD_AXES) {
            let direction = if *sign < 0.0 { "Up" } else { "Left" };
            assert_eq!(format!("{axis:?}").replace(['X', 'Y'], direction), negative);
        }
    }
}
