//! What the game's own screens say. The touch buttons are named Scan and Zap, so the words name those and the keys.

use crate::Object;
use crate::rules::HALL_OF_DOORS;
use crate::screens::{Book, MenuItem};

pub(super) const TAGLINE: &str = "Seven pennies, one key and a wand";
pub(super) const ANY_KEY: &str = "Press any key or button";
pub(super) const MENU_KEY: &str = "Esc: menu";
pub(super) const HOW_TO_CHOOSE: &str = "Arrows, then Zap or Space";
pub(super) const NEXT_PAGE: &str = "Zap or Space: next";
pub(super) const LAST_PAGE: &str = "Zap or Space: done";
pub(super) const NO_HINT: &str = "This level has no hint. Look for something that the wand could change.";
pub(super) const LAST_DOOR: &str = "The last door opens on the top of the night, where the big stars have gone out. Godmom lifts her wand...";
pub(super) const LIGHTING: &str = "One by one, the stars wake up.";
pub(super) const ALL_LIT: &str = "All lit! Press any key or button";
pub(super) const THE_END: &str = "The End";
pub(super) const THANKS: &str = "Even the crabs came. Thank you for playing!";

/// `level` counts from 0.
pub(super) fn level_name(level: u8) -> String {
    if level == HALL_OF_DOORS { "Hall".to_owned() } else { format!("Level {}", u16::from(level) + 1) }
}

/// A short message above the level.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) enum Notice {
    Sound(bool),
    SlowCrabs(bool),
    Saved,
    NothingSaved,
}

impl Notice {
    pub(super) fn text(self) -> &'static str {
        match self {
            Self::Sound(true) => "Sound: on",
            Self::Sound(false) => "Sound: off",
            Self::SlowCrabs(true) => "Crabs: slow",
            Self::SlowCrabs(false) => "Crabs: quick",
            Self::Saved => "Game saved",
            Self::NothingSaved => "No saved game",
        }
    }
}

pub(super) fn menu_line(item: MenuItem, slow_crabs: bool, sound: bool) -> &'static str {
    match item {
        MenuItem::Play => "Play",
        MenuItem::Hint => "Hint",
        MenuItem::Restart => "Start this level again",
        MenuItem::Warp => "Go to the hall of doors",
        MenuItem::Read(Book::Rules | Book::FirstLevel) => "How to play",
        MenuItem::Read(Book::Controls) | MenuItem::Joystick => "Controls",
        MenuItem::Save => "Save the game",
        MenuItem::Restore => "Open a saved game",
        MenuItem::CrabSpeed => Notice::SlowCrabs(slow_crabs).text(),
        MenuItem::Sound => Notice::Sound(sound).text(),
        MenuItem::Exit => "Quit",
        MenuItem::Boss | MenuItem::Registration => "",
    }
}

/// What stands to the left of a paragraph.
#[derive(Clone, Copy)]
pub(super) enum Margin {
    Pictures(&'static [Object]),
    Label(&'static str),
}

use Margin::{Label, Pictures};

/// A heading and its paragraphs.
pub(super) type Page = (&'static str, &'static [(Margin, &'static str)]);

const CASTING: Object = Object(15);

const RULES: &[Page] = &[
    (
        "The way out",
        &[
            (Pictures(&[Object::PENNY]), "Collect seven pennies, and the door appears."),
            (Pictures(&[Object::KEY, Object::DOOR]), "Find the key, and take it to the door."),
            (Pictures(&[Object::CRAB]), "Keep away from crabs. A pinch costs a life."),
            (Pictures(&[Object::LIFE_COIN]), "A heart is one more life. It appears with the door."),
        ],
    ),
    (
        "Getting about",
        &[
            (Pictures(&[Object::FAIRY]), "Godmom can walk and climb, but she cannot jump."),
            (
                Pictures(&[Object::LADDER, Object::IRON_LADDER]),
                "Ladders go up and down, and can be walked on.",
            ),
            (Pictures(&[Object(12)]), "Falling never hurts her."),
            (Pictures(&[Object(32)]), "Stuck? The menu can start the level again, for free."),
        ],
    ),
    (
        "The wand",
        &[
            (Pictures(&[CASTING, Object::PENNY]), "Face a thing and Scan it. The wand remembers what it is."),
            (Pictures(&[CASTING, Object::BRICK]), "Zap another thing, and it becomes what was scanned."),
            (Pictures(&[Object::BRICK]), "In five seconds it changes back. Do not be inside it!"),
            (Pictures(&[Object::IRON_WALL, Object::IRON_LADDER]), "Iron cannot be scanned or zapped."),
        ],
    ),
    (
        "Wand tricks",
        &[
            (Pictures(&[Object::BRICK, Object::LADDER]), "Turn a brick into a ladder, and walk through it."),
            (
                Pictures(&[Object::PENNY, Object::LADDER]),
                "Turn a penny into a ladder, and cross a gap on it.",
            ),
            (Pictures(&[Object(35), Object::LADDER]), "Turn a crab into a ladder, and slip past."),
            (Pictures(&[Object::PENNY]), "A penny that you made changes back in your pocket."),
        ],
    ),
    (
        "Big magic",
        &[
            (
                Pictures(&[Object(38), Object::IRON_LADDER]),
                "Zap a crab that is on a ladder, and it implodes.",
            ),
            (Pictures(&[Object::IRON_WALL]), "All that it touches goes too, even iron. Stand back!"),
            (Pictures(&[Object(40)]), "The crab soon comes back, where the door is."),
            (Pictures(&[Object::WARP_KEY]), "Scan the door and zap a key to make a warp key."),
        ],
    ),
];

const CONTROLS: &[Page] = &[
    (
        "Controls",
        &[
            (Label("Move"), "The arrows"),
            (Label("Scan"), "The Scan button, or Z, or Ctrl"),
            (Label("Zap"), "The Zap button, or Space"),
            (Label("Menu"), "Esc. It has a hint, and can start the level again."),
        ],
    ),
    (
        "More keys",
        &[
            (Label("F3"), "Hint"),
            (Label("F4"), "Start this level again"),
            (Label("W"), "Use the warp key"),
            (Label("S, R"), "Save, or open a saved game"),
            (Label("F7, F8"), "Slow crabs, sound"),
            (Label("P, Q"), "Pause, quit"),
        ],
    ),
];

pub(super) const WARP_KEY: Page = (
    "A warp key!",
    &[
        (
            Pictures(&[Object::WARP_KEY]),
            "It is yours for good. It opens no door, but it takes you to the hall.",
        ),
        (Pictures(&[Object::DOOR]), "The hall has a door to each level that is not done yet."),
        (Label("W"), "Press W, or choose the hall in the menu."),
    ],
);

/// What the boss key shows.
pub(super) const HOMEWORK: Page = (
    "Homework",
    &[
        (Label("1."), "Ann needs 7 pennies and has 3. How many must she find?"),
        (Label("2."), "A crab has 2 claws. How many claws do 3 crabs have?"),
        (Label("3."), "A wall is 19 bricks long and 9 high. How many bricks is that?"),
    ],
);

pub(super) fn pages(book: Book) -> &'static [Page] {
    match book {
        Book::Rules | Book::FirstLevel => RULES,
        Book::Controls => CONTROLS,
    }
}

pub(crate) fn last_page(book: Book) -> usize {
    pages(book).len() - 1
}
