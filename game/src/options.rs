//! The keywords of the original's command line.

use crate::Assets;
use crate::assets::{DATA, ImageAddress, LoadImage};

/// The original compares only this many letters of a keyword.
const SIGNIFICANT_LETTERS: usize = 7;
/// The pieces of the word that registered players were sent.
const KEYWORD_PIECES: [ImageAddress; 3] = [(DATA, 0x29A6), (DATA, 0x29A2), (DATA, 0x2956)];
const FOR_REGISTERED_PLAYERS: [&str; 12] =
    ["SK", "IP", "LNS", "ML", "SLO", "FST", "AS", "AR", "MAX", "LT", "LA", "CFC"];
const FOR_EVERYONE: [&str; 18] = [
    "AW", "JIG", "CGA", "EDIT", "IMMORT", "SCARE", "SLOCRAB", "MESSY", "SND-", "SND+", "JOY", "JOYST", "FIP",
    "FZAP", "RULES-", "NHFC", "FRC", "BHC",
];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OptionError {
    #[error("the option {0} works only beside the keyword that registered players of F.Godmom were sent")]
    NeedsKeyword(&'static str),
    #[error("{0}: a save slot is a digit from 1 to 9")]
    BadSlot(String),
}

/// What the command line asks for. The default is an empty one.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Options {
    keywords: Vec<String>,
    ignored: Vec<String>,
    pub(crate) registered: bool,
    /// Counted from 0.
    pub(crate) slot: Option<usize>,
    /// The numbers after `CF:` and `CC:`.
    pub(crate) fairy_costume: Option<u8>,
    pub(crate) crab_costume: Option<u8>,
}

impl Options {
    /// Reads a DOS command line as the original does. With the game's own assets, no option needs the keyword
    /// that registered players of the original were sent.
    pub fn parse(line: &[u8], assets: &Assets) -> Result<Self, OptionError> {
        Self::parse_with(line, &assets.program, assets.is_own())
    }

    fn parse_with(line: &[u8], program: &LoadImage, registered: bool) -> Result<Self, OptionError> {
        let significant = |word: &[u8]| word[..word.len().min(SIGNIFICANT_LETTERS)].to_ascii_uppercase();
        let registration = significant(&KEYWORD_PIECES.map(|piece| program.text(piece)).concat());
        let mut options = Self { registered, ..Self::default() };
        for word in line.split(|&code| code <= b' ').filter(|word| !word.is_empty()) {
            let (text, short) = (String::from_utf8_lossy(word), significant(word));
            // A prefix may be all upper case or all lower case, but not mixed.
            let after = |prefix: &str| {
                text.strip_prefix(prefix).or_else(|| text.strip_prefix(&prefix.to_lowercase()))
            };
            if short == registration {
                options.registered = true;
            } else if let Some(keyword) =
                FOR_REGISTERED_PLAYERS.iter().chain(&FOR_EVERYONE).find(|it| it.as_bytes() == short)
            {
                options.keywords.push((*keyword).to_owned());
            } else if let Some(digit) = after("SAVE:").and_then(|rest| rest.bytes().next()) {
                let slot = (b'1'..=b'9').position(|slot| slot == digit);
                options.slot =
                    Some(options.slot.or(slot).ok_or_else(|| OptionError::BadSlot(text.to_string()))?);
            } else if let Some(number) = after("CF:").and_then(costume) {
                options.fairy_costume.get_or_insert(number);
            } else if let Some(number) = after("CC:").and_then(costume) {
                options.crab_costume.get_or_insert(number);
            } else {
                options.ignored.push(text.to_string());
            }
        }
        match FOR_REGISTERED_PLAYERS.into_iter().find(|keyword| options.has(keyword)) {
            Some(keyword) if !options.registered => Err(OptionError::NeedsKeyword(keyword)),
            _ => Ok(options),
        }
    }

    /// The options as a command line, without the registration keyword or the words that were ignored.
    pub fn to_line(&self) -> String {
        let slot = self.slot.map(|slot| slot as u8 + 1);
        let numbers = [("SAVE", slot), ("CF", self.fairy_costume), ("CC", self.crab_costume)];
        let numbers = numbers.into_iter().filter_map(|(name, number)| Some(format!("{name}:{}", number?)));
        self.keywords.iter().cloned().chain(numbers).collect::<Vec<_>>().join(" ")
    }

    /// Whether the options for registered players are allowed.
    pub fn is_registered(&self) -> bool {
        self.registered
    }

    /// The options of which [`Options::to_line`] and [`Options::is_registered`] gave these.
    pub fn from_line(line: &str, registered: bool) -> Result<Self, OptionError> {
        Self::parse_with(line.as_bytes(), &LoadImage::default(), registered)
    }

    /// Whether an upper-case keyword was given.
    pub fn has(&self, keyword: &str) -> bool {
        self.keywords.iter().any(|given| given == keyword)
    }

    /// The words that mean nothing to the game.
    pub fn ignored(&self) -> &[String] {
        &self.ignored
    }

    /// In hundredths of a second: the least time for a step, and for a move of the dance.
    pub fn pace(&self) -> (u32, u32) {
        let paces = [("SLO", (14, 13)), ("FST", (1, 0)), ("MAX", (0, 0))];
        paces.into_iter().find(|(keyword, _)| self.has(keyword)).map_or((9, 1), |(_, pace)| pace)
    }
}

fn costume(number: &str) -> Option<u8> {
    number.parse().ok().filter(|number| (1..=11).contains(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A copy whose registration keyword is `OPENSESAME`.
    fn parse(line: &str) -> Result<Options, OptionError> {
        let mut image = vec![0; 0x30000];
        for ((segment, offset), piece) in
            KEYWORD_PIECES.into_iter().zip([&b"\x04OPEN"[..], b"\x03SES", b"\x03AME"])
        {
            image[usize::from(segment) * 16 + usize::from(offset)..][..piece.len()].copy_from_slice(piece);
        }
        Options::parse_with(line.as_bytes(), &LoadImage::from_bytes(&image), false)
    }

    #[test]
    fn some_options_need_the_registration_keyword() {
        assert_eq!(parse("aw ml"), Err(OptionError::NeedsKeyword("ML")));
        let options = parse("ml openses slo").unwrap();
        assert!(options.has("ML") && options.ignored().is_empty());
        assert_eq!(options.pace(), (14, 13));
    }

    #[test]
    fn only_seven_letters_count() {
        let options = parse(" slocrabs\timmortal").unwrap();
        assert!(options.has("SLOCRAB") && !options.has("IMMORT"));
        assert_eq!(options.ignored(), ["immortal"]);
    }

    #[test]
    fn the_first_good_number_counts() {
        let options = parse("save:3 SAVE:x CF:12 cf:11 CF:1 CC:1").unwrap();
        assert_eq!((options.slot, options.fairy_costume, options.crab_costume), (Some(2), Some(11), Some(1)));
        assert_eq!(parse("SAVE:0"), Err(OptionError::BadSlot("SAVE:0".into())));
    }
}
