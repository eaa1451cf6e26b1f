//! The Sound Blaster's transfers by DMA.
//!
//! What a transfer reads depends on when it looks at memory. [`Board::catch_up`] is called at moments that depend on how
//! the CPU is run, so it only raises the interrupt, whose time is worked out beforehand. The bytes are moved later, at
//! moments that are the same in every run: when the program uses a port, when the CPU takes that interrupt, and at
//! [`Board::next_fetch`], where the machine stops the CPU.

use super::{Board, irq};
use crate::chips::card_event::CardEvent;
use crate::chips::dma::Dma;
use crate::chips::dsp::{Kind, MAX_BLOCK_US, SILENCE, Transfer};
use crate::time::MICROSECONDS;

const CHANNEL: usize = 1;
/// The index of that channel's page register, which is at port 83h.
const PAGE: usize = 3;
/// The line that later Sound Blasters use unless they are told otherwise.
const LATER_IRQ: u8 = 5;
/// How far the DSP may fall behind. The host has to delay its sound by more than this.
const FETCH_US: u64 = 5000;

impl Board {
    /// The DMA controller, if the board has one. Its refresh may have yet to catch up.
    pub fn dma_controller(&self) -> Option<&Dma> {
        self.refresh.as_ref().map(|it| &it.dma).or(self.cards.as_ref().map(|it| &it.dma))
    }

    pub(super) fn dma_controller_mut(&mut self) -> Option<&mut Dma> {
        self.refresh.as_mut().map(|it| &mut it.dma).or(self.cards.as_mut().map(|it| &mut it.dma))
    }

    /// The CPU clock at which the machine must stop the CPU and call [`Board::fetch_if_due`].
    #[inline]
    pub fn next_fetch(&self) -> u64 {
        self.cards.as_ref().and_then(|cards| cards.next_fetch).unwrap_or(u64::MAX)
    }

    #[inline]
    pub fn fetch_if_due(&mut self, clock: u64) {
        if clock >= self.next_fetch() {
            self.fetch(clock);
        }
    }

    /// Begins the regular stops once the program has used the DSP. A running CPU cannot be given an earlier deadline, so
    /// this is called after each service, where the CPU stands still in every run.
    #[inline]
    pub fn begin_fetches(&mut self, clock: u64) {
        if self.cards.as_ref().is_some_and(|cards| cards.is_dsp_used && cards.next_fetch.is_none()) {
            self.fetch(clock);
        }
    }

    #[cold]
    fn fetch(&mut self, clock: u64) {
        self.catch_up(clock);
        self.run_dsp(self.microseconds(clock));
        self.plan_block_end();
        self.reschedule();
        let next = clock.saturating_add(self.time.clock(FETCH_US, MICROSECONDS));
        self.cards.iter_mut().for_each(|cards| cards.next_fetch = Some(next));
    }

    /// Called at each access to a chip's port, so that a program is heard even before it has called a service.
    #[inline]
    pub(super) fn fetch_if_unpaced(&mut self, clock: u64) {
        if self.cards.as_ref().is_some_and(|it| it.next_fetch.is_none() && it.dsp.transfer.is_some()) {
            self.run_dsp(self.microseconds(clock));
            self.plan_block_end();
        }
    }

    /// Called when the CPU takes an interrupt. The DSP's handler may refill a block at once, so that is read first.
    #[inline]
    pub(super) fn fetch_ended_block(&mut self, vector: u8) {
        if vector % 8 == irq::SOUND_BLASTER
            && let Some(end) =
                self.cards.as_ref().filter(|it| it.dsp.is_interrupting).and_then(|it| it.block_ends)
        {
            self.run_dsp(end);
            self.plan_block_end();
        }
    }

    /// The CPU clock of the DSP's next interrupt.
    #[inline]
    pub(super) fn dsp_interrupt_due(&self) -> Option<u64> {
        let end = self.cards.as_ref().filter(|cards| !cards.dsp.is_interrupting)?.block_ends?;
        Some(self.time.clock(end, MICROSECONDS))
    }

