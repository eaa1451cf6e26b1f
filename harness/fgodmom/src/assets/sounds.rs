//! The game's effects and tunes as WAV files and as text, which can be edited and read back.

use std::fmt::Debug;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use dos::{PIT_HZ, Wave};
use game::{Assets, Beep, Effect, Note, Tune};
use godmom_core::media::{Wav, square};
use godmom_core::text;

use super::Files;
use super::edits::Edits;

const MAX_FILE_BYTES: u64 = 1 << 18;
/// Long enough for the last note to die away.
const TAIL: Duration = Duration::from_millis(50);

/// What differs between effects and tunes: their folder, and the unit of a note's length.
struct SoundKind {
    folder: &'static str,
    /// The unit's name, and its shorter ones.
    units: &'static [&'static str],
    /// The length of one unit, in seconds.
    duration: f64,
    longest: u16,
}

const EFFECT: SoundKind = SoundKind {
    folder: "effects",
    units: &["timer ticks", "ticks", "tick"],
    duration: 65_536.0 / PIT_HZ as f64,
    longest: 255,
};
const TUNE: SoundKind =
    SoundKind { folder: "tunes", units: &["milliseconds", "ms"], duration: 0.001, longest: u16::MAX };

/// Notes, each as its pitch in hertz and its length in units.
type Tones = Vec<(u16, u16)>;

impl SoundKind {
    /// The path of a sound's text file. The effect `ScanHit`, for example, is in `effects/scan-hit.txt`.
    fn path(&self, sound: impl Debug) -> PathBuf {
        let name = heck::AsKebabCase(format!("{sound:?}"));
        Path::new(self.folder).join(format!("{name}.txt"))
    }

    /// The sound as text and as WAV.
    fn add_files(&self, sound: impl Debug, notes: &Tones, files: &mut Files) -> Result<()> {
        let (mut waves, mut seconds) = (Vec::new(), 0.0);
        for &(hz, length) in notes.iter().chain([&(0, 0)]) {
            let divisor = PIT_HZ.checked_div(hz.into()).and_then(|divisor| u16::try_from(divisor).ok());
            waves.push(((seconds * PIT_HZ as f64) as u64, divisor.map_or(Wave::Steady(false), square)));
            seconds += f64::from(length) * self.duration;
        }
        let mut recording = Cursor::new(Vec::new());
        let mut wav = Wav::new(&mut recording, Duration::ZERO)?;
        wav.write(&waves, Duration::from_secs_f64(seconds) + TAIL)?;
        wav.finish()?;
        let path = self.path(sound);
        files.push((path.with_extension("wav"), recording.into_inner()));
        files.push((path, self.to_text(notes).into_bytes()));
        Ok(())
    }

    fn to_text(&self, notes: &Tones) -> String {
        let heading =
            format!("# One note a line: hertz, then {}. Below 19 hertz is a rest.\n", self.units[0]);
        heading + &notes.iter().map(|(hz, length)| format!("{hz} {length}\n")).collect::<String>()
    }

    /// Parses a sound's text file. It accepts commas or semicolons between the numbers, as spreadsheets write them,
    /// and units after them.
    fn parse(&self, text: &str) -> Result<Tones> {
        let mut notes = Vec::new();
        text::read_each(text, |_, line| {
            let line = line.split('#').next().unwrap_or_default().trim_end().to_lowercase();
            let line = self.units.iter().find_map(|unit| line.strip_suffix(unit)).unwrap_or(&line);
            let line = line.replacen("hz", " ", 1).replace([',', ';'], " ");
            let words = line.split_whitespace();
            match words.map(str::parse::<u16>).collect::<Result<Vec<_>, _>>().as_deref() {
                Ok([]) => {}
                Ok(&[hz, length]) if (1..=self.longest).contains(&length) => notes.push((hz, length)),
                _ => bail!("a note is hertz up to 65535, then 1 to {} {}", self.longest, self.units[0]),
            }
            Ok(())
        })?;
        Ok(notes)
    }
}

pub(super) fn add_effects(assets: &Assets, files: &mut Files) -> Result<()> {
    let notes = |effect| assets.effect(effect).iter().map(|beep| (beep.hz, beep.ticks.into())).collect();
    Effect::ALL.iter().try_for_each(|effect| EFFECT.add_files(effect, &notes(*effect), files))
}

pub(super) fn add_tunes(assets: &Assets, files: &mut Files) -> Result<()> {
    let notes = |tune| assets.tune(tune).iter().map(|note| (note.hz, note.milliseconds)).collect();
    Tune::ALL.iter().try_for_each(|tune| TUNE.add_files(tune, &notes(*tune), files))
}

/// Replaces the effects and tunes that have a text file.
pub(super) fn read(assets: &mut Assets, edits: &mut Edits) -> Result<()> {
    for (effect, beeps) in Effect::ALL.iter().zip(&mut assets.effects) {
        edits.apply((&EFFECT.path(effect), MAX_FILE_BYTES), beeps, |_, file, _| {
            let notes = EFFECT.parse(&text::decode(file))?;
            Ok(notes.into_iter().map(|(hz, ticks)| Beep { hz, ticks: ticks as u8 }).collect())
        })?;
    }
    for (tune, played) in Tune::ALL.iter().zip(&mut assets.tunes) {
        edits.apply((&TUNE.path(tune), MAX_FILE_BYTES), played, |_, file, _| {
            let notes = TUNE.parse(&text::decode(file))?;
            ensure!(!notes.is_empty(), "a tune needs a note");
            Ok(notes.into_iter().map(|(hz, milliseconds)| Note { hz, milliseconds }).collect())
        })?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

        #[test]
        fn notes_round_trip_however_they_are_saved(notes in prop::collection::vec((any::<u16>(), 1..=u16::MAX), 0..9)) {
            let text = TUNE.to_text(&notes).replace(' ', " \t").replace('\n', "  # note\r\n\r\n");
            prop_assert_eq!(TUNE.parse(&text).unwrap(), notes);
        }
    }

    #[test]
    fn notes_may_have_separators_and_units() {
        assert_eq!(
            TUNE.parse("440,100\n440;100;\n440 Hz, 100 ms\n440hz 100ms\n\u{1A}").unwrap(),
            [(440, 100); 4]
        );
    }

    #[test]
    fn a_bad_note_is_named_by_its_line() {
        for line in ["440", "440 0", "440 256", "A4 1", "440 1 1", "440 10ms"] {
            assert!(
                format!("{:#}", EFFECT.parse(&format!("440 1\n{line}")).unwrap_err()).starts_with("line 2: "),
                "{line}"
            );
        }
    }
}
