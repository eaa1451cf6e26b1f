//! Takes a reading whenever the program reaches one of the profile's `[[clock]]` addresses.
//!
//! A program that waits reads the clock in a tight loop, and a breakpoint there would stop the machine from
//! skipping that idle loop. So once its passes repeat exactly, the loop's breakpoints are removed until the next
//! timer interrupt. Only whole passes are left out, because the rewrite consumes the readings of a pass together.

use std::mem::take;

use anyhow::Result;
use dos::{Machine, linear};

use crate::profile::Profile;
use crate::rewrite::Reading;

/// The address of the vector of INT 8, the timer interrupt.
const TIMER_VECTOR: u32 = 8 * 4;

#[derive(Clone, Default)]
pub(crate) struct ClockReader {
    /// The readings in the current pass of an idle loop, each with its address. Reaching a point clears it.
    pass: Vec<(u32, Reading)>,
    /// The readings of the pass before.
    previous: Vec<(u32, Reading)>,
    /// Set while an idle loop's readings are left out. It is the address of the timer's handler, at which taking
    /// them resumes.
    until: Option<u32>,
    /// Whether readings have been left out since the last one that was taken.
    has_gap: bool,
}

impl ClockReader {
    /// The addresses at which [`ClockReader::arrive`] must be called.
    pub fn addresses(&self, profile: &Profile, machine: &Machine) -> impl Iterator<Item = u32> {
        let addresses = profile.clock.iter().map(|point| point.at.linear(machine.load_segment()));
        addresses.filter(|address| !self.leaves_out(*address)).chain(self.until)
    }

    /// Takes the readings at `address`, and gives them to `note`. Returns whether [`ClockReader::addresses`] has
    /// changed, so that the caller must set its breakpoints again.
    pub fn arrive(
        &mut self,
        profile: &Profile,
        machine: &Machine,
        address: u32,
        mut note: impl FnMut(Reading),
    ) -> Result<bool> {
        let has_ticked = self.until.take_if(|handler| *handler == address).is_some();
        for point in profile.clock.iter().filter(|point| point.at.linear(machine.load_segment()) == address) {
            let value = point.value.read(profile, machine)?;
            let reading = Reading { name: point.name.clone(), value, ticks: machine.ticks() };
            let is_in_loop = point.in_loop || !self.pass.is_empty();
            if is_in_loop {
                self.take(address, reading, point.in_loop, machine).into_iter().for_each(&mut note);
            } else {
                note(reading);
            }
        }
        Ok(has_ticked || self.until.is_some())
    }

    /// The program has reached a point, which ends any idle loop. Returns whether the addresses have changed.
    pub(crate) fn reach_point(&mut self) -> bool {
        take(self).until.is_some()
    }

    /// Handles one reading, and returns the readings to pass on: none if the loop is now idle, and several if the
    /// start of an interrupted pass must be filled in. `opens` says that this reading begins a pass.
    fn take(&mut self, address: u32, reading: Reading, opens: bool, machine: &Machine) -> Vec<Reading> {
        let mut noted = Vec::new();
        if take(&mut self.has_gap) {
            // The timer interrupt may have come in the middle of a pass. The readings that were missed at the start
            // of that pass equal those of the earlier passes, so they are filled in from there.
            let missed = self.position(address).unwrap_or(0);
            noted.extend(self.pass.drain(..).take(missed).map(|(_, reading)| reading));
        }
        let entry = (address, reading.clone());
        // Two equal passes are needed to call the loop idle, since the first may have been the one that acted on a
        // new time.
        if opens && self.pass.first() == Some(&entry) && self.pass == self.previous {
            let word = |at| u16::from_le_bytes([machine.peek(at), machine.peek(at + 1)]);
            (self.until, self.has_gap) = (Some(linear(word(TIMER_VECTOR + 2), word(TIMER_VECTOR))), true);
            return noted;
        }
        if opens {
            self.previous = take(&mut self.pass);
        } else if self.position(address).is_some() {
            // A second reading at one address: the program has left the loop.
            self.pass.clear();
        }
        if opens || !self.pass.is_empty() {
            self.pass.push(entry);
        }
        noted.push(reading);
        noted
    }

    fn leaves_out(&self, address: u32) -> bool {
        self.until.is_some() && self.position(address).is_some()
    }

    fn position(&self, address: u32) -> Option<usize> {
        self.pass.iter().position(|&(at, _)| at == address)
    }
}

#[cfg(test)]
mod tests {
    use dos::{Config, drive::Drive, exe::Executable};

    use super::*;

    /// The readings that are passed on, given readings at addresses 0 to 2, of which 0 begins a pass. Each reading
    /// is an address and a time.
    fn noted(readings: &[(u32, u32)]) -> Vec<(u32, u32)> {
        let program = Executable::parse("A.COM", &[0xC3]).unwrap();
        let machine = Machine::new(&Config::default(), Drive::empty(), &program, b"").unwrap();
        let (mut watch, mut noted, mut time) = (ClockReader::default(), Vec::new(), 0);
        for &(address, ticks) in readings {
            if std::mem::replace(&mut time, ticks) != ticks {
                watch.until = None;
            }
            if !watch.leaves_out(address) {
                let reading = Reading { name: String::new(), value: address.into(), ticks };
                noted.extend(watch.take(address, reading, address == 0, &machine));
            }
        }
        noted.iter().map(|reading| (reading.value as u32, reading.ticks)).collect()
    }

    #[test]
    fn only_whole_passes_are_left_out_wherever_the_tick_comes() {
        for tick in 15..18 {
            let readings: Vec<_> = (0..30).map(|count| (count % 3, u32::from(count >= tick))).collect();
            let end = if tick == 15 { 21 } else { 24 };
            assert_eq!(noted(&readings), [&readings[..6], &readings[15..end]].concat());
        }
    }

    #[test]
    fn readings_outside_a_waiting_loop_are_all_noted() {
        let readings = [(1, 0), (1, 0), (2, 0), (1, 0), (2, 0)];
        assert_eq!(noted(&readings), readings);
    }

    #[test]
    fn a_loop_that_is_left_on_every_pass_does_not_wait() {
        let readings = [(0, 0), (1, 0), (2, 0), (1, 0)].repeat(5);
        assert_eq!(noted(&readings), readings);
    }
}
