//! Borland's overlays, which take turns in one buffer. The map gives each a segment of its own, above the end of RAM, so
//! that the rest of the analysis sees code that stays where it is.
//!
//! Each overlay has a stub in the load image. The stub is a header and then an entry for each public routine. An entry
//! is INT 3Fh and the routine's offset until the overlay is loaded, and a far jump while it is. The sources are the
//! Turbo Pascal Programmer's Guide, "Overlays", and the header's declaration in its Overlay unit.

use dos::{Machine, linear};

use super::sites::ADDRESSES;
use crate::decode::{BIOS_START, Far, RAM_END, word_at};

pub const OVERLAY_VECTOR: u8 = 0x3F;
const INTERRUPT: [u8; 2] = [0xCD, OVERLAY_VECTOR];
const FAR_JUMP: u8 = 0xEA;
/// Where a header has the size of the code, the number of entries, and the segment at which it is loaded, or 0.
const CODE_SIZE: u16 = 0x08;
const ENTRY_COUNT: u16 = 0x0C;
const LOADED_AT: u16 = 0x10;
const FIRST_ENTRY: u16 = 0x20;
const ENTRY_BYTES: u16 = 5;

pub struct Overlay {
    /// The segment of its stub.
    pub stub: u16,
    /// The segment that the map gives it.
    pub segment: u16,
    pub bytes: u16,
    /// The offset in the overlay of each entry's routine.
    routines: Vec<u16>,
    /// The segment at which it is loaded now, or 0.
    loaded_at: u16,
    /// The segment at which it last ran. Until there is one, its code is not known.
    pub ran_at: Option<u16>,
}

#[derive(Default)]
pub struct Overlays {
    pub all: Vec<Overlay>,
    /// How many were left out, because there were no more segments for them.
    pub left_out: usize,
    /// The linear address of the overlay manager's handler.
    pub manager: Option<u32>,
    /// An address space with the code of each overlay in its segment.
    code: Vec<u8>,
    /// The value of CS at the last look at the stubs.
    last_cs: u16,
}

impl Overlay {
    /// The overlay whose stub is at the start of a segment, if one is. It has no segment of its own yet.
    fn at(memory: &[u8], stub: u16) -> Option<Overlay> {
        let word = |offset| word_at(memory, linear(stub, offset));
        let (bytes, count) = (word(CODE_SIZE), word(ENTRY_COUNT));
        if word(0).to_le_bytes() != INTERRUPT || count == 0 || count > (u16::MAX - FIRST_ENTRY) / ENTRY_BYTES
        {
            return None;
        }
        let routine = |entry: u16| match word(entry).to_le_bytes() {
            INTERRUPT => Some(word(entry + 2)),
            [FAR_JUMP, _] => Some(word(entry + 1)),
            _ => None,
        };
        let routines =
            entries().take(count.into()).map(|entry| routine(entry).filter(|offset| *offset < bytes));
        Some(Overlay {
            stub,
            segment: 0,
            bytes,
            routines: routines.collect::<Option<_>>()?,
            loaded_at: 0,
            ran_at: None,
        })
    }

    /// Notes that it runs where it is loaded, and takes its code from there the first time.
    fn runs(&mut self, memory: &[u8], code: &mut [u8]) {
        let [from, to] = [self.loaded_at, self.segment].map(|segment| linear(segment, 0) as usize);
        if self.ran_at.replace(self.loaded_at).is_none() {
            code[to..][..self.bytes.into()]
                .iter_mut()
                .zip(&memory[from..])
                .for_each(|(to, from)| *to = *from);
        }
    }

    /// `address` counted from the segment `to` in place of `from`, if it is in the overlay there.
    fn moved(&self, address: u32, from: u16, to: u16) -> Option<u32> {
        let offset = address.checked_sub(linear(from, 0)).filter(|offset| *offset < self.bytes.into())?;
        (self.loaded_at != 0).then(|| linear(to, 0) + offset)
    }
}

fn entries() -> impl Iterator<Item = u16> {
    (FIRST_ENTRY..u16::MAX).step_by(ENTRY_BYTES.into())
}

