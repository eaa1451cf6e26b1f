//! Finds out, before a run, whether a program tests the processor and refuses an 8086. Such a program never gets as far as an
//! instruction that would turn an automatic machine into an 80286.
//!
//! The trials run on machines of their own. Nothing that they print or write goes anywhere.

use anyhow::Result;
use dos::{Breakpoints, Event, Machine, Model, Stop};

/// Most programs test the processor as they start. This is time enough to unpack a large one first.
const START_UP_CLOCKS: u64 = 30_000_000;
/// Others show a title or ask a question first. These are the scan codes of Enter, Space, Y and 1, which get past most.
const KEYS: [u8; 4] = [0x1C, 0x39, 0x15, 0x02];
/// How long a key is down, and then up.
const KEY_CLOCKS: u64 = 2_000_000;
/// Even a program that leaves keys in the BIOS's buffer gets each once, since it may read the keyboard's port.
const ROUND_CLOCKS: u64 = 2 * KEYS.len() as u64 * KEY_CLOCKS;
/// Half a minute at the default clock, for a title that stays for a fixed time.
const MAX_KEYS: usize = 300;
/// The user waits for the trial, so it ends after this many clocks that were not skipped as idle.
const MAX_BUSY_CLOCKS: u64 = 2 * START_UP_CLOCKS;

struct Trial {
    machine: Machine,
    exit_code: Option<u8>,
    /// Whether the screen or standard output has had the number of the 80186 or the 80286.
    names_later_cpu: bool,
}

impl Trial {
    fn of(machine: Machine) -> Trial {
        let mut trial = Trial { machine, exit_code: None, names_later_cpu: false };
        let mut runs_on = trial.run(START_UP_CLOCKS);
        for (&key, pressed) in KEYS.iter().cycle().take(MAX_KEYS).flat_map(|key| [(key, true), (key, false)])
        {
            let busy_clocks = trial.machine.clock() - trial.machine.clocks_skipped();
            let ignores_keys = busy_clocks > START_UP_CLOCKS + ROUND_CLOCKS && trial.machine.has_unread_key();
            if !runs_on || ignores_keys || busy_clocks > MAX_BUSY_CLOCKS {
                break;
            }
            trial.machine.key(key, pressed);
            runs_on = trial.run(KEY_CLOCKS);
        }
        trial
    }

    /// Returns whether the program is still running.
    fn run(&mut self, clocks: u64) -> bool {
        let stop = self.machine.run(self.machine.clock() + clocks, &Breakpoints::new());
        let mut shown = self.machine.text().unwrap_or_default().concat().into_bytes();
        for event in self.machine.take_events() {
            if let Event::Output(bytes) = event {
                shown.extend(bytes);
            }
        }
        self.names_later_cpu |= shown.windows(3).any(|it| matches!(it, b"186" | b"286"));
        match stop {
            Stop::Exited(code) => self.exit_code = Some(code),
            Stop::NeedsInput => self.machine.feed_input(b"\r"),
            _ => {}
        }
        self.exit_code.is_none()
    }
}

/// A program that only reports which processor it has behaves alike on both, and so does not count as refusing.
pub(super) fn refuses_8086(power_on: impl Fn(Model) -> Result<Machine>) -> Result<bool> {
    let old = Trial::of(power_on(Model::Automatic)?);
    if old.exit_code.is_none() && !old.names_later_cpu {
        return Ok(false);
    }
    let new = Trial::of(power_on(Model::Intel80286)?);
    let stops_complaining = old.names_later_cpu && !new.names_later_cpu;
    Ok(match (old.exit_code, new.exit_code) {
        (Some(_), None) | (Some(1..), Some(0)) => true,
        (_, None | Some(0)) => stops_complaining,
        _ => false,
    })
}