    /// Works out when the DSP will interrupt. Call it after [`Board::run_dsp`] and any change to the DSP or the DMA.
    pub(super) fn plan_block_end(&mut self) {
        let Some(cards) = &self.cards else { return };
        let transfer = cards.dsp.transfer.as_ref().filter(|_| !cards.dsp.is_interrupting);
        let end = transfer
            .filter(|it| self.bytes_available(it) >= it.left.into())
            .map(|it| it.next_at + u64::from(it.left - 1) * cards.dsp.byte_period(it));
        self.cards.iter_mut().for_each(|cards| cards.block_ends = end);
    }

    fn bytes_available(&self, transfer: &Transfer) -> u64 {
        match transfer.kind() {
            _ if transfer.is_paused => 0,
            Kind::Silence => u64::MAX,
            Kind::Play | Kind::Record => self.dma_controller().map_or(0, |dma| dma.transfers_left(CHANNEL)),
        }
    }

    /// Moves the bytes that are due by the microsecond `now`.
    pub(super) fn run_dsp(&mut self, now: u64) {
        while let Some(transfer) =
            self.cards.as_mut().and_then(|cards| cards.dsp.transfer.take_if(|it| it.next_at <= now))
        {
            self.run_block(transfer, now);
        }
    }

    /// Runs `transfer` until `now` or the end of its block, and gives the DSP what is left of it.
    fn run_block(&mut self, mut transfer: Transfer, now: u64) {
        let Some(cards) = &self.cards else { return };
        let (period, byte_period) = (cards.dsp.period(), cards.dsp.byte_period(&transfer));
        // This bounds the work that a damaged state can ask for.
        let start = transfer.next_at.max(now.saturating_sub(MAX_BLOCK_US));
        let due = (now - start) / byte_period + 1;
        let count = due.min(transfer.left.into()).min(self.bytes_available(&transfer));
        let mut bytes = Vec::new();
        for _ in 0..count {
            match transfer.kind() {
                Kind::Play => {
                    let byte = self.next_dma_address().map_or(SILENCE, |(address, _)| self.peek(address));
                    self.cards.iter_mut().for_each(|cards| cards.dsp.decode(&transfer, byte, &mut bytes));
                }
                Kind::Record => self.store_by_dma(SILENCE),
                Kind::Silence => {}
            }
        }
        if !bytes.is_empty() {
            self.report_card(start, CardEvent::Samples { period, bytes });
        }
        transfer.left -= count as u32;
        // Time passes while the transfer is paused or its channel is masked.
        transfer.next_at = start + byte_period * if transfer.left == 0 { count } else { due };
        let Some(cards) = &mut self.cards else { return };
        if transfer.left > 0 {
            cards.dsp.transfer = Some(transfer);
            // A program that searches for the card's line plays only a byte or two, and does not get here.
            if count > 0
                && self.pic.mask & (1 << irq::SOUND_BLASTER | 1 << LATER_IRQ) == 1 << irq::SOUND_BLASTER
            {
                self.event_queue.notice_once("Sound Blaster's IRQ", || {
                    "the program seems to expect a Sound Blaster on IRQ 5; choose IRQ 7 in its set-up"
                        .to_owned()
                });
            }
            return;
        }
        let end = transfer.next_at - byte_period;
        cards.dsp.transfer = cards.dsp.next_block(transfer);
        if let Some(block) = cards.dsp.block() {
            self.report_card(end, block);
        }
    }

    /// Makes one transfer, if the channel is open. Returns its address, and whether the channel writes to memory.
    fn next_dma_address(&mut self) -> Option<(u32, bool)> {
        let (address, ..) = self.sound_channel().filter(|(.., is_open)| *is_open)?;
        let dma = self.dma_controller_mut()?;
        dma.transfer(CHANNEL, 1);
        Some((address, dma.writes_memory(CHANNEL)))
    }

    pub(super) fn store_by_dma(&mut self, byte: u8) {
        if let Some((address, true)) = self.next_dma_address() {
            self.write(address, byte);
        }
    }

    /// The linear address and the count of the Sound Blaster's channel, and whether it is open.
    pub fn sound_channel(&self) -> Option<(u32, u16, bool)> {
        let (page, dma) = (self.cards.as_ref()?.pages[PAGE] & 0x0F, self.dma_controller()?);
        let [offset, count] = dma.current(CHANNEL);
        Some((u32::from(page) << 16 | u32::from(offset), count, dma.transfers_left(CHANNEL) > 0))
    }
}
