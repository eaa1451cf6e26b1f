//! The game's effects and tunes as WAV files and as text, which can be edited and read back.

use std::io::Cursor;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use dos::{PIT_HZ, Wave};
use game::{Assets, Beep, Effect, Note, Tune};
use godmom_core::media::{Wav, square};
use godmom_core::text;

use super::Files;
use super::edits::Edits;

pub(super) const MAX_FILE_BYTES: u64 = 1 << 18;
/// Long enough for the last note to die away.
const TAIL: Duration = Duration::from_millis(50);
/// How a spreadsheet's first rows begin: with its separator, or with its name for the first column.
const HEADINGS: [&str; 5] = ["sep=", "hertz", "hz", "pitch", "frequency"];
/// What a spreadsheet writes for a formula that failed. Taking it for a comment would lose a note.
const CELL_ERRORS: [&str; 6] = ["#N/A", "#DIV/0!", "#NAME?", "#NUM!", "#REF!", "#VALUE!"];

/// What differs between effects and tunes: their folder, and the unit of a note's length.
pub(super) struct SoundKind {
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
pub(super) const TUNE: SoundKind =
    SoundKind { folder: "tunes", units: &["milliseconds", "ms"], duration: 0.001, longest: u16::MAX };

/// Notes, each as its pitch in hertz and its length: in timer ticks for an effect, in milliseconds for a tune.
pub type Tones = Vec<(u16, u16)>;

/// What the speaker's line carries for a note. A pitch too low for the timer is a rest.
pub fn wave(hz: u16) -> Wave {
    let divisor = PIT_HZ.checked_div(hz.into()).and_then(|divisor| u16::try_from(divisor).ok());
    divisor.map_or(Wave::Steady(false), square)
}

impl SoundKind {
    /// The comment with which a text file begins.
    pub(super) fn heading(&self) -> String {
        format!("# One note a line: hertz, then {}. Below 19 hertz is a rest.\n", self.units[0])
    }

    fn to_text(&self, notes: &Tones) -> String {
        self.heading() + &notes.iter().map(|(hz, length)| format!("{hz} {length}\n")).collect::<String>()
    }

    fn to_wav(&self, notes: &Tones) -> Result<Vec<u8>> {
        let (mut waves, mut seconds) = (Vec::new(), 0.0);
        for &(hz, length) in notes.iter().chain([&(0, 0)]) {
            waves.push(((seconds * PIT_HZ as f64) as u64, wave(hz)));
            seconds += f64::from(length) * self.duration;
        }
        let mut recording = Cursor::new(Vec::new());
        let mut wav = Wav::new(&mut recording, Duration::ZERO)?;
        wav.write(&waves, Duration::from_secs_f64(seconds) + TAIL)?;
        wav.finish()?;
        Ok(recording.into_inner())
    }

