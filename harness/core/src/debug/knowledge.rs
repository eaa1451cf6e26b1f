//! What a front end can add to the debugger's knowledge of a program: more symbols, a place to keep the user's own, and
//! an analysis of the code. The analysis is a trait because it is large, and the browser edition does without it.

use std::rc::Rc;

use anyhow::Result;
use dos::Machine;

use super::symbols::SymbolTable;
use super::timeline::ExternalChange;
use super::{Debugger, Frontend};
use crate::address::{Location, Symbol};

/// Keeps the names that the user gives, for the next time that the program is opened.
pub trait NameStore {
    fn load(&self) -> Result<Vec<Symbol>>;

    /// Gives `at` this name in place of any other that it has in the store. With `None`, forgets the name.
    fn store(&self, name: &str, at: Option<Location>) -> Result<()>;
}

/// A command that needs the program's routines.
#[derive(Clone, Copy)]
pub enum CodeQuery {
    Functions,
    CrossReferences,
    Coverage,
}

pub trait CodeAnalyser {
    /// The lines that answer a command. Its `arguments` are in lower case.
    fn answer(
        &mut self,
        query: CodeQuery,
        arguments: &str,
        debugger: &mut Debugger,
        ui: &mut dyn Frontend,
    ) -> Result<Vec<String>>;
}

/// The run up to the current moment.
pub struct Past<'a> {
    pub start: &'a Machine,
    pub changes: &'a [(u64, ExternalChange)],
    /// It differs between any two pasts of one debugger that differ.
    pub version: (u64, u64),
}

impl Debugger {
    pub fn past(&self) -> Past<'_> {
        let (now, changes) = (self.timeline.clock(), &self.timeline.history.changes);
        let changes = &changes[..changes.partition_point(|(clock, _)| *clock <= now)];
        Past { start: self.timeline.first_machine(), changes, version: (now, self.edits) }
    }

    /// Adds symbols, which are shown in place of earlier ones for the same address. A name that is taken is left out.
    pub fn add_symbols(&mut self, symbols: impl IntoIterator<Item = Symbol>) {
        self.change_symbols(|table| {
            for (name, at) in symbols {
                if !table.by_name.contains_key(&name) {
                    table.insert(&name, at);
                }
            }
        });
    }

    /// Adds the names in `store`, and keeps new ones there.
    pub fn keep_names_in(&mut self, store: Box<dyn NameStore>) -> Result<()> {
        store.load()?.iter().for_each(|(name, at)| self.give_name(name, *at));
        self.name_store = Some(store);
        Ok(())
    }

    pub(super) fn give_name(&mut self, name: &str, at: Location) {
        self.change_symbols(|table| {
            let label = table.label(at.linear(table.load_segment));
            if let Some(earlier) =
                label.filter(|label| table.given.iter().any(|given| given == label)).map(str::to_owned)
            {
                table.remove(&earlier);
            }
            table.insert(name, at);
            table.given.push(name.to_owned());
        });
    }

    pub(super) fn change_symbols(&mut self, change: impl FnOnce(&mut SymbolTable)) {
        change(&mut Rc::make_mut(&mut self.info).symbols);
        self.logs.info = self.info.clone();
    }
}
