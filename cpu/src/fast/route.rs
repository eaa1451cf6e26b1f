//! Routes: instructions in the order in which they once ran, through jumps, calls and returns.
//!
//! A route starts from one phase of the bus unit, and each instruction on it expects the outcome that it
//! had the first time. So as long as a pass stays on the route, its clocks are known in advance.

use super::bounds::most_clocks_per_turn;
use super::op::{Exit, Op};
use super::rehearsal::rehearse;
use super::taint::Taint;
use super::untimed::Run;
use crate::Bus;
use crate::bus_unit::Phase;
use crate::cpu::Shadow;
use crate::decode::{Form, Instruction, Repeat};
use crate::execute::TURNS_TO_FILL_QUEUE;
use crate::register_file::Reg;

/// The number of a route or a junction that is not there.
pub(super) const UNKNOWN: u32 = u32::MAX;
/// A return can go to any number of places, and the search among them must stay short.
const MOST_JUNCTIONS: usize = 256;

/// All that the timing from here on depends on, besides the outcomes to come.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub cs: u16,
    pub ip: u16,
    pub phase: Phase,
}

/// How things stand between two instructions of a pass.
#[derive(Clone, Copy)]
pub(super) struct Milestone {
    pub place: Place,
    pub shadow: Shadow,
    /// Whether the pass has touched device memory.
    pub used_device: bool,
    pub taint: Taint,
    /// The last instruction was a call through a pointer.
    pub called: bool,
    /// Since the pass began, without those that the [untimed](super::untimed) core counts.
    pub clocks: u32,
}

impl Milestone {
    pub fn start(place: Place) -> Self {
        Self {
            place,
            shadow: Shadow::None,
            used_device: false,
            taint: Taint::default(),
            called: false,
            clocks: 0,
        }
    }
}

/// One way in which a pass has ended.
#[derive(Clone, Copy)]
pub(super) struct Junction {
    exit: Exit,
    pub end: Milestone,
    /// The number of the route that starts there.
    pub onward: u32,
    /// The pass is a turn of a loop that changes nothing but CX.
    pub countdown: bool,
    /// A better route would have gone further.
    pub early: bool,
}

pub(super) struct Route<B> {
    /// No pass takes longer, the turns of repeats aside.
    pub most_clocks: u64,
    /// How many more passes may end early before the route is surveyed again.
    pub patience: u32,
    /// How often it has been surveyed before.
    pub generation: u32,
    /// The instructions, then one op that only ends the pass.
    pub ops: Box<[Op<B>]>,
    pub junctions: Vec<Junction>,
    pub start: Place,
    /// For each op, the milestone before it and the most clocks that the ops before it can take.
    pub milestones: Box<[(Milestone, u32)]>,
}

impl<B: Bus> Route<B> {
    /// The whole of it must fit before the run's limit.
    #[inline(always)]
    pub fn follow(&self, run: &mut Run<B>) -> Exit {
        run.repeat_limit = run.limit - self.most_clocks;
        Exit::of(run, &self.ops)
    }

    /// Follows as much of it as must end by the run's limit.
    pub fn follow_part(&self, run: &mut Run<B>) -> Option<Exit> {
        let fits = |&(_, most): &(Milestone, u32)| run.clock + u64::from(most) <= run.limit;
        let last = self.milestones.partition_point(fits).checked_sub(1)?;
        run.repeat_limit = run.limit - u64::from(self.milestones[last].1);
        let exit = Exit::of(run, &self.ops[..=last]);
        Some(Exit { ops_left: exit.ops_left + (self.ops.len() - 1 - last), ..exit })
    }

    /// Whether the instruction at the start must take the plain path.
    pub fn is_empty(&self) -> bool {
        self.milestones.last().is_none_or(|(end, _)| end.clocks == 0)
    }

