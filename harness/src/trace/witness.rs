//! Turns what a machine shows and does into marks, alike for recording and for replay.

use std::sync::Arc;

use dos::drive::{Contents, Read};
use dos::{Event, Frame, Machine};

use super::mark::{FrameHash, Mark, Place};
use crate::lockstep::compare::Rect;
use crate::profile::Profile;
use crate::rewrite::Screen;

const RAM_BYTES: usize = 640 << 10;

pub(super) struct Witness {
    /// The mark that is being filled.
    pub mark: Mark,
    own_file: Contents,
    ignored: Vec<Rect>,
    reads_seen: usize,
    output: crc32fast::Hasher,
    /// Most frames are the one before, and comparing is quicker than hashing.
    last_frame: Option<(Frame, FrameHash, Option<FrameHash>)>,
}

impl Witness {
    pub fn new(machine: &mut Machine, own_file: Contents, ignored: Vec<Rect>) -> Witness {
        machine.listen(true);
        let output = crc32fast::Hasher::new();
        Witness { mark: Mark::default(), own_file, ignored, reads_seen: 0, output, last_frame: None }
    }

    /// Takes the machine's events, notes them and passes them on.
    pub fn hear(&mut self, machine: &mut Machine) -> Vec<Event> {
        let events = machine.take_events();
        for event in &events {
            match event {
                Event::Tone { at, divisor } => self.mark.tones.push((*at, *divisor)),
                Event::Speaker { at, wave } => self.mark.waves.push((*at, *wave)),
                Event::Output(bytes) => {
                    self.output.update(bytes);
                    self.mark.output = Some(self.output.clone().finalize());
                }
                _ => {}
            }
        }
        events
    }

    /// Completes the mark. [`Witness::hear`] comes first.
    pub fn see(&mut self, machine: &Machine, profile: &Profile, at: Place, with_frame: bool) -> Mark {
        let mut mark =
            Mark { at, clock: machine.clock(), ticks: machine.ticks(), ..std::mem::take(&mut self.mark) };
        for read in &machine.drive().reads()[self.reads_seen..] {
            match read {
                Read::Contents { path, contents } if *contents == self.own_file => {
                    mark.own_reads.push((path.clone(), crc32fast::hash(contents)));
                }
                _ => mark.reads.push(read.clone()),
            }
            self.reads_seen += 1;
        }
        if mark.at.ends_step() {
            mark.state = Some(Arc::new(profile.view(machine, &machine.registers()).read_state()));
        }
        if !matches!(mark.at, Place::Point(_)) {
            mark.registers = Some(register_hash(machine));
        }
        if matches!(mark.at, Place::Exit(_) | Place::Stop) {
            mark.memory = Some(crc32fast::hash(&machine.memory()[..RAM_BYTES]));
        }
        if with_frame {
            let frame = machine.frame();
            let known = self.last_frame.take().filter(|(last, ..)| *last == frame);
            let (_, whole, masked) = self.last_frame.insert(known.unwrap_or_else(|| {
                let hash = |ignored| FrameHash::of((&frame).into(), ignored);
                let (whole, masked) = (hash(&[]), (!self.ignored.is_empty()).then(|| hash(&self.ignored)));
                (frame, whole, masked)
            }));
            (mark.frame, mark.masked) = (Some(*whole), *masked);
        }
        mark
    }
}

fn register_hash(machine: &Machine) -> u32 {
    let r = machine.registers();
    let words = [r.ax, r.bx, r.cx, r.dx, r.si, r.di, r.bp, r.sp, r.cs, r.ds, r.es, r.ss, r.ip, r.flags];
    crc32fast::hash(words.map(u16::to_le_bytes).as_flattened())
}

impl FrameHash {
    /// By colour, so that palettes may differ. Ignored pixels count as four zero bytes.
    pub(super) fn of(screen: Screen, ignored: &[Rect]) -> FrameHash {
        let colours = screen.colours().map(|rgb| (rgb << 8 | 0xFF).to_be_bytes());
        let mut hasher = crc32fast::Hasher::new();
        let mut line = vec![[0; 4]; screen.width];
        for (y, row) in screen.pixels.chunks(screen.width.max(1)).enumerate() {
            line.iter_mut().zip(row).for_each(|(pixel, index)| *pixel = colours[usize::from(*index)]);
            for [left, top, width, height] in ignored.iter().map(|rect| rect.map(usize::from)) {
                if (top..top + height).contains(&y) {
                    line.iter_mut().skip(left).take(width).for_each(|pixel| *pixel = [0; 4]);
                }
            }
            hasher.update(line.as_flattened());
        }
        FrameHash(screen.width, screen.height, hasher.finalize())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_hash_is_the_crc_of_its_rgba_outside_ignored_rectangles() {
        let screen = Screen { width: 2, height: 1, pixels: &[1, 0], palette: &[[1, 2, 3], [4, 5, 6]] };
        assert_eq!(
            FrameHash::of(screen, &[]),
            FrameHash(2, 1, crc32fast::hash(&[4, 5, 6, 255, 1, 2, 3, 255]))
        );
        assert_eq!(FrameHash::of(screen, &[[1, 0, 9, 9]]).2, crc32fast::hash(&[4, 5, 6, 255, 0, 0, 0, 0]));
    }
}
