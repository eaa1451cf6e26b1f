//! Turns what a machine shows and does into records, alike for recording and for replay.

use std::sync::Arc;

use anyhow::Result;
use dos::drive::{self, Contents};
use dos::{Event, Frame, Machine};

use crate::formats::input::{Path, Read};
use crate::formats::limits::Json;
use crate::formats::trace::{FrameHash, Occasion, Readings, Record, Wave};
use crate::input::Input;
use crate::lockstep::compare::Rect;
use crate::profile::Profile;
use crate::rewrite::{Reading, Screen};
use crate::session::ChangedFiles;

const RAM_BYTES: usize = 640 << 10;

pub(crate) struct Sampler {
    /// The record that is being filled.
    record: Record,
    /// The speaker's line since the last record.
    waves: Vec<(u64, dos::Wave)>,
    files: ChangedFiles,
    own_file: Contents,
    ignored: Vec<Rect>,
    reads_seen: usize,
    output: crc32fast::Hasher,
    /// Most frames are the same as the one before, and comparing is quicker than hashing.
    last_frame: Option<(Frame, FrameHash, Option<FrameHash>)>,
}

impl Sampler {
    pub fn new(machine: &mut Machine, own_file: Contents, ignored: Vec<Rect>) -> Sampler {
        machine.listen(true);
        let (record, waves, files, output) = Default::default();
        Sampler { record, waves, files, own_file, ignored, reads_seen: 0, output, last_frame: None }
    }

    pub fn note_input(&mut self, clock: u64, input: Input) {
        self.record.inputs.push((clock, input.into()));
    }

    pub fn note_reading(&mut self, Reading { name, value, ticks }: &Reading) {
        let readings = &mut self.record.readings;
        let is_same = |last: &Readings| (&last.name, last.value, last.ticks) == (name, *value, *ticks);
        match readings.last_mut() {
            Some(last) if is_same(last) && last.times < u16::MAX => last.times += 1,
            _ => readings.push(Readings { name: name.clone(), value: *value, ticks: *ticks, times: 1 }),
        }
    }

    /// Takes the machine's events, notes them and passes them on.
    pub fn take_events(&mut self, machine: &mut Machine) -> Vec<Event> {
        let events = machine.take_events();
        for event in &events {
            match event {
                Event::Tone { at, divisor } => self.record.tones.push((*at, *divisor)),
                Event::Speaker { at, wave } => self.waves.push((*at, *wave)),
                Event::Output(bytes) => {
                    self.output.update(bytes);
                    self.record.output = Some(self.output.clone().finalize());
                }
                Event::Drive(change) => self.files.note(change),
                _ => {}
            }
        }
        events
    }

    /// Completes the record. [`Sampler::take_events`] comes first.
    pub fn sample(
        &mut self,
        machine: &Machine,
        profile: &Profile,
        at: Occasion,
        with_frame: bool,
    ) -> Result<Record> {
        let mut record =
            Record { at, clock: machine.clock(), ticks: machine.ticks(), ..std::mem::take(&mut self.record) };
        record.waves =
            self.waves.drain(..).map(|(at, wave)| Ok((at, Wave::store(wave)?))).collect::<Result<_>>()?;
        record.writes = self.files.take(machine).collect();
        for read in &machine.drive().reads()[self.reads_seen..] {
            match read {
                drive::Read::Contents { path, contents } if *contents == self.own_file => {
                    record.own_reads.push((Path::store(path), crc32fast::hash(contents)));
                }
                _ => record.reads.push(Read::store(read)?),
            }
            self.reads_seen += 1;
        }
        if record.at.ends_step() {
            record.state = Some(Arc::new(Json(profile.view(machine, &machine.registers()).read_state())));
        }
        if !record.at.is_point() {
            record.registers = Some(register_hash(machine));
        }
        if record.at.is_last() {
            record.memory = Some(crc32fast::hash(&machine.memory()[..RAM_BYTES]));
        }
        if with_frame {
            let frame = machine.frame();
            let known = self.last_frame.take().filter(|(last, ..)| *last == frame);
            let (_, whole, masked) = self.last_frame.insert(known.unwrap_or_else(|| {
                let hash = |ignored| FrameHash::of((&frame).into(), ignored);
                let (whole, masked) = (hash(&[]), (!self.ignored.is_empty()).then(|| hash(&self.ignored)));
                (frame, whole, masked)
            }));
            (record.frame, record.masked) = (Some(*whole), *masked);
        }
        Ok(record)
    }
}

fn register_hash(machine: &Machine) -> u32 {
    let r = machine.registers();
    let words = [r.ax, r.bx, r.cx, r.dx, r.si, r.di, r.bp, r.sp, r.cs, r.ds, r.es, r.ss, r.ip, r.flags];
    crc32fast::hash(words.map(u16::to_le_bytes).as_flattened())
}

impl FrameHash {
    /// By colour, so that palettes may differ. Ignored pixels count as four zero bytes.
    pub(crate) fn of(screen: Screen, ignored: &[Rect]) -> FrameHash {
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

    pub(crate) fn text(self) -> String {
        format!("{}x{} {:08x}", self.0, self.1, self.2)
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
