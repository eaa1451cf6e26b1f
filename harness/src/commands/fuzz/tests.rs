//! Campaigns on the demo against rewrites that break, and with scouts of our own.

use std::time::Duration;

use godmom_core::built_in::BuiltIn;
use godmom_core::fuzz::{Heartbeat, Move, Opening, PlayTree, Scout, ScoutTask, Segment, Survey};
use godmom_core::lockstep::DiffSetup;
use godmom_core::program::Program;
use godmom_core::rewrite::{Rewrite, Start, Turn};
use serde_json::Value;

use super::*;

/// The demo's twin, which calls a function before each turn.
struct Faulty(Box<dyn Rewrite>, fn(&Turn));

impl Rewrite for Faulty {
    fn advance(&mut self, turn: &Turn) -> Result<&str> {
        self.1(turn);
        self.0.advance(turn)
    }

    fn state(&self) -> Value {
        self.0.state()
    }

    fn fork(&self) -> Option<Box<dyn Rewrite>> {
        Some(Box::new(Faulty(self.0.fork()?, self.1)))
    }
}

/// The first finding of a short campaign, shrunk. A call may take `timeout`.
fn find(fault: fn(&Turn), scout: Option<Arc<dyn Scout>>, timeout: Duration) -> Finding {
    let program = Program::parse("demo", demo::FILE_NAME, demo::program(), &[&demo::Demo]).unwrap();
    let factory: Factory =
        Arc::new(move |start: &Start| Ok(Box::new(Faulty(demo::Demo.start(&[], start)?, fault))));
    let setup =
        DiffSetup { config: program.config(), program, args: Vec::new(), full_pauses: false, factory };
    let options = CampaignOptions { seed: 1, steps: 600, scout, ..Default::default() };
    let campaign = Arc::new(Campaign::new(&setup, options).unwrap());
    let (mut pool, rounds) =
        (Pool::new(NonZeroUsize::new(2), timeout), campaign.rounds("1/1".parse().unwrap()));
    let totals = run_rounds(&mut pool, &campaign, &rounds, false, &ProgressBar::hidden());
    shrink(&mut pool, &campaign, totals.unwrap().findings.remove(0)).unwrap()
}

fn has_key(turn: &Turn, name: &str) -> bool {
    turn.keys.contains(&name.parse::<crate::Key>().unwrap().down())
}

fn rewrites_point(finding: &Finding) -> &Value {
    &finding.lockstep.difference().unwrap().fields[0].rewrite
}

#[test]
fn a_panic_is_a_difference_and_is_shrunk() {
    let finding = find(|turn| assert!(!has_key(turn, "Left"), "not to the left"), None, Duration::MAX);
    assert_eq!(rewrites_point(&finding), "(panic: not to the left)");
    assert_eq!(finding.lockstep.steps(), 1);
}

#[test]
fn a_rewrite_that_never_returns_is_a_difference() {
    let sleep = |turn: &Turn| {
        while has_key(turn, "Left") {
            std::thread::park();
        }
    };
    let finding = find(sleep, None, Duration::from_millis(300));
    assert!(finding.is_endless && rewrites_point(&finding) == "(no answer)");
}

/// Proposes a key that the profile does not list, in the second of two plays that begin alike.
struct KnowsTab;

impl Scout for KnowsTab {
    fn explore(&self, _: &ScoutTask, _: &Heartbeat) -> Survey {
        let segment = |parent, name: &str, feature| Segment {
            parent,
            moves: vec![Move::Press(name.parse().unwrap()), Move::Step, Move::Step],
            situations: vec![(feature, 1)],
            overhead: 0,
        };
        let segments = vec![segment(None, "Up", 1), segment(Some(0), "1", 2), segment(Some(0), "Tab", 3)];
        let opening = Arc::new(Opening { variant: None, level: 3, seed: 77, level_file: None });
        Survey { trees: vec![PlayTree { opening, segments }], failure: None }
    }
}

#[test]
fn a_scouts_plays_are_compared() {
    let finding = find(|turn| assert!(!has_key(turn, "Tab")), Some(Arc::new(KnowsTab)), Duration::MAX);
    assert_eq!((finding.opening.level, finding.opening.seed), (3, 77));
}
