//! A record, in one word, of everything that made an instruction's timing what it was.

/// A stream of bits, oldest highest, under a leading one. The longest, a repeated compare of device
/// words, has 25.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Signature(u32);

/// An instruction's signature, and the target of a jump that depends on data.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Outcome(u64);

impl Outcome {
    pub const NOT_RUN: Self = Self(0);
    /// Of an instruction whose timing depends on nothing.
    pub const PLAIN: Self = Self::new(Signature::EMPTY, None);

    #[inline(always)]
    pub const fn new(signature: Signature, target: Option<(u16, u16)>) -> Self {
        match target {
            Some((cs, ip)) => Self((cs as u64) << 48 | (ip as u64) << 32 | signature.0 as u64),
            None => Self(signature.0 as u64),
        }
    }

    pub fn signature(self) -> Signature {
        Signature(self.0 as u32)
    }
}

/// After this many clocks of work the queue is full and the bus idle, so more clocks merely add.
pub(super) const SETTLING_CLOCKS: u32 = (1 << WORK_BITS) - 1;
pub(super) const WORK_BITS: u32 = 5;

/// What a memory access's timing depends on.
#[derive(Clone, Copy)]
pub(super) struct Access {
    /// A word at an odd address, which takes two cycles.
    pub split: bool,
    /// How many of the bytes belong to a device.
    pub device_bytes: u8,
}

impl Signature {
    pub const EMPTY: Self = Self(1);

    #[inline(always)]
    pub fn push(&mut self, value: u32, bits: u32) {
        self.0 = (self.0 << bits) + value;
    }

    /// Accesses to RAM are by far the most common, so they get the shortest codes.
    #[inline(always)]
    pub fn push_access(&mut self, word: bool, access: Access) {
        self.push((access.device_bytes > 0).into(), 1);
        if word {
            self.push(access.split.into(), 1);
            if access.device_bytes > 0 {
                self.push((access.device_bytes == 2).into(), 1);
            }
        }
    }

    pub fn len(self) -> u32 {
        self.0.ilog2()
    }
}

/// Reads a signature back.
pub(super) struct Reader {
    signature: Signature,
    pub position: u32,
}

impl Reader {
    pub fn new(signature: Signature) -> Self {
        Self { signature, position: 0 }
    }

    pub fn bits(&mut self, bits: u32) -> u32 {
        self.position += bits;
        (self.signature.0 >> (self.signature.len() - self.position)) & ((1 << bits) - 1)
    }

    pub fn bit(&mut self) -> bool {
        self.bits(1) != 0
    }

    pub fn access(&mut self, word: bool) -> Access {
        let device = self.bit();
        let split = word && self.bit();
        let both = word && device && self.bit();
        Access { split, device_bytes: u8::from(device) + u8::from(both) }
    }
}
