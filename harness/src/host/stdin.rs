//! Reads standard input in a way that a signal can interrupt.

use std::io::{self, BufReader, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use super::signals;

/// How often a wait for input looks whether a signal has come.
const POLL: Duration = Duration::from_millis(50);

/// Standard input, read on another thread. A direct read could not be interrupted, because the system restarts it
/// after a signal.
pub(crate) struct Stdin {
    requests: Sender<usize>,
    answers: Receiver<io::Result<Vec<u8>>>,
}

pub(crate) fn open() -> BufReader<Stdin> {
    let ((requests, inbox), (outbox, answers)) = (channel(), channel());
    std::thread::spawn(move || {
        for size in inbox {
            let mut bytes = vec![0; size];
            outbox.send(io::stdin().read(&mut bytes).map(|count| bytes[..count].to_vec())).ok();
        }
    });
    BufReader::new(Stdin { requests, answers })
}

impl Read for Stdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.requests.send(buffer.len()).map_err(io::Error::other)?;
        loop {
            match self.answers.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) if !signals::received() => {}
                answer => return answer.map_err(io::Error::other)??.as_slice().read(buffer),
            }
        }
    }
}
