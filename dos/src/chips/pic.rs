//! The 8259A interrupt controller, alone and edge-triggered as in the PC/XT (Intel's data sheet).

use crate::saved::{stored_enum, stored_struct, v1};

const ICW1: u8 = 0x10;
const ICW1_NEEDS_ICW4: u8 = 0x01;
const ICW1_SINGLE: u8 = 0x02;
const ICW4_AUTO_EOI: u8 = 0x02;
const OCW3: u8 = 0x08;
const OCW3_READ_ISR: u8 = 0x01;
const OCW3_SELECT_REGISTER: u8 = 0x02;
const OCW3_POLL: u8 = 0x04;
const OCW3_SPECIAL_MASK: u8 = 0x20;
const OCW3_SELECT_MASK_MODE: u8 = 0x40;
const OCW2_EOI: u8 = 0x20;
const OCW2_SPECIFIC: u8 = 0x40;
const OCW2_ROTATE: u8 = 0x80;
const POLL_FOUND: u8 = 0x80;
/// The line whose vector the chip gives if the request has gone away before the CPU acknowledges it.
const SPURIOUS_LINE: u8 = 7;

/// What the next write to the data port is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum NextWord {
    #[default]
    Mask,
    Icw2,
    Icw3,
    Icw4,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pic {
    pub requested: u8,
    pub in_service: u8,
    pub mask: u8,
    pub vector_base: u8,
    highest_priority: u8,
    icw1: u8,
    expecting: NextWord,
    auto_eoi: bool,
    rotate_on_auto_eoi: bool,
    special_mask: bool,
    reads_in_service: bool,
    polling: bool,
}

stored_enum!(NextWord => v1::PicWord { Mask, Icw2, Icw3, Icw4 });
stored_struct!(Pic => v1::Pic {
    requested, in_service, mask, vector_base, highest_priority, icw1, expecting, auto_eoi, rotate_on_auto_eoi,
    special_mask, reads_in_service, polling,
}, "the interrupt controller", |pic| pic.highest_priority < 8);

impl Pic {
    pub fn new(vector_base: u8, mask: u8) -> Self {
        Self { vector_base, mask, ..Self::default() }
    }

    pub fn raise(&mut self, line: u8) {
        self.requested |= 1 << line;
    }

    pub fn withdraw(&mut self, line: u8) {
        self.requested &= !(1 << line);
    }

    pub fn is_requested(&self, line: u8) -> bool {
        self.requested & 1 << line != 0
    }

    pub fn is_in_service(&self, line: u8) -> bool {
        self.in_service & 1 << line != 0
    }

    /// The line that is now interrupting the CPU, if any.
    #[inline]
    pub fn pending(&self) -> Option<u8> {
        let wanted = self.requested & !self.mask;
        if wanted == 0 {
            return None;
        }
        let blocking = if self.special_mask { self.in_service & !self.mask } else { self.in_service };
        self.highest_priority_of(wanted | blocking).filter(|line| blocking & 1 << line == 0)
    }

    /// The INTA cycles: returns the vector.
    pub fn acknowledge(&mut self) -> u8 {
        self.vector_base | self.begin_service().unwrap_or(SPURIOUS_LINE)
    }

    pub fn read_command(&mut self) -> u8 {
        if std::mem::take(&mut self.polling) {
            self.begin_service().map_or(0, |line| POLL_FOUND | line)
        } else if self.reads_in_service {
            self.in_service
        } else {
            self.requested
        }
    }

    pub fn write_command(&mut self, value: u8) {
        if value & ICW1 != 0 {
            *self = Self { icw1: value, expecting: NextWord::Icw2, ..Self::new(self.vector_base, 0) };
        } else if value & OCW3 != 0 {
            self.polling = value & OCW3_POLL != 0;
            if value & OCW3_SELECT_REGISTER != 0 {
                self.reads_in_service = value & OCW3_READ_ISR != 0;
            }
            if value & OCW3_SELECT_MASK_MODE != 0 {
                self.special_mask = value & OCW3_SPECIAL_MASK != 0;
            }
        } else {
            self.write_ocw2(value);
        }
    }

    pub fn write_data(&mut self, value: u8) {
        let after_icw3 = if self.icw1 & ICW1_NEEDS_ICW4 != 0 { NextWord::Icw4 } else { NextWord::Mask };
        self.expecting = match self.expecting {
            NextWord::Mask => {
                self.mask = value;
                NextWord::Mask
            }
            NextWord::Icw2 => {
                self.vector_base = value & !7;
                if self.icw1 & ICW1_SINGLE != 0 { after_icw3 } else { NextWord::Icw3 }
            }
            NextWord::Icw3 => after_icw3,
            NextWord::Icw4 => {
                self.auto_eoi = value & ICW4_AUTO_EOI != 0;
                NextWord::Mask
            }
        };
    }

    fn write_ocw2(&mut self, value: u8) {
        let rotate = value & OCW2_ROTATE != 0;
        let named = (value & OCW2_SPECIFIC != 0).then_some(value & 7);
        if value & OCW2_EOI != 0 {
            if let Some(line) = named.or(self.highest_priority_of(self.in_service)) {
                self.end_service(line, rotate);
            }
        } else if let Some(line) = named {
            if rotate {
                self.highest_priority = (line + 1) % 8;
            }
        } else {
            self.rotate_on_auto_eoi = rotate;
        }
    }

    fn begin_service(&mut self) -> Option<u8> {
        let line = self.pending()?;
        self.withdraw(line);
        self.in_service |= 1 << line;
        if self.auto_eoi {
            self.end_service(line, self.rotate_on_auto_eoi);
        }
        Some(line)
    }

    fn end_service(&mut self, line: u8, rotate: bool) {
        self.in_service &= !(1 << line);
        if rotate {
            self.highest_priority = (line + 1) % 8;
        }
    }

    fn highest_priority_of(&self, lines: u8) -> Option<u8> {
        let rank = lines.rotate_right(self.highest_priority.into()).trailing_zeros() as u8;
        (lines != 0).then_some((rank + self.highest_priority) % 8)
    }
}
