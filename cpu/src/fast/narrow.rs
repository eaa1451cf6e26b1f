//! The core of the [narrow handlers](super::lane). It takes for granted what they have checked.

use super::lane::{DEVICE, Lane};
use super::untimed::Run;
use crate::execute::Core;
use crate::register_file::{Reg, RegisterFile};
use crate::width::Width;
use crate::{Bus, Region, linear};

pub(super) struct Narrow<'r, 'a, B, const LANE: Lane, const NOTING: bool> {
    pub run: &'r mut Run<'a, B>,
    pub ip: u16,
}

impl<B: Bus, const LANE: Lane, const NOTING: bool> Narrow<'_, '_, B, LANE, NOTING> {
    #[inline(always)]
    fn address<W: Width>(&self, segment: Reg, offset: u16) -> u32 {
        let address = linear(self.run.registers.word(segment), offset);
        debug_assert_eq!(B::region(address), if LANE == DEVICE { Region::Device } else { Region::Ram });
        debug_assert!(!W::WORD || offset & 1 == 0 && LANE != DEVICE);
        // Saying that a word's address is even spares a check on its second byte.
        address & !u32::from(W::WORD)
    }
}

impl<B: Bus, const LANE: Lane, const NOTING: bool> Core for Narrow<'_, '_, B, LANE, NOTING> {
    #[inline(always)]
    fn registers(&mut self) -> &mut RegisterFile {
        &mut self.run.registers
    }

    #[inline(always)]
    fn ip(&self) -> u16 {
        self.ip
    }

    #[inline(always)]
    fn read<W: Width>(&mut self, segment: Reg, offset: u16) -> u16 {
        let address = self.address::<W>(segment, offset);
        if LANE == DEVICE {
            return self.run.read_device::<NOTING>(address);
        }
        self.run.read_ram::<W, NOTING>(address as usize)
    }

    #[inline(always)]
    fn write<W: Width>(&mut self, segment: Reg, offset: u16, value: u16) {
        let address = self.address::<W>(segment, offset);
        if LANE == DEVICE {
            return self.run.write_device::<NOTING>(address, value);
        }
        debug_assert!(self.run.watch.is_plain(address as usize, W::WORD));
        self.run.write_ram::<W, NOTING>(address as usize, value);
    }

    fn input<W: Width>(&mut self, _: u16) -> u16 {
        unreachable!("IN has no narrow handler")
    }

    #[inline(always)]
    fn output<W: Width>(&mut self, port: u16, value: u16) {
        let [low, high] = value.to_le_bytes();
        self.run.output::<NOTING>(port, low);
        if W::WORD {
            self.run.output::<NOTING>(port | 1, high);
        }
    }

    #[inline(always)]
    fn flush(&mut self, ip: u16) {
        self.ip = ip;
    }

    fn work(&mut self, _: u32) {
        unreachable!("narrow handlers do no work that depends on data")
    }
}
