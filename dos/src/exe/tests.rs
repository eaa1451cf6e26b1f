//! Headers, and LZEXE files from a small packer of our own.

use proptest::prelude::*;

use super::lzexe::LzexeVersion;
use super::*;
use crate::address::FarPtr;
use crate::drive::tests::seeded;

fn header(relocations: &[usize]) -> MzHeader {
    MzHeader {
        entry: FarPtr { segment: 1, offset: 2 },
        stack: FarPtr { segment: 3, offset: 4 },
        image_paragraphs: 0,
        min_extra: 0x20,
        max_extra: 0x400,
        relocations: relocations
            .iter()
            .map(|at| FarPtr { segment: (at / 16) as u16, offset: (at % 16) as u16 })
            .collect(),
        signature: [0; 4],
        trailing: Vec::new(),
    }
}

/// Writes LZEXE's stream of control bits and data bytes.
struct Stream {
    bytes: Vec<u8>,
    word_at: usize,
    used: usize,
}

impl Stream {
    fn new() -> Self {
        Self { bytes: vec![0; 2], word_at: 0, used: 0 }
    }

    fn put(&mut self, bits: &[usize], data: &[u8]) {
        for &bit in bits {
            self.bytes[self.word_at + self.used / 8] |= (bit as u8) << (self.used % 8);
            self.used += 1;
            if self.used == 16 {
                (self.word_at, self.used) = (self.bytes.len(), 0);
                self.bytes.extend([0; 2]);
            }
        }
        self.bytes.extend(data);
    }

    fn copy(&mut self, distance: usize, length: usize) {
        let [low, high] = ((0x2000 - distance) as u16).to_le_bytes();
        match (distance, length) {
            (..=256, ..=5) => self.put(&[0, 0, (length - 2) >> 1, length & 1], &[low]),
            (_, 3..=9) => self.put(&[0, 1], &[low, high << 3 | (length - 2) as u8]),
            _ => self.put(&[0, 1], &[low, high << 3, (length - 1) as u8]),
        }
    }

    fn compress(image: &[u8]) -> Self {
        let mut stream = Self::new();
        let mut at = 0;
        while at < image.len() {
            let run = |distance: usize| {
                image[at..].iter().zip(&image[at - distance..]).take(256).take_while(|(a, b)| a == b).count()
            };
            let best = [1, 2, 256, 257, 0x2000].into_iter().filter(|&d| d <= at).map(|d| (run(d), d)).max();
            at += match best {
                Some((length @ 3.., distance) | (length @ 2, distance @ ..=256)) => {
                    stream.copy(distance, length);
                    length
                }
                _ => {
                    stream.put(&[1], &image[at..=at]);
                    1
                }
            };
            if at % 1000 == 0 {
                stream.put(&[0, 1], &[0, 0xF0, 1]);
            }
        }
        stream
    }
}

fn relocation_table(version: LzexeVersion, relocations: &[usize]) -> Vec<u8> {
    let mut table = Vec::new();
    if version == LzexeVersion::V090 {
        for bank in 0..16 {
            let offsets: Vec<u16> =
                relocations.iter().filter(|&at| at >> 16 == bank).map(|&at| at as u16).collect();
            table.extend([offsets.len() as u16].iter().chain(&offsets).flat_map(|word| word.to_le_bytes()));
        }
        return table;
    }
    for (at, before) in relocations.iter().zip([0].iter().chain(relocations)) {
        let mut distance = at - before;
        while distance > 0xFFF0 {
            table.extend([0, 0, 0]);
            distance -= 0xFFF0;
        }
        match (distance as u16).to_le_bytes() {
            [near, 0] => table.push(near),
            [low, high] => table.extend([0, low, high]),
        }
    }
    table.extend([0, 1, 0]);
    table
}

/// A file in LZEXE's layout, with zeros for a stub.
fn pack(version: LzexeVersion, mut stream: Stream, relocations: &[usize]) -> Vec<u8> {
    stream.put(&[0, 1], &[0, 0xF0, 0]);
    let mut image = stream.bytes;
    let paragraphs = image.len().div_ceil(16);
    image.resize(paragraphs * 16, 0);
    image.extend([2, 1, 4, 3, paragraphs as u16, 0x100, 0x170].into_iter().flat_map(u16::to_le_bytes));
    image.resize(paragraphs * 16 + version.table_offset(), 0);
    image.extend(relocation_table(version, relocations));
    let entry = FarPtr { segment: paragraphs as u16, offset: 14 };
    let mut file = mz::write(&MzHeader { entry, min_extra: 0x140, max_extra: 0x520, ..header(&[]) }, &image);
    file[0x1C..0x20].copy_from_slice(if version == LzexeVersion::V090 { b"LZ09" } else { b"LZ91" });
    file
}

