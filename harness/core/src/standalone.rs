//! Runs a program without a rewrite beside it, as `godmom run` does. Its streams and its drive reach the outside
//! only through a [`Host`].

use std::time::Duration;

use anyhow::Result;
use dos::{Event, Frame};

use crate::backend::Host;
use crate::media::Picture;
use crate::session::{Mode, Session, SessionRunner, SessionStop};

pub struct Standalone<H> {
    pub session: Session,
    pub host: H,
    /// The frame that was last given to a window.
    shown: Frame,
    pub exit_code: Option<u8>,
}

impl<H: Host> Standalone<H> {
    pub fn new(session: Session, host: H) -> Self {
        Standalone { session, host, shown: Frame::default(), exit_code: None }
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
                Event::Drive(change) => self.host.change_drive(&change, self.session.machine.drive()),
                _ => {}
            }
        }
        if output.is_empty() { Ok(()) } else { self.host.write_output(&output) }
    }

    fn read_stdin(&mut self) -> Result<Option<Vec<u8>>> {
        self.host.read_input()
    }

    fn on_hand_over(&mut self) {
        self.session.set_mode(Mode::Free);
    }

    fn changed_panels(&mut self) -> Option<Vec<Picture>> {
        let before = std::mem::replace(&mut self.shown, self.session.machine.frame());
        (before != self.shown).then(|| vec![(&self.shown).into()])
    }
}
