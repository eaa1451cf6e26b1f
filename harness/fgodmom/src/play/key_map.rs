//! The game's actions, and the keys and buttons that have them by default.

use godmom_core::controls::{GameAction, KeyMap};

const fn action(name: &'static str, label: &'static str, stands_for: &'static str) -> GameAction {
    GameAction { name, label, stands_for }
}

const ACTIONS: [GameAction; 16] = [
    action("Left", "Walk left", "Left"),
    action("Right", "Walk right", "Right"),
    action("Up", "Climb up", "Up"),
    action("Down", "Climb down", "Down"),
    action("Scan", "Scan with the wand", "z"),
    action("Project", "Zap with the wand", "Space"),
    action("Pause", "Pause", "Pause"),
    action("Rewind", "Rewind (hold)", "Rewind"),
    action("Restart", "Start the level again", "F4"),
    action("Menu", "The game's menu, or back", "Esc"),
    action("Choose", "Choose, or turn the page", "Enter"),
    action("Help", "Help", "F1"),
    action("Save", "Save the game", "s"),
    action("Restore", "Restore a saved game", "r"),
    action("Warp", "Use the warp key", "w"),
    action("Quit", "Quit", "F10"),
];

/// What differs from the map for any DOS program. The rewrite has no save states.
#[rustfmt::skip]
const DEFAULTS: [(&str, &str); 9] = [
    ("Backspace", "Rewind"), ("Pause", "Pause"), ("F11", "Nothing"), ("F12", "Nothing"),
    ("PadEast", "Scan"), ("PadWest", "Scan"), ("PadR1", "Project"), ("PadR2", "Project"), ("PadR3", "Warp"),
];

/// The default key map for playing the rewrite.
pub fn key_map() -> KeyMap {
    KeyMap::for_game(&ACTIONS, &DEFAULTS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_action_has_a_key_and_play_needs_only_a_gamepad() {
        let map = key_map();
        for (index, action) in ACTIONS.iter().enumerate() {
            let sources = map.sources_of(action.name).unwrap();
            let is_on_pad = |source: &&str| source.starts_with("Pad") || source.contains("Stick");
            assert!(!sources.iter().all(is_on_pad), "{}", action.name);
            assert!(index >= 8 && action.name != "Menu" || sources.iter().any(is_on_pad), "{}", action.name);
        }
    }
}
