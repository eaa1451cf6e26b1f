//! Code page 437, the PC's character set, and its conversion to and from Unicode.

/// What the screen shows for each code, in order. The control codes have pictures too.
const GLYPHS: &str = concat!(
    " ☺☻♥♦♣♠•◘○◙♂♀♪♫☼►◄↕‼¶§▬↨↑↓→←∟↔▲▼",
    " !\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~⌂",
    "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»",
    "░▒▓│┤╡╢╖╕╣║╗╝╜╛┐└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀",
    "αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{A0}",
);

/// The character that the screen shows for a code.
pub(crate) fn glyph(code: u8) -> char {
    GLYPHS.chars().nth(code.into()).filter(|_| code != 0xFF).unwrap_or(' ')
}

/// The character that a code stands for in text, where the codes below 80h are ASCII.
pub(crate) fn decode(code: u8) -> char {
    GLYPHS.chars().nth(code.into()).filter(|_| !code.is_ascii()).unwrap_or(code.into())
}

/// The code for a character in text, if code page 437 has it.
pub fn encode(character: char) -> Option<u8> {
    if character.is_ascii() {
        return Some(character as u8);
    }
    GLYPHS.chars().skip(0x80).position(|other| other == character).map(|index| 0x80 + index as u8)
}

/// The capital of a letter, where the code page has one. Any other code is returned unchanged.
pub(crate) fn upper_case(code: u8) -> u8 {
    let mut capitals = decode(code).to_uppercase();
    capitals.next().filter(|_| capitals.next().is_none()).and_then(encode).unwrap_or(code)
}
