//! A program running by itself, connected to the host's files and streams.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use dos::{Event, Frame, Wave};

use crate::host::signals;
use crate::host::stdin::{self, Stdin};
use crate::host::terminal::say;
use crate::host_drive::LiveDrive;
use crate::input::Input;
use crate::picture::Picture;
use crate::profile::Role;
use crate::session::{Halt, Mode, Session};
use crate::state::Slot;
use crate::subject::{Hotkey, Progress, Subject};

/// The longest that output or a closed file waits on its way to the host, in emulated time.
const SLICE: Duration = Duration::from_millis(20);
const STDIN_CHUNK: u64 = 1 << 16;

pub(crate) struct Solo {
    pub session: Session,
    /// Where closed files go.
    pub drive: Option<LiveDrive>,
    /// Opened when the program first reads it.
    stdin: Option<BufReader<Stdin>>,
    /// What the window's keys save and load.
    pub slot: Option<Slot>,
    listening: bool,
    sound: Vec<(u64, Wave)>,
    shown: Frame,
    pub exit_code: Option<u8>,
}

impl Solo {
    pub fn new(session: Session, drive: Option<LiveDrive>) -> Solo {
        Solo {
            session,
            drive,
            slot: None,
            listening: false,
            sound: Vec::new(),
            shown: Frame::default(),
            exit_code: None,
            stdin: None,
        }
    }

    /// Saves what the program has written to files that it has not closed.
    pub fn flush_files(&mut self) {
        if let Some(drive) = &mut self.drive {
            drive.flush(self.session.machine.drive());
        }
    }

    fn pass_on_events(&mut self) -> Result<()> {
        let mut output = Vec::new();
        for event in self.session.take_events() {
            match event {
                Event::Output(bytes) => output.extend(bytes),
                Event::Notice(text) => say!("{text}"),
                Event::Speaker { at, wave } if self.listening => self.sound.push((at, wave)),
                Event::Drive(change) => {
                    if let Some(drive) = &mut self.drive {
                        drive.note_reads(self.session.machine.drive());
                        drive.apply(&change);
                    }
                }
                _ => {}
            }
        }
        let mut stdout = io::stdout().lock();
        stdout.write_all(&output).and_then(|()| stdout.flush()).context("cannot write to standard output")
    }

    /// A line at a time, so that a run does not depend on how the host happens to split its input.
    fn feed_stdin(&mut self) -> Result<()> {
        let mut bytes = Vec::new();
        self.stdin
            .get_or_insert_with(stdin::open)
            .take(STDIN_CHUNK)
            .read_until(b'\n', &mut bytes)
            .context("cannot read standard input")?;
        self.input(&Input::Stdin(bytes))
    }
}

impl Subject for Solo {
    fn now(&self) -> Duration {
        self.session.now()
    }

    fn advance(&mut self, until: Duration) -> Result<Progress> {
        loop {
            let slice_end = until.min(self.now() + SLICE);
            let halt = self.session.run(slice_end)?;
            // With no rewrite to hand them to, keys and readings would pile up.
            self.session.take_turn();
            self.pass_on_events()?;
            match halt {
                Halt::Time if slice_end == until => return Ok(Progress::Time),
                Halt::Point(index) if self.session.profile.points[index].role == Role::StepEnds => {
                    return Ok(Progress::Step);
                }
                Halt::Time | Halt::Point(_) => {}
                Halt::NeedsInput => match self.feed_stdin() {
                    Err(_) if signals::received() => return Ok(Progress::Ended),
                    fed => fed?,
                },
                Halt::Exited(code) => {
                    self.exit_code = Some(code);
                    return Ok(Progress::Ended);
                }
            }
        }
    }

    fn input(&mut self, input: &Input) -> Result<()> {
        self.session.input(input);
        Ok(())
    }

    fn picture(&self) -> Picture {
        (&self.session.machine.frame()).into()
    }

    fn new_panels(&mut self) -> Option<Vec<Picture>> {
        let before = std::mem::replace(&mut self.shown, self.session.machine.frame());
        (before != self.shown).then(|| vec![(&self.shown).into()])
    }

    fn has_steps(&self) -> bool {
        self.session.profile.has_steps()
    }

    fn is_game_over(&self) -> bool {
        self.session.course.game_over
    }

    fn listen(&mut self) {
        self.listening = true;
        self.session.listen();
    }

    fn take_sound(&mut self) -> Vec<(u64, Wave)> {
        std::mem::take(&mut self.sound)
    }

    fn steps_counted(&mut self) {
        self.session.defer_keys(true);
    }

    fn hand_over(&mut self) {
        self.session.set_mode(Mode::Free);
    }

    fn hotkey(&mut self, key: Hotkey) -> Result<()> {
        let Some(slot) = &mut self.slot else { return Ok(()) };
        if key == Hotkey::F11 {
            return slot.save(&self.session, self.drive.as_mut());
        }
        ensure!(!self.session.is_recording(), "a state cannot be loaded while a trace is recorded");
        if let Some(drive) = &mut self.drive {
            drive.flush(self.session.machine.drive());
        }
        let lengthens_delays = self.session.lengthens_delays();
        self.session = slot.load(self.drive.as_mut())?;
        self.session.lengthen_delays(lengthens_delays);
        self.session.set_mode(Mode::Free);
        self.session.release_keys();
        if self.listening {
            self.session.listen();
        }
        Ok(())
    }
}
