//! Repeats a drawing call's accesses all at once, as a *blit*: one masked write for each address that it changes.
//!
//! A driver draws a picture with a read, a write and often a port access for each byte of each plane. But as long as it
//! loads the latches only from the address that it then writes, every bit ends up as a function of its own old value. Such a
//! function is known once it has been tried on 0 and on 1.

use std::ops::Range;

use cpu::{DeviceAccess, DeviceAccesses};

use super::registers::{graphics, sequencer};
use super::{Ega, Indexed, PLANE_SIZE, fill_planes};
use crate::address::VIDEO_MEMORY;

/// The most sets of registers for which one list's blit is kept.
const MAX_BLITS: usize = 4;
/// With fewer accesses than this for each address, a blit would take more memory than its list and save little.
const ACCESSES_PER_CHANGE: usize = 4;

/// What the planes at some address hold now, if they held all zeros at first and if they held all ones.
type Outcomes = [u32; 2];
const UNCHANGED: Outcomes = [0, u32::MAX];

fn outcome([from_zeros, from_ones]: Outcomes, old: u32) -> u32 {
    from_zeros & !old | from_ones & old
}

/// All that drawing depends on, and all that its port accesses change.
type DrawingRegisters = (Indexed<{ sequencer::COUNT }>, Indexed<{ graphics::COUNT }>);

struct Blit {
    /// The addresses that it reads or writes, from the list's base. Those below count from the first of them.
    span: Range<i32>,
    changes: Vec<(u16, Outcomes)>,
    /// Its last read, if any.
    latches: Option<(u16, Outcomes)>,
    registers_after: DrawingRegisters,
}

/// For one list: its blit, if it has one, by the registers that it started with.
#[derive(Default)]
pub(crate) struct Blits(Vec<(DrawingRegisters, Option<Blit>)>);

impl Ega {
    /// Does what `accesses` do from `base`. Returns false, having done nothing, if they have to be made one by one.
    pub fn blit(&mut self, accesses: &DeviceAccesses, base: u32, Blits(blits): &mut Blits) -> bool {
        let registers = self.drawing_registers();
        if blits.len() < MAX_BLITS && blits.iter().all(|(before, _)| *before != registers) {
            let latches = self.latches;
            blits.push((registers.clone(), self.find_blit(accesses, base)));
            ((self.sequencer, self.graphics), self.latches) = (registers.clone(), latches);
        }
        let Some((_, Some(blit))) = blits.iter().find(|(before, _)| *before == registers) else {
            return false;
        };
        let first = base as i32 - VIDEO_MEMORY.start as i32 + blit.span.start;
        let Some(first) = usize::try_from(first).ok().filter(|first| first + blit.span.len() <= PLANE_SIZE)
        else {
            return false;
        };
        if let Some((at, outcomes)) = blit.latches {
            self.latches = outcome(outcomes, self.planes(first + usize::from(at)));
        }
        for &(at, outcomes) in &blit.changes {
            let offset = first + usize::from(at);
            self.merge_planes(offset, outcome(outcomes, self.planes(offset)), u32::MAX);
        }
        (self.sequencer, self.graphics) = blit.registers_after.clone();
        true
    }

    fn drawing_registers(&self) -> DrawingRegisters {
        (self.sequencer.clone(), self.graphics.clone())
    }

