//! Runs each part of the analysis on the results of the earlier ones.

use std::collections::BTreeMap;
use std::ops::Deref;

use anyhow::{Result, ensure};
use godmom_core::address::{Location, Symbol};
use godmom_core::program::Program;

use crate::decode::{Far, Op};
use crate::recording::Recording;
use crate::state::{State, StateFinder};
use crate::step::{Step, StepFinder};
use crate::survey::Survey;

/// The BIOS modes that only a VGA has.
const VGA_MODES: std::ops::RangeInclusive<u8> = 0x11..=0x13;

/// All that is known of a program.
pub struct Analysis<'a> {
    pub program: &'a Program,
    pub recording: &'a Recording,
    survey: Survey,
    /// The symbols that the map was given, apart from the profile's.
    pub symbols: &'a [Symbol],
    /// The name of each linear address that the profile or those symbols name. No two have the same.
    pub known: BTreeMap<u32, String>,
    /// The name of each routine, by its linear address.
    pub names: BTreeMap<u32, String>,
    pub step: Option<Step>,
    pub state: State,
}

impl Deref for Analysis<'_> {
    type Target = Survey;

    fn deref(&self) -> &Survey {
        &self.survey
    }
}

impl<'a> Analysis<'a> {
    pub fn of(program: &'a Program, recording: &'a Recording, symbols: &'a [Symbol]) -> Result<Analysis<'a>> {
        ensure!(recording.end > recording.start.clock(), "the run took no time, so there is nothing to map");
        let survey = Survey::of(recording, &mut ())?;
        let Survey { seen, routines, runtime, .. } = &survey;
        let step = StepFinder { routines, runtime, seen, seconds: recording.seconds() }.find();
        let state = step.as_ref().map_or_else(State::default, |step| {
            let own = routines.iter().filter(|(address, _)| !runtime.is_library(**address));
            let own_code = own.flat_map(|(_, routine)| &routine.ops).map(Op::address).collect();
            StateFinder { seen, step, seed: runtime.seed, own_code }.find(recording)
        });
        // A later name for an address replaces an earlier one, and so does a later address for a name.
        let in_profile = program.profile.iter().flat_map(|profile| profile.symbols.iter().rev());
        let all = Vec::from_iter(in_profile.chain(symbols.iter().map(|(name, at)| (name, at))));
        let addresses = BTreeMap::from_iter(all.iter().copied());
        let current = all.into_iter().filter(|(name, at)| addresses[name] == *at);
        let known = current.map(|(name, at)| (at.linear(seen.load_segment), name.clone())).collect();
        let names = survey.names(&known);
        Ok(Analysis { program, recording, survey, symbols, known, names, step, state })
    }

    pub fn location(&self, at: Far) -> Location {
        at.location(self.seen.load_segment)
    }

    /// The program's file name, without its path on drive C:.
    pub fn title(&self) -> &str {
        self.program.executable.name().rsplit('\\').next().unwrap_or_default()
    }

    /// The name of the adapter, as `--video` takes it.
    pub fn video(&self) -> String {
        format!("{:?}", self.recording.start.adapter()).to_lowercase()
    }

    /// A mode that the program asked for and that only a VGA has.
    pub fn vga_mode(&self) -> Option<u8> {
        self.seen.video_modes.iter().copied().find(|mode| VGA_MODES.contains(mode))
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if let Some(mode) = self.vga_mode().filter(|_| self.recording.start.adapter() != dos::Adapter::Vga) {
            warnings
                .push(format!("the program asks for video mode {mode:02X}h; map it again with --video vga"));
        }
        match &self.step {
            None => warnings
                .push("no main loop was found, so the profile has no [step]; let the game play for longer".into()),
            Some(step) if self.routines[&step.routine].entry.is_in_overlay() => warnings.push(
                "the main loop is in an overlay, so the step's points hold only while that is loaded where it last was".into(),
            ),
            Some(_) => {}
        }
        if self.step.as_ref().is_some_and(|step| !step.draws) {
            warnings.push(
                "the step's loop drew nothing, so it may be that of a prompt or a pause; get past the menus, and play for longer".into(),
            );
        }
        if self.seen.overlays.left_out > 0 {
            let count = self.seen.overlays.left_out;
            warnings.push(format!("{count} overlays are not told apart, because the others fill 320 KB"));
        }
        warnings
    }
}
