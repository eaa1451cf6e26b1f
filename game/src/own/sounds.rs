//! The game's own sound effects and tunes.
//!
//! Each is written as notes with their lengths in timer ticks, such as `C#5:2`. A note with no length lasts one tick,
//! and `-` is a rest.

use crate::{Beep, Effect, Note, Tune};

/// A tick is 54.9 ms. A note ends at the first tick after its time is up, so tunes ask for a little less.
const TICK_MILLISECONDS: u16 = 55;
const EARLY_MILLISECONDS: u16 = 15;
/// Too low for the PC's timer, and so silent.
const REST_HZ: u16 = 10;
/// The equal-tempered pitches of the octave from C7, with A4 at 440 Hz.
#[rustfmt::skip]
const SEVENTH_OCTAVE: [(&str, u16); 12] = [
    ("C", 2093), ("C#", 2217), ("D", 2349), ("D#", 2489), ("E", 2637), ("F", 2794),
    ("F#", 2960), ("G", 3136), ("G#", 3322), ("A", 3520), ("A#", 3729), ("B", 3951),
];

/// A slow waltz that climbs, while the stars are lit.
const STARLIGHT: &str = "
    G4:4 C5:4 E5:4  G5:8 E5:4  A4:4 C5:4 F5:4  A5:8 F5:4
    B4:4 D5:4 G5:4  B5:6 A5:2 G5:4  C6:8 G5:4  E5:8 -:4
    F5:4 A5:4 C6:4  D6:6 C6:2 A5:4  G5:4 C6:4 E6:4  D6:6 C6:2 A5:4
    G5:4 A5:4 B5:4  D6:8 B5:4  C6:16";

/// A jig, for the party.
const JIG: &str = "
    G4:3 B4:3 D5:3 G5:6 D5:3   E5:3 G5:3 E5:3 D5:6 B4:3   C5:3 E5:3 C5:3 B4:3 D5:3 B4:3   A4:3 B4:3 C5:3 D5:6 -:3
    G4:3 B4:3 D5:3 G5:6 D5:3   E5:3 G5:3 A5:3 B5:6 G5:3   A5:3 G5:3 E5:3 D5:3 E5:3 F#5:3  G5:6 D5:3 G5:6 -:3
    B5:6 G5:3 A5:6 F#5:3       G5:3 F#5:3 E5:3 D5:6 B4:3  C5:3 D5:3 E5:3 D5:3 G5:3 B5:3   A5:6 E5:3 A5:6 -:3
    B5:6 G5:3 C6:6 A5:3        B5:3 A5:3 G5:3 E5:6 C5:3   D5:3 G5:3 B5:3 A5:3 E5:3 F#5:3  G5:9 G4:6 -:3";

pub(super) fn effect(effect: Effect) -> Vec<Beep> {
    let score = match effect {
        Effect::Silence => "",
        Effect::ScanHit => "E6 C6 G5 C6:2",
        Effect::ProjectionHit => "G5 D6 G6 B6 G6",
        Effect::ScanBeam => "E6 C6",
        Effect::ProjectionBeam => "G5 D6",
        Effect::Undo => "G6 D6 G5 D5",
        Effect::Death => "A5:2 F5:2 D5:2 - E5:3 C#5:3 D5:6",
        Effect::Key => "G5 C6 E6 - C6 E6 G6:3",
        Effect::Penny => "G6 C7",
        Effect::Implosion => "C6 F#5 C5 F#4 C4 F#3 C3 G2:2",
        Effect::FirstFootstep => "C3",
        Effect::SecondFootstep => "G2",
        Effect::ExtraLife => "F5 A5 C6 F6:2 D6 F6 A6:3",
        Effect::Landing => "G3 C3",
        Effect::Flash => "C7 G6 C7",
        Effect::WarpArrival => "D7 A6 E6 B5 F#5 A5 D6:2",
        Effect::WarpDeparture => "D5 F#5 B5 E6 A6 D7:2",
        Effect::CrabReturns => "E4 - E4 A#3:2",
        Effect::DoorAppears => "C6:2 G5:2 D6:2 G5:2 E6:4",
        Effect::LevelDone => "C5 E5 G5 C6:2 A5 C6 D6 E6:4",
        Effect::Falling => "A5 G5 F5 E5 D5 C5",
    };
    notes(score).map(|(hz, ticks)| Beep { ticks, hz }).collect()
}

pub(super) fn tune(tune: Tune) -> Vec<Note> {
    let score = match tune {
        Tune::Freeing => STARLIGHT,
        Tune::Dance => JIG,
    };
    let note =
        |(hz, ticks)| Note { hz, milliseconds: u16::from(ticks) * TICK_MILLISECONDS - EARLY_MILLISECONDS };
    notes(score).map(note).collect()
}

/// The pitch in hertz and the length in ticks of each note.
fn notes(score: &str) -> impl Iterator<Item = (u16, u8)> {
    score.split_whitespace().map(|note| {
        let (name, ticks) = note.split_once(':').unwrap_or((note, "1"));
        pitch(name).zip(ticks.parse().ok()).expect("the built-in sounds are well formed")
    })
}

fn pitch(name: &str) -> Option<u16> {
    if name == "-" {
        return Some(REST_HZ);
    }
    let (letter, octave) = name.split_at(name.len() - 1);
    let (_, hz) = SEVENTH_OCTAVE.into_iter().find(|&(known, _)| known == letter)?;
    let divisor = 1 << (7 - octave.parse::<u16>().ok()?);
    Some((hz + divisor / 2) / divisor)
}
