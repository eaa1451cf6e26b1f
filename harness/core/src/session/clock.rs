//! Takes the profile's clock readings.
//!
//! The readings of an idle loop are left out, so that the machine can skip its passes. Only whole passes are left
//! out, because the rewrite takes the readings of a pass together.

use std::mem::take;

use anyhow::Result;
use dos::{Machine, linear};

use crate::profile::Profile;
use crate::rewrite::Reading;

/// Where the vector of INT 8 is.
const TIMER_VECTOR: u32 = 8 * 4;

#[derive(Clone, Default)]
pub struct ClockReader {
    /// The readings, with their addresses, since a waiting loop began a pass. A point empties it.
    pass: Vec<(u32, Reading)>,
    previous: Vec<(u32, Reading)>,
    /// While readings are left out: the timer's handler, at which they are wanted again.
    until: Option<u32>,
    /// Readings have been left out since the last that was taken.
    has_gap: bool,
}

impl ClockReader {
    /// The addresses at which [`ClockReader::arrive`] must be called.
    pub fn addresses(&self, profile: &Profile, machine: &Machine) -> impl Iterator<Item = u32> {
        let addresses = profile.clock.iter().map(|point| point.at.linear(machine.load_segment()));
        addresses.filter(|address| !self.leaves_out(*address)).chain(self.until)
    }

    /// Takes the readings at `address`, and gives them to `note`. Returns whether the addresses have changed.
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
            self.take(address, reading, point.in_loop, machine).into_iter().for_each(&mut note);
        }
        Ok(has_ticked || self.until.is_some())
    }

    /// The program has reached a point, which ends any idle loop. Returns whether the addresses have changed.
    pub fn reach_point(&mut self) -> bool {
        take(self).until.is_some()
    }

    /// Takes the reading at `address`, and gives those to be noted for it. `opens` is for the first of a pass.
    fn take(&mut self, address: u32, reading: Reading, opens: bool, machine: &Machine) -> Vec<Reading> {
        let mut noted = Vec::new();
        if take(&mut self.has_gap) {
            // The tick may have come in the middle of a pass, which began as all the others did.
            let missed = self.position(address).unwrap_or(0);
            noted.extend(self.pass.drain(..).take(missed).map(|(_, reading)| reading));
        }
        let entry = (address, reading.clone());
        // One pass is not enough: it may have been the one that acted on the new time.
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

    /// What is noted of readings at addresses 0 to 2, of which 0 opens a pass. Each is an address and a time.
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
