//! Goes from route to route, until an interrupt or the deadline is near or the plain path is needed.

use std::ops::ControlFlow::{self, Break, Continue};

use super::atlas::Atlas;
use super::errands::{Call, Errands};
use super::op::Exit;
use super::route::{Milestone, Place, UNKNOWN};
use super::survey::survey;
use super::untimed::Run;
use super::waiting::Probe;
use crate::{AddressSet, Bus};

/// The number of the next route, or else a clock before which it is no use trying for one.
type Next = ControlFlow<u64, u32>;

pub(super) struct Traveller<'t, B> {
    /// Where the last pass ended.
    pub here: Milestone,
    atlas: &'t mut Atlas<B>,
    errands: &'t mut Errands,
    /// `None` if wait loops are not to be skipped.
    probe: Option<&'t mut Probe>,
    covered: &'t mut Option<AddressSet>,
}

impl<'t, B: Bus> Traveller<'t, B> {
    pub fn new(
        start: Place,
        atlas: &'t mut Atlas<B>,
        errands: &'t mut Errands,
        probe: Option<&'t mut Probe>,
        covered: &'t mut Option<AddressSet>,
    ) -> Self {
        Self { here: Milestone::start(start), atlas, errands, probe, covered }
    }

    /// Returns a clock before which it is no use trying again.
    pub fn travel(&mut self, run: &mut Run<B>) -> u64 {
        let mut number = self.atlas.route_from(self.here.place);
        let plain_until = loop {
            let next = self.prepare(number, run).unwrap_or_else(|| {
                let (last, exit) = self.speed(number, run);
                self.turn_off(last, exit, run)
            });
            match next {
                Break(plain_until) => break plain_until,
                Continue(_) if run.attention || self.atlas.is_full() => break 0,
                Continue(onward) => number = onward,
            }
        };
        self.errands.give_up(run);
        plain_until
    }

    /// Deals with whatever keeps a route from simply being followed.
    fn prepare(&mut self, number: u32, run: &mut Run<B>) -> Option<Next> {
        let Some(route) = self.atlas.routes.get(number as usize) else {
            return Some(self.survey(0, run));
        };
        if route.is_empty() {
            return Some(Break(0));
        } else if run.clock + route.most_clocks > run.limit {
            let exit = route.follow_part(run);
            let end = exit.map(|exit| route.end_of_pass(exit, run));
            let progress = end.is_some_and(|end| self.arrive(end, run));
            let strayed = progress && exit.is_some_and(Exit::strayed);
            let onward = self.atlas.route_from(self.here.place);
            return Some(match () {
                _ if run.attention => Break(0),
                _ if strayed && onward != UNKNOWN => Continue(onward),
                _ => Break(run.limit),
            });
        }
        if self.probe.as_mut().is_some_and(|probe| probe.visit(number, route, run)) {
            return Some(Continue(number));
        }
        (route.patience == 0).then_some(route.generation + 1).map(|generation| self.survey(generation, run))
    }

    /// The inner loop. Returns the first pass after which there is more to do than to go on.
    #[inline(never)]
    fn speed(&mut self, mut number: u32, run: &mut Run<B>) -> (u32, Exit) {
        let probe = self.probe.as_deref();
        let next_anchor = probe.map_or(u64::MAX, |probe| probe.next_anchor);
        let look_up_at = if run.notebook.is_some() { 0 } else { next_anchor.min(run.limit) };
        let routes = &mut self.atlas.routes[..];
        loop {
            let route = &routes[number as usize];
            let exit = route.follow(run);
            let Some(junction) = route.known_junction(exit) else { return (number, exit) };
            let (clock, onward, early) =
                (run.clock + u64::from(junction.end.clocks), junction.onward, junction.early);
            let is_clear = routes
                .get(onward as usize)
                .is_some_and(|next| clock + next.most_clocks <= look_up_at && next.patience > 0);
            if !is_clear
                || junction.countdown
                || junction.end.called
                || run.attention
                || probe.is_some_and(|probe| probe.wants_to_see(onward, run))
            {
                return (number, exit);
            }
            let patience = &mut routes[number as usize].patience;
            *patience = patience.saturating_sub(early.into());
            (run.clock, number) = (clock, onward);
        }
    }

    /// Ends a pass at its junction.
    fn turn_off(&mut self, number: u32, exit: Exit, run: &mut Run<B>) -> Next {
        let route = &mut self.atlas.routes[number as usize];
        self.here = Milestone::start(route.start);
        let mut junction = *route.junction(exit, run);
        route.patience = route.patience.saturating_sub((junction.early && !junction.countdown).into());
        if junction.onward == UNKNOWN {
            junction.onward = self.atlas.route_from(junction.end.place);
            self.atlas.routes[number as usize].last_junction(exit).onward = junction.onward;
        }
        self.arrive(junction.end, run);
        if let Some(probe) = self.probe.as_mut().filter(|_| junction.countdown && !run.attention) {
            probe.skip_countdown(junction.end.clocks, run);
        }
        if junction.end.called && !run.attention {
            match self.errands.call(junction.end.place, run) {
                Call::Done(end) => {
                    self.arrive(end, run);
                    return Continue(self.atlas.route_from(end.place));
                }
                Call::MustRun => {}
                Call::Hopeless => self.atlas.routes[number as usize].last_junction(exit).end.called = false,
            }
        }
        Continue(junction.onward)
    }

    fn survey(&mut self, generation: u32, run: &mut Run<B>) -> Next {
        let (route, end) = survey(self.here.place, generation, self.atlas, self.covered, run);
        route.into_iter().for_each(|route| self.atlas.add(route));
        self.arrive(end, run);
        Continue(self.atlas.route_from(self.here.place))
    }

    /// Returns whether the pass got anywhere.
    fn arrive(&mut self, end: Milestone, run: &mut Run<B>) -> bool {
        run.clock += u64::from(end.clocks);
        debug_assert!(run.clock <= run.limit || end.clocks == 0);
        if end.clocks > 0 {
            self.here = end;
            self.errands.passed(end, run);
        }
        end.clocks > 0
    }
}
