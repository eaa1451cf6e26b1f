//! The debugger's `functions`, `xref` and `coverage`. They survey the run up to the debugger's current moment.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use godmom_core::address::Location;
use godmom_core::debug::{CodeAnalyser, CodeQuery, Debugger, Frontend, MemoryRegion, Scope};

use crate::code::Routine;
use crate::decode::{Far, Op};
use crate::recording::Recording;
use crate::survey::Survey;

#[derive(Default)]
pub struct Analyser {
    /// The last survey, with the version of the past that it is of.
    last: Option<((u64, u64), Survey)>,
}

impl Analyser {
    fn survey(&mut self, debugger: &Debugger, ui: &mut dyn Frontend) -> Result<&Survey> {
        let past = debugger.past();
        let survey = match self.last.take() {
            Some((version, survey)) if version == past.version => survey,
            _ => {
                let (start, changes, end) =
                    (past.start.clone(), past.changes.to_vec(), debugger.machine().clock());
                Survey::of(&Recording::of_changes(start, changes, end), ui)?
            }
        };
        Ok(&self.last.insert((past.version, survey)).1)
    }
}

impl CodeAnalyser for Analyser {
    fn answer(
        &mut self,
        query: CodeQuery,
        arguments: &str,
        debugger: &mut Debugger,
        ui: &mut dyn Frontend,
    ) -> Result<Vec<String>> {
        let survey = self.survey(debugger, ui)?;
        let scope = debugger.scope();
        let known =
            scope.symbols.by_address.iter().map(|(address, (name, _))| (*address, name.clone())).collect();
        let names = survey.names(&known);
        // An overlay's segment is the map's own, so no command could use its names.
        let in_memory = survey.routines.iter().filter(|(_, routine)| !routine.entry.is_in_overlay());
        let new = in_memory.filter(|(address, _)| !known.contains_key(address)).map(|(address, routine)| {
            let Far { segment, offset } = routine.entry;
            (
                names[address].clone(),
                Location { segment: segment.wrapping_sub(survey.seen.load_segment), offset },
            )
        });
        debugger.add_symbols(new);

        let answers = Answers { survey, names, scope: debugger.scope() };
        let lines = match query {
            CodeQuery::Functions => answers.functions(arguments),
            CodeQuery::CrossReferences => {
                answers.cross_references(&MemoryRegion::parse(arguments, &answers.scope)?)
            }
            CodeQuery::Coverage if arguments.is_empty() => answers.coverage(),
            CodeQuery::Coverage => answers.gaps(answers.routine_at(arguments)?),
        };
        Ok(if lines.is_empty() { vec!["There are none.".to_owned()] } else { lines })
    }
}

struct Answers<'a> {
    survey: &'a Survey,
    names: BTreeMap<u32, String>,
    scope: Scope<'a>,
}

impl Answers<'_> {
    fn address(&self, at: Far) -> Location {
        at.location(self.survey.seen.load_segment)
    }

    fn has_run(&self, op: &Op) -> bool {
        self.survey.seen.covered.contains(&op.address())
    }

    fn title(&self, routine: &Routine) -> String {
        format!("{} {}", self.address(routine.entry), self.names[&routine.entry.linear()])
    }

    fn routine_at(&self, place: &str) -> Result<&Routine> {
        let (address, routines) = (self.scope.locate(place)?.linear(), &self.survey.routines);
        let holds = |routine: &&Routine| routine.ops.iter().any(|op| op.address() == address);
        let found = routines.get(&address).or_else(|| routines.values().find(holds));
        found.with_context(|| format!("`{place}` is not an instruction of any routine found so far"))
    }

    fn functions(&self, text: &str) -> Vec<String> {
        let calls = self.survey.calls();
        let wanted = self.survey.routines.iter().filter(|(address, _)| self.names[address].contains(text));
        let lines = wanted.map(|(address, routine)| {
            let bytes: u32 = routine.extent().map(|(_, bytes)| bytes).sum();
            let remark = if self.survey.runtime.is_library(*address) { "  library" } else { "" };
            format!("{:36} {bytes:5} bytes {:9} calls{remark}", self.title(routine), calls[address])
        });
        lines.collect()
    }

    fn cross_references(&self, region: &MemoryRegion) -> Vec<String> {
        // By instruction, because routines may share a tail.
        let mut lines = BTreeMap::new();
        for (entry, routine) in &self.survey.routines {
            let calls = routine.calls.iter().filter(|(_, callee)| region.contains(*callee));
            let mut kinds: BTreeMap<u32, &str> = calls.map(|(site, _)| (*site, "call")).collect();
            for access in &self.survey.references[entry].globals {
                if (access.at.linear()..).take(access.bytes as usize).any(|address| region.contains(address))
                {
                    kinds.insert(access.site, if access.writes { "write" } else { "read" });
                }
            }
            for op in &routine.ops {
                let jumps = op.jump_target().is_some_and(|target| region.contains(target.linear()));
                let Some(kind) = jumps.then_some("jump").or(kinds.get(&op.address()).copied()) else {
                    continue;
                };
                let distance = op.address().checked_sub(*entry).filter(|distance| *distance > 0);
                let name =
                    self.names[entry].clone() + &distance.map(|it| format!("+{it:X}")).unwrap_or_default();
                let remark = if self.has_run(op) { "" } else { ", has not run" };
                lines.insert(op.address(), format!("{} {name}: {kind}{remark}", self.address(op.at)));
            }
        }
        lines.into_values().collect()
    }

    fn coverage(&self) -> Vec<String> {
        let own =
            self.survey.routines.iter().filter(|(address, _)| !self.survey.runtime.is_library(**address));
        let (mut lines, mut all) = (Vec::new(), BTreeMap::new());
        for (_, routine) in own {
            lines.push(self.share(&self.title(routine), &routine.ops));
            all.extend(routine.ops.iter().map(|op| (op.address(), *op)));
        }
        lines.push(self.share("All but the library", &Vec::from_iter(all.into_values())));
        lines
    }

    fn share(&self, title: &str, ops: &[Op]) -> String {
        let run = ops.iter().filter(|op| self.has_run(op)).count();
        format!("{title:36} {:3}%  {run} of {} instructions", 100 * run / ops.len().max(1), ops.len())
    }

    fn gaps(&self, routine: &Routine) -> Vec<String> {
        let stretches =
            routine.ops.chunk_by(|op, next| self.has_run(op) == self.has_run(next) && op.next() == next.at);
        let gaps = stretches.filter(|ops| !self.has_run(&ops[0]));
        let gaps = gaps.map(|ops| {
            format!("Not run: {}..{}", self.address(ops[0].at), self.address(ops[ops.len() - 1].at))
        });
        [self.share(&self.title(routine), &routine.ops)].into_iter().chain(gaps).collect()
    }
}