    /// It changes the drawing registers and the latches, but not the planes.
    fn find_blit(&mut self, accesses: &DeviceAccesses, base: u32) -> Option<Blit> {
        let (mut first, mut last) = (base, base);
        for access in accesses.at(base) {
            if let DeviceAccess::Read(address) | DeviceAccess::Write(address, _) = access {
                (first, last) = (first.min(address), last.max(address));
            }
        }
        let index = |address: u32| (address - first) as u16;
        let (mut cells, mut latches) = (vec![UNCHANGED; (last - first) as usize + 1], None);
        for access in accesses.at(base) {
            match access {
                DeviceAccess::Output(port, value) => self.output(port, value),
                DeviceAccess::Read(address) | DeviceAccess::Write(address, _) if !self.is_planar(address) => {
                    return None;
                }
                DeviceAccess::Read(address) => {
                    latches = Some((index(address), cells[usize::from(index(address))]))
                }
                DeviceAccess::Write(address, value) => {
                    let own_latches = latches.filter(|&(at, _)| at == index(address));
                    let written = own_latches.map_or(UNCHANGED, |(_, outcomes)| outcomes).map(|latches| {
                        self.latches = latches;
                        self.combine(value)
                    });
                    let enabled = fill_planes(self.sequencer.values[sequencer::MAP_MASK]);
                    if own_latches.is_none() && (written[0] ^ written[1]) & enabled != 0 {
                        return None;
                    }
                    let cell = &mut cells[usize::from(index(address))];
                    *cell = [0, 1].map(|case| cell[case] & !enabled | written[case] & enabled);
                }
            }
        }
        let changes: Vec<_> = (0..=u16::MAX).zip(cells).filter(|&(_, cell)| cell != UNCHANGED).collect();
        (changes.len() * ACCESSES_PER_CHANGE <= accesses.at(base).count()).then(|| Blit {
            span: first as i32 - base as i32..last as i32 - base as i32 + 1,
            changes,
            latches,
            registers_after: self.drawing_registers(),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::registers::port::{GRAPHICS_INDEX, SEQUENCER_INDEX};
    use super::*;

    const START: u32 = VIDEO_MEMORY.start;

    fn planar_ega() -> Ega {
        let mut ega = Ega::new(true);
        ega.graphics.values[graphics::MISC] = graphics::MAP_64K_AT_A000;
        ega.graphics.values[graphics::BIT_MASK] = 0xFF;
        ega.sequencer.values[sequencer::MEMORY_MODE] = sequencer::SEQUENTIAL;
        ega.sequencer.values[sequencer::MAP_MASK] = 15;
        (0..PLANE_SIZE).for_each(|offset| ega.memory.set(offset, (offset as u32).wrapping_mul(0x9E37_79B9)));
        ega
    }

    fn set(port: u16, register: usize, value: u8) -> Vec<DeviceAccess> {
        vec![DeviceAccess::Output(port, register as u8), DeviceAccess::Output(port + 1, value)]
    }

    fn load_and_write(address: u32, value: u8) -> Vec<DeviceAccess> {
        vec![DeviceAccess::Read(address), DeviceAccess::Write(address, value)]
    }

    /// Blits at each of `bases` in turn, and requires the same as the single accesses give. Returns where it could.
    fn blits_at<const N: usize>(accesses: Vec<DeviceAccess>, bases: [u32; N]) -> [bool; N] {
        let (list, mut blits, mut ega) = (DeviceAccesses::new(accesses).0, Blits::default(), planar_ega());
        bases.map(|base| {
            let mut blitted = ega.clone();
            let is_done = blitted.blit(&list, base, &mut blits);
            assert!(is_done || blitted == ega, "a refusal changed something");
            for access in list.at(base) {
                match access {
                    DeviceAccess::Read(address) => _ = ega.read(address),
                    DeviceAccess::Write(address, value) => ega.write(address, value),
                    DeviceAccess::Output(port, value) => ega.output(port, value),
                }
            }
            assert!(!is_done || blitted == ega, "the blit at {base:X} differs");
            is_done
        })
    }

    #[test]
    fn a_masked_picture_is_a_blit_wherever_it_fits() {
        let row =
            |address| [set(GRAPHICS_INDEX, graphics::BIT_MASK, 0x3C), load_and_write(address, 0x55)].concat();
        let picture = [row(START + 80), row(START), row(START + 160)].concat();
        let bases = [80, 5000, 0xFFAF, 0xFFB0, 79].map(|offset| START + offset);
        assert_eq!(blits_at(picture, bases), [true, true, true, false, false]);
    }

    #[test]
    fn a_copy_through_the_latches_is_not_a_blit() {
        let copy = vec![DeviceAccess::Read(START), DeviceAccess::Write(START + 1, 0)];
        assert_eq!(blits_at([set(GRAPHICS_INDEX, graphics::MODE, 1), copy].concat(), [START]), [false]);
    }

    fn any_drawing() -> impl Strategy<Value = Vec<DeviceAccess>> {
        let address = || START + 100..START + 104;
        let part = prop_oneof![
            12 => (address(), any::<u8>()).prop_map(|(address, value)| load_and_write(address, value)),
            1 => address().prop_map(|address| vec![DeviceAccess::Read(address)]),
            1 => (address(), any::<u8>()).prop_map(|(address, value)| vec![DeviceAccess::Write(address, value)]),
            6 => (0..graphics::COUNT, any::<u8>()).prop_map(|(register, value)| set(GRAPHICS_INDEX, register, value)),
            3 => any::<u8>().prop_map(|planes| set(SEQUENCER_INDEX, sequencer::MAP_MASK, planes)),
        ];
        prop::collection::vec(part, 8..24).prop_map(|parts| parts.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_blit_does_what_its_accesses_do(accesses in any_drawing()) {
            blits_at(accesses, [100, 102, 7000, 0xFFFE].map(|offset| START + offset));
        }
    }
}