    /// The junction for `exit`, if there is one yet.
    #[inline(always)]
    pub fn known_junction(&self, exit: Exit) -> Option<&Junction> {
        let usual = self.junctions.get(usize::from(self.ops.get(self.ops.len() - exit.ops_left)?.junction));
        let fits = |junction: &&Junction| junction.exit == exit;
        usual.filter(fits).or_else(|| self.junctions.iter().find(fits))
    }

    /// The junction for the pass that has just ended. It is rehearsed if it is new.
    pub fn junction(&mut self, exit: Exit, run: &mut Run<B>) -> &mut Junction {
        let known = self.junctions.iter().position(|junction| junction.exit == exit);
        let number = known.filter(|_| run.overwritten.is_empty()).unwrap_or_else(|| {
            let end = self.end_of_pass(exit, run);
            let done = self.ops.len() - exit.ops_left + usize::from(exit.strayed());
            let countdown = is_countdown(self.start, &self.ops[..done], end);
            let early = !end.called && (exit.ops_left > 1 || self.generation == 0);
            if self.junctions.len() == MOST_JUNCTIONS {
                self.junctions.clear();
            }
            self.junctions.push(Junction { exit, end, onward: UNKNOWN, countdown, early });
            self.junctions.len() - 1
        });
        self.ops[self.ops.len() - exit.ops_left].junction = number as u16;
        &mut self.junctions[number]
    }

    /// The junction that [`Self::junction`] has just given.
    pub fn last_junction(&mut self, exit: Exit) -> &mut Junction {
        let number = self.ops[self.ops.len() - exit.ops_left].junction;
        &mut self.junctions[usize::from(number)]
    }

    /// The milestone that the pass which has just ended came to.
    pub fn end_of_pass(&self, exit: Exit, run: &mut Run<B>) -> Milestone {
        let position = self.ops.len() - exit.ops_left;
        let (mut end, _) = self.milestones[position];
        if exit.strayed() {
            (end, _) = rehearse(end, &self.ops[position].instruction, exit.outcome.signature(), run);
        }
        debug_assert!(u64::from(end.clocks) <= self.most_clocks + self.most_clocks_in_first_turns(run));
        end
    }

    /// The turns of a repeat that come before its steady ones are rehearsed, and so count in milestones.
    fn most_clocks_in_first_turns(&self, run: &Run<B>) -> u64 {
        let repeats = self.ops.iter().filter(|op| op.instruction.repeat != Repeat::Never).count() as u64;
        repeats * u64::from(TURNS_TO_FILL_QUEUE) * most_clocks_per_turn(run.wait_states)
    }
}

/// Whether `ops`, which led from `start` to `end`, are a turn of a loop that changes nothing but CX:
/// they end in LOOP, and otherwise only compare things and act on those comparisons.
pub(super) fn is_countdown<B>(start: Place, ops: &[Op<B>], end: Milestone) -> bool {
    let Some((last, body)) = ops.split_last() else { return false };
    let mut compared = false;
    end.place == start
        && !end.used_device
        && last.instruction.form.opcode == 0xE2
        && body.iter().all(|op| match op.instruction.form.opcode {
            0x70..=0x7F => compared,
            _ => {
                compared = true;
                only_compares(&op.instruction)
            }
        })
}

/// CMP or TEST that does not involve CX: it sets every status flag and changes nothing else.
fn only_compares(instruction: &Instruction) -> bool {
    let Form { opcode, extension, memory } = instruction.form;
    let is_count = |reg| matches!(reg, Reg::Cx | Reg::Ch);
    let operand_is_count = !memory && is_count(instruction.base);
    match (opcode, extension) {
        (0x38..=0x3B | 0x84 | 0x85, _) => !operand_is_count && !is_count(instruction.reg),
        (0x3C | 0x3D | 0xA8 | 0xA9, _) | (0x80..=0x83, 7) | (0xF6 | 0xF7, 0) => !operand_is_count,
        _ => false,
    }
}
