//! What a television makes of the CGA's composite output. A cycle of the colour carrier is four dots, so patterns of dots
//! give colours of their own. This is a model of the first CGA, with no filter but an average over one cycle.

/// The shares of the signal that a colour's wave and its intensity bit have.
const WAVE_LEVEL: f32 = 0.72;
const INTENSITY_LEVEL: f32 = 0.28;
const SATURATION: f32 = 0.6;

/// The wave of each colour from blue to brown is a square one. Its phase here is the eighth of a cycle that is nearest to
/// the colour's hue. This is how much of each of a cycle's dots it is high for. Black's is never high, and white's always.
const WAVES: [[f32; 4]; 8] = [
    [0.0, 0.0, 0.0, 0.0],
    [0.0, 0.5, 1.0, 0.5],
    [1.0, 0.0, 0.0, 1.0],
    [0.5, 0.0, 0.5, 1.0],
    [0.5, 1.0, 0.5, 0.0],
    [0.0, 1.0, 1.0, 0.0],
    [1.0, 0.5, 0.0, 0.5],
    [1.0, 1.0, 1.0, 1.0],
];
/// The carrier's U and V at each of those dots. Brown's wave is the colour burst, which NTSC puts at 180 degrees.
const CARRIER: [[f32; 2]; 4] = [[-1.0, 0.0], [0.0, 1.0], [1.0, 0.0], [0.0, -1.0]];

/// The colours of a line of dots, each an `IRGB` number, that begins with a cycle. With no burst a television shows grey.
pub(super) fn decode(dots: &[u8], has_burst: bool) -> impl Iterator<Item = [u8; 3]> {
    let level = move |x: usize| {
        let colour = dots.get(x).map_or(0, |colour| usize::from(*colour));
        WAVE_LEVEL * WAVES[colour & 7][x % 4] + INTENSITY_LEVEL * (colour >> 3) as f32
    };
    let gain = if has_burst { 2.0 * SATURATION } else { 0.0 };
    (0..dots.len()).map(move |x| {
        let [mut y, mut u, mut v] = [0.0; 3];
        for x in (0..4).map(|offset| (x + offset).wrapping_sub(1)) {
            let (level, [carrier_u, carrier_v]) = (level(x) / 4.0, CARRIER[x % 4]);
            [y, u, v] = [y + level, u + gain * level * carrier_u, v + gain * level * carrier_v];
        }
        // ITU-R BT.470.
        [y + 1.140 * v, y - 0.395 * u - 0.581 * v, y + 2.032 * u].map(|gun| (gun * 255.0 + 0.5) as u8)
    })
}