    /// Parses a sound's text file. It accepts units after the numbers, and what spreadsheets write: commas,
    /// semicolons, quotes, `440.0`, and a row that names the columns.
    pub(super) fn parse(&self, text: &str) -> Result<Tones> {
        let mut notes = Vec::new();
        text::read_each(text, |_, line| {
            if let Some(error) = CELL_ERRORS.iter().find(|error| line.starts_with(*error)) {
                bail!("the spreadsheet's error {error} stands in place of a pitch");
            }
            let line = line.split('#').next().unwrap_or_default().replace([',', ';', '"'], " ");
            let line = line.trim().to_lowercase();
            let is_heading = HEADINGS.iter().any(|heading| line.starts_with(heading));
            if is_heading && notes.is_empty() && !line.contains(char::is_numeric) {
                return Ok(());
            }
            let line = self.units.iter().find_map(|unit| line.strip_suffix(unit)).unwrap_or(&line);
            let line = line.replacen("hz", " ", 1);
            let words = line.split_whitespace().map(|word| word.strip_suffix(".0").unwrap_or(word));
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

/// One of the game's effects or tunes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sound {
    Effect(Effect),
    Tune(Tune),
}

impl Sound {
    pub fn all() -> impl Iterator<Item = Sound> {
        Effect::ALL.iter().copied().map(Sound::Effect).chain(Tune::ALL.iter().copied().map(Sound::Tune))
    }

    pub(super) fn kind(self) -> &'static SoundKind {
        match self {
            Sound::Effect(_) => &EFFECT,
            Sound::Tune(_) => &TUNE,
        }
    }

    /// The name of its files, such as `scan-hit` for the effect `ScanHit`.
    pub fn name(self) -> String {
        let variant = match self {
            Sound::Effect(effect) => format!("{effect:?}"),
            Sound::Tune(tune) => format!("{tune:?}"),
        };
        heck::AsKebabCase(variant).to_string()
    }

    pub fn named(name: &str) -> Option<Sound> {
        Sound::all().find(|sound| sound.name() == name)
    }

    fn path(self, extension: &str) -> PathBuf {
        format!("{}/{}.{extension}", self.kind().folder, self.name()).into()
    }

    pub fn notes(self, assets: &Assets) -> Tones {
        match self {
            Sound::Effect(it) => assets.effect(it).iter().map(|beep| (beep.hz, beep.ticks.into())).collect(),
            Sound::Tune(it) => assets.tune(it).iter().map(|note| (note.hz, note.milliseconds)).collect(),
        }
    }

    fn check(self, notes: &Tones) -> Result<()> {
        let SoundKind { longest, units, .. } = self.kind();
        let fits = notes.iter().all(|(_, length)| (1..=*longest).contains(length));
        ensure!(fits, "a note lasts 1 to {longest} {}", units[0]);
        ensure!(!notes.is_empty() || matches!(self, Sound::Effect(_)), "a tune needs a note");
        Ok(())
    }

    /// Gives it other notes, if the game can play them.
    pub fn replace(self, assets: &mut Assets, notes: &Tones) -> Result<()> {
        self.check(notes)?;
        let beep = |&(hz, ticks): &(u16, u16)| Beep { hz, ticks: ticks as u8 };
        let note = |&(hz, milliseconds): &(u16, u16)| Note { hz, milliseconds };
        match self {
            Sound::Effect(effect) => assets.effects[effect as usize] = notes.iter().map(beep).collect(),
            Sound::Tune(tune) => assets.tunes[tune as usize] = notes.iter().map(note).collect(),
        }
        Ok(())
    }

    /// Reads its notes from the text of a file.
    pub(super) fn parse(self, text: &str) -> Result<Tones> {
        let notes = self.kind().parse(text)?;
        self.check(&notes)?;
        Ok(notes)
    }

    pub fn to_text(self, assets: &Assets) -> String {
        self.kind().to_text(&self.notes(assets))
    }

    pub fn to_wav(self, assets: &Assets) -> Result<Vec<u8>> {
        self.kind().to_wav(&self.notes(assets))
    }
}

/// Each sound as WAV and as text, under the paths that `extract` gives them.
pub fn files(assets: &Assets, sounds: impl Iterator<Item = Sound>) -> Result<Files> {
    let mut files = Files::new();
    for sound in sounds {
        files.push((sound.path("wav"), sound.to_wav(assets)?));
        files.push((sound.path("txt"), sound.to_text(assets).into_bytes()));
    }
    Ok(files)
}

/// Replaces the effects and tunes that have a text file.
pub(super) fn read(assets: &mut Assets, edits: &mut Edits) -> Result<()> {
    for sound in Sound::all() {
        let mut notes = sound.notes(assets);
        let parse = |_: &_, file: &_, _: &_| sound.parse(&text::decode(file));
        edits.apply((&sound.path("txt"), MAX_FILE_BYTES), &mut notes, parse)?;
        if notes != sound.notes(assets) {
            sound.replace(assets, &notes)?;
            // The sound editor writes a new WAV beside each changed text file, and that is no mistake.
            edits.ignore(&sound.path("wav"));
        }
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
    fn a_spreadsheet_reads_like_plain_text() {
        let sheet =
            "sep=;\n\"# One note a line: hertz, then\",\nHertz;Ticks\n\"440\",\"2\"\n,\n440.0,2 ticks,\n";
        assert_eq!(EFFECT.parse(sheet).unwrap(), [(440, 2); 2]);
        assert!(EFFECT.parse("Ticks,Hertz\n2,200").is_err(), "the columns are the wrong way round");
    }

    #[test]
    fn notes_that_the_game_cannot_play_change_nothing() {
        let (mut assets, penny) = (Assets::own(), Sound::named("penny").unwrap());
        assert!(penny.replace(&mut assets, &vec![(440, 256)]).is_err());
        assert!(Sound::Tune(Tune::Dance).replace(&mut assets, &vec![]).is_err());
        assert!(assets == Assets::own());
        penny.replace(&mut assets, &vec![(440, 255)]).unwrap();
        assert_eq!(assets.effect(Effect::Penny), [Beep { hz: 440, ticks: 255 }]);
    }

    #[test]
    fn a_bad_note_is_named_by_its_line() {
        for line in ["440", "440 0", "440 256", "A4 1", "440 1 1", "440 10ms", "#N/A,1"] {
            assert!(
                format!("{:#}", EFFECT.parse(&format!("440 1\n{line}")).unwrap_err()).starts_with("line 2: "),
                "{line}"
            );
        }
    }
}
