//! Runs a program without a rewrite beside it, as `godmom run` does. Its streams and its drive reach the outside
//! only through a [`Host`].

use std::time::Duration;

use anyhow::{Context, Result};
use dos::{Event, Frame};

use crate::backend::Host;
use crate::input::Input;
use crate::media::Picture;
use crate::runner::{Rewindable, Runner, Snapshot};
use crate::session::{Mode, Session, SessionRunner, SessionStop};

pub struct Standalone<H> {
    pub session: Session,
    pub host: H,
    /// The frame that was last given to a window.
    shown: Frame,
    pub exit_code: Option<u8>,
    /// The keys and mouse events so far, each with its time, for rewinding.
    inputs: Vec<(Duration, Input)>,
    /// When the host was last changed. What has reached the host cannot be undone, so rewinding stops there.
    earliest: Duration,
}

impl<H: Host> Standalone<H> {
    pub fn new(session: Session, host: H) -> Self {
        Standalone {
            session,
            host,
            shown: Frame::default(),
            exit_code: None,
            inputs: Vec::new(),
            earliest: Duration::ZERO,
        }
    }

    pub fn forbid_rewinding_past_now(&mut self) {
        self.earliest = self.session.now();
    }
}

impl<H: Host> SessionRunner for Standalone<H> {
    /// Output and closed files are passed to the host at each stop, so this is the longest that they are delayed.
    const MAX_SLICE: Duration = Duration::from_millis(20);

    fn session(&self) -> &Session {
        &self.session
    }

    fn session_mut(&mut self) -> &mut Session {
        &mut self.session
    }

    fn on_stop(&mut self, stop: SessionStop) -> Result<()> {
        if let SessionStop::Exited(code) = stop {
            self.exit_code = Some(code);
        }
        // With no rewrite to hand them to, keys and clock readings would pile up.
        self.session.take_turn();
        let mut output = Vec::new();
        for event in self.session.take_events() {
            match event {
                Event::Output(bytes) => output.extend(bytes),
                Event::Notice(text) => self.host.notice(&text),
                Event::Drive(change) => {
                    self.host.change_drive(&change, self.session.machine.drive());
                    self.forbid_rewinding_past_now();
                }
                _ => {}
            }
        }
        if output.is_empty() { Ok(()) } else { self.host.write_output(&output) }
    }

    fn read_stdin(&mut self) -> Result<Option<Vec<u8>>> {
        self.host.read_input()
    }

    fn on_input(&mut self, input: &Input) {
        match input {
            Input::Stdin(_) => self.forbid_rewinding_past_now(),
            _ => self.inputs.push((self.session.now(), input.clone())),
        }
        self.session.give(input);
    }

    /// A trace cannot represent a jump back in time.
    fn as_rewindable(&mut self) -> Option<&mut dyn Rewindable> {
        if self.session.is_recording() { None } else { Some(self) }
    }

    fn on_hand_over(&mut self) {
        self.session.set_mode(Mode::Free);
    }

    fn changed_panels(&mut self) -> Option<Vec<Picture>> {
        let before = std::mem::replace(&mut self.shown, self.session.machine.picture());
        (before != self.shown).then(|| vec![(&self.shown).into()])
    }
}

impl<H: Host> Rewindable for Standalone<H> {
    fn snapshot(&self) -> Snapshot {
        Box::new((self.session.clone(), self.inputs.len()))
    }

    fn restore(&mut self, snapshot: &Snapshot, time: Duration) -> Result<()> {
        let (session, given) =
            snapshot.downcast_ref::<(Session, usize)>().context("the snapshot is not of this program")?;
        self.inputs.truncate(given + self.inputs[*given..].partition_point(|(at, _)| *at < time));
        // The bare session runs, so that the host hears nothing twice.
        self.session = session.clone();
        for (at, input) in &self.inputs[*given..] {
            self.session.pass_time(*at)?;
            self.session.give(input);
        }
        self.session.pass_time(time)?;
        self.session.take_events();
        self.session.take_sound();

        let keys = self.session.keys().releases().map(Input::Key);
        let buttons = (0..3).map(|button| Input::MouseButton { button, pressed: false });
        keys.chain(buttons).collect::<Vec<_>>().iter().for_each(|release| self.on_input(release));
        Ok(())
    }

    fn earliest(&self) -> Duration {
        self.earliest
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::keys::Key;
    use crate::program::{Program, StartConditions};

    /// Shows each character that is typed, and creates a file after an `f`.
    #[rustfmt::skip]
    const TYPIST: &[u8] = &[
        0xB4, 0x01, 0xCD, 0x21, // again: read a character with echo
        0x3C, b'f', 0x75, 0xF8, //        cmp al, 'f'; jne again
        0xB4, 0x3C, 0x31, 0xC9, //        mov ah, 3Ch; xor cx, cx
        0xBA, 0x18, 0x01,       //        mov dx, name
        0xCD, 0x21, 0x93,       //        int 21h; xchg bx, ax
        0xB4, 0x3E, 0xCD, 0x21, //        close it
        0xEB, 0xE8,             //        jmp again
        b'F', 0,
    ];

    #[test]
    fn restoring_repeats_the_keys_up_to_its_time_and_a_written_file_is_a_limit() {
        let program = Program::parse("A.COM", "A.COM", TYPIST, &[]).unwrap();
        let session = Session::power_on(&program, &program.config(), b"", StartConditions::default());
        let mut run = Standalone::new(session.unwrap(), ());
        let type_key = |run: &mut Standalone<()>, name: &str| {
            let key: Key = name.parse().unwrap();
            [key.down(), key.up()].into_iter().for_each(|event| run.input(&Input::Key(event)).unwrap());
            run.pass_time(run.now() + Duration::from_millis(300)).unwrap();
            (run.now(), run.picture())
        };
        let snapshot = run.snapshot();
        let (time, picture) = type_key(&mut run, "a");
        assert!(type_key(&mut run, "b").1 != picture);
        run.restore(&snapshot, time).unwrap();
        assert!(run.now() == time && run.picture() == picture);
        assert_eq!(run.earliest(), Duration::ZERO);
        type_key(&mut run, "f");
        assert!(run.earliest() > time);
    }
}