fn parse(file: &[u8]) -> Result<Executable, ExeError> {
    Executable::parse("A.EXE", file)
}

#[test]
fn cut_off_files_are_refused_with_the_cause() {
    let file = mz::write(&header(&[0; 10]), &[7; 2000]);
    assert_eq!(parse(&[]), Err(ExeError::Empty));
    assert_eq!(parse(&file[..20]), Err(ExeError::HeaderPastEnd { needed: 28, size: 20 }));
    assert_eq!(parse(&file[..100]), Err(ExeError::HeaderPastEnd { needed: 512, size: 100 }));
    assert_eq!(parse(&file[..2000]), Err(ExeError::ImageCutOff { needed: 2512, size: 2000 }));
    let mut many = file;
    many[6..8].copy_from_slice(&1000u16.to_le_bytes());
    assert_eq!(parse(&many), Err(ExeError::RelocationsPastEnd { needed: 4028, size: 2512 }));
}

#[test]
fn a_small_shortfall_or_trailing_bytes_load() {
    let mut file = mz::write(&header(&[]), &[7; 2000]);
    assert_eq!(parse(&file[..2001]).unwrap().image(), [7; 1489]);
    file.extend([9; 3000]);
    assert_eq!(parse(&file).unwrap().image(), [7; 2000]);
}

#[test]
fn the_signature_decides_the_format_and_only_com_files_go_without() {
    let file = mz::write(&header(&[]), &[7; 20]);
    assert_eq!(Executable::parse("a.com", &file).unwrap().image(), [7; 20]);
    assert_eq!(Executable::parse("a.com", &[0xC3]).unwrap().to_mz(), None);
    assert_eq!(parse(b"<html>"), Err(ExeError::NotMz));
    for com in [[0xEB, 0, 0xC3], [0x8C, 0xC8, 0xC3]] {
        assert_eq!(Executable::parse("a.exe", &com).unwrap().image(), com);
        assert_eq!(Executable::parse("a.dat", &com), Err(ExeError::NotMz));
    }
    assert_eq!(Executable::parse("a.com", &[0; 0xFF00]), Err(ExeError::ComTooLarge(0xFF00)));
}

#[test]
fn both_versions_unpack_with_every_form_of_relocation() {
    let image: Vec<u8> = (0..200_000usize).map(|at| (at % 257 / 3 + at / 70_000) as u8).collect();
    let relocations = [1, 3, 258, 514, 0xFFFF, 0x1_FFF5, 199_998];
    for version in [LzexeVersion::V090, LzexeVersion::V091] {
        let packed = parse(&pack(version, Stream::compress(&image), &relocations)).unwrap();
        assert_ne!(packed.image(), image, "a stub that we do not know must be left to run");
        let plain = parse(&packed.unpack().unwrap().to_mz().unwrap()).unwrap();
        assert!(plain.image() == image);
        let (found, expected) = (plain.header().unwrap(), header(&[]));
        assert_eq!(
            found
                .relocations
                .iter()
                .map(|at| usize::from(at.segment) * 16 + usize::from(at.offset))
                .collect::<Vec<_>>(),
            relocations
        );
        assert_eq!((found.entry, found.stack), (expected.entry, expected.stack));
        assert_eq!((found.min_extra, found.max_extra), (expected.min_extra, expected.max_extra));
    }
}

#[test]
fn a_stream_that_unpacks_past_the_limit_is_refused() {
    let mut stream = Stream::compress(&[0]);
    (0..5000).for_each(|_| stream.copy(1, 256));
    assert_eq!(parse(&pack(LzexeVersion::V091, stream, &[])).unwrap().unpack(), Err(ExeError::TooLarge));
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn unpacking_undoes_packing(image in prop::collection::vec(0..3u8, 1..10_000)) {
        let packed = parse(&pack(LzexeVersion::V091, Stream::compress(&image), &[])).unwrap();
        prop_assert_eq!(packed.unpack().unwrap().image, image);
    }

    #[test]
    fn a_damaged_file_is_refused_or_unpacks_to_a_sound_one(
        damage in prop::collection::vec((0..32usize, 512..1000usize, any::<bool>(), any::<u8>()), 1..6),
        version in prop::sample::select(vec![LzexeVersion::V090, LzexeVersion::V091]),
    ) {
        let image: Vec<u8> = (0..900usize).map(|at| (at / 7) as u8).collect();
        let mut file = pack(version, Stream::compress(&image), &[5, 700]);
        for (in_header, in_image, hit_header, byte) in damage {
            file[if hit_header { in_header } else { in_image }] = byte;
        }
        if let Ok(plain) = parse(&file).and_then(|packed| packed.unpack()) {
            prop_assert_eq!(parse(&plain.to_mz().unwrap()).unwrap().image, plain.image);
        }
    }
}