impl Overlays {
    /// Looks for stubs once the program has taken the interrupt over, and notes where each overlay is. No overlay may be
    /// half loaded, so this is for when the manager is entered, and for the end of the run.
    pub fn update(&mut self, machine: &Machine) {
        let (memory, vector) = (machine.memory(), 4 * u32::from(OVERLAY_VECTOR));
        let handler = linear(word_at(memory, vector + 2), word_at(memory, vector));
        if self.manager.is_none() && (linear(machine.load_segment(), 0)..RAM_END).contains(&handler) {
            self.manager = Some(handler);
            self.find_stubs(machine);
        }
        self.read_stubs(memory);
        let loaded = self.all.iter_mut().filter(|overlay| overlay.loaded_at != 0);
        loaded.for_each(|overlay| overlay.runs(memory, &mut self.code));
    }

    fn find_stubs(&mut self, machine: &Machine) {
        let (mut free, stubs) = (RAM_END, machine.load_segment()..(RAM_END >> 4) as u16);
        for overlay in stubs.filter_map(|stub| Overlay::at(machine.memory(), stub)) {
            let end = (free + u32::from(overlay.bytes)).next_multiple_of(16);
            if end > BIOS_START {
                self.left_out += 1;
                continue;
            }
            self.all.push(Overlay { segment: (free >> 4) as u16, ..overlay });
            free = end;
        }
        self.code = vec![0; ADDRESSES];
    }

    fn read_stubs(&mut self, memory: &[u8]) {
        for overlay in &mut self.all {
            overlay.loaded_at = word_at(memory, linear(overlay.stub, LOADED_AT));
        }
    }

    /// Called before each observed instruction.
    pub fn follow(&mut self, machine: &Machine) {
        let cs = machine.registers().cs;
        if std::mem::replace(&mut self.last_cs, cs) != cs {
            self.read_stubs(machine.memory());
            let running = self.all.iter_mut().filter(|overlay| overlay.loaded_at == cs);
            running.for_each(|overlay| overlay.runs(machine.memory(), &mut self.code));
        }
    }

    /// The map's segment for a value of CS.
    pub fn segment(&self, cs: u16) -> u16 {
        self.all
            .iter()
            .find(|overlay| overlay.loaded_at == cs && cs != 0)
            .map_or(cs, |overlay| overlay.segment)
    }

    /// The map's linear address for one of the machine's.
    pub fn mapped(&self, address: u32) -> u32 {
        self.all.iter().find_map(|it| it.moved(address, it.loaded_at, it.segment)).unwrap_or(address)
    }

    /// The machine's linear address for one of the map's.
    pub fn loaded(&self, address: u32) -> u32 {
        self.all.iter().find_map(|it| it.moved(address, it.segment, it.loaded_at)).unwrap_or(address)
    }

    /// The overlay that has the map's address `at`.
    pub fn holding(&self, at: Far) -> Option<&Overlay> {
        self.all.iter().find(|overlay| overlay.segment == at.segment)
    }

    /// Where the map's address `at` was in the machine when it last ran.
    pub fn last_place(&self, at: Far) -> Far {
        Far { segment: self.holding(at).and_then(|overlay| overlay.ran_at).unwrap_or(at.segment), ..at }
    }

    /// The memory that holds the code at the map's address `at`.
    pub fn code_at<'a>(&'a self, at: Far, machine: &'a Machine) -> &'a [u8] {
        if self.holding(at).is_some() { &self.code } else { machine.memory() }
    }

    /// Puts each overlay that ran into its segment of `memory`, and makes its stub's entries jump there. Returns the
    /// addresses of those entries.
    pub fn link(&self, memory: &mut [u8]) -> Vec<Far> {
        let mut linked = Vec::new();
        for overlay in self.all.iter().filter(|overlay| overlay.ran_at.is_some()) {
            let start = linear(overlay.segment, 0) as usize;
            let code = start..start + usize::from(overlay.bytes);
            memory[code.clone()].copy_from_slice(&self.code[code]);
            for (offset, routine) in entries().zip(&overlay.routines) {
                let entry = Far { segment: overlay.stub, offset };
                let jump = [&[FAR_JUMP][..], &routine.to_le_bytes(), &overlay.segment.to_le_bytes()].concat();
                memory[entry.linear() as usize..][..jump.len()].copy_from_slice(&jump);
                linked.push(entry);
            }
        }
        linked
    }
}
