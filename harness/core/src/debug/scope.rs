//! Resolves the names of the profile's fields against the machine at one moment.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};
use dos::{Machine, Registers, linear};
use serde_json::Value;

use super::address::AddressExpr;
use super::symbols::{FIRST_FIXED_SEGMENT, Far, SymbolTable};
use super::timeline::{History, StepBoundary, StepRecord};
use crate::address::{Address, displaced};
use crate::profile::Profile;
use crate::profile::layout::{Type, View};
use crate::profile::path::{self, Part};
use crate::real;

const FAR_POINTER_BYTES: i64 = 4;
/// Addresses within this many bytes above SP are shown in the stack segment.
const DEEPEST_LOCAL: u16 = 0x400;

/// How far above the outermost frame pointer its return address and arguments may reach.
const ARGUMENT_BYTES: u16 = 0x20;

/// Ranges of linear addresses, sorted and with gaps between them.
pub type Extent = Vec<RangeInclusive<u32>>;

/// What the debugger knows about the program, as opposed to one moment of its run.
#[derive(Clone)]
pub struct DebugInfo {
    pub profile: std::sync::Arc<Profile>,
    pub symbols: SymbolTable,
    /// For a run that begins in mid-game: its last step boundary, with the registers of the next one.
    pub initial_step: Option<StepRecord>,
}

impl DebugInfo {
    pub fn scope<'a>(&'a self, machine: &'a Machine, history: &History) -> Scope<'a> {
        let record = history.boundary_at(machine.clock()).or(self.initial_step.as_ref());
        let frame = match self.profile.has_steps() {
            true => record.or(history.boundaries.first()).map(|record| record.registers),
            false => Some(machine.registers()),
        };
        Scope {
            machine,
            profile: &self.profile,
            symbols: &self.symbols,
            boundary: record.map(|record| record.boundary),
            frame,
        }
    }
}

/// The machine at one moment, with all that is needed to resolve names in it.
pub struct Scope<'a> {
    pub machine: &'a Machine,
    pub profile: &'a Profile,
    pub symbols: &'a SymbolTable,
    /// The last step boundary that was passed.
    pub boundary: Option<StepBoundary>,
    /// The registers at that boundary. Fields on the stack are relative to these, so they can be named inside any
    /// routine.
    pub(super) frame: Option<Registers>,
}

impl Scope<'_> {
    pub fn require_steps(&self) -> Result<()> {
        ensure!(self.profile.has_steps(), "this program has no profile that says where its steps are");
        Ok(())
    }

    /// The address that a lower-case PLACE stands for now.
    pub fn locate(&self, place: &str) -> Result<Far> {
        AddressExpr::parse(place, self)?.far(self)
    }

    /// Splits a linear address into segment and offset, choosing the segment that it most likely belongs to.
    pub fn far(&self, address: u32) -> Far {
        let segment = self.machine.registers().ss;
        let in_stack = u16::try_from(address.wrapping_sub(linear(segment, 0))).ok();
        let sp = self.frame.map_or(0, |frame| frame.sp).min(self.machine.registers().sp);
        let is_local = |offset: &u16| offset.checked_sub(sp).is_some_and(|depth| depth < DEEPEST_LOCAL);
        if let Some(offset) = in_stack.filter(is_local) {
            return Far { segment, offset };
        }
        let (at, ds) = (self.symbols.far(address), self.machine.registers().ds);
        let is_later_segment = (at.segment.saturating_add(1)..FIRST_FIXED_SEGMENT).contains(&ds)
            && ds > self.symbols.load_segment;
        let in_data = u16::try_from(address.wrapping_sub(linear(ds, 0))).ok().filter(|_| is_later_segment);
        in_data.map_or(at, |offset| Far { segment: ds, offset })
    }

    /// Formats a linear address in the form that commands accept.
    pub fn address(&self, address: u32) -> String {
        self.symbols.address(self.far(address))
    }

    /// An address in a live stack frame, relative to the present BP, such as `ss:bp-4E`.
    pub fn on_stack(&self, address: u32) -> Option<String> {
        let Registers { ss, sp, bp, .. } = self.machine.registers();
        let offset = u16::try_from(address.wrapping_sub(linear(ss, 0))).ok()?;
        // Each frame pointer points at the caller's. Below SP, BP is no frame pointer.
        let callers =
            |bp: &u16| Some(Far { segment: ss, offset: *bp }.word(self.machine)).filter(|it| it > bp);
        let outermost = std::iter::successors(Some(bp).filter(|bp| *bp >= sp), callers).last()?;
        let (sign, distance) = (if offset < bp { '-' } else { '+' }, offset.abs_diff(bp));
        (sp..=outermost.saturating_add(ARGUMENT_BYTES))
            .contains(&offset)
            .then(|| format!("ss:bp{sign}{distance:X}"))
    }

    pub fn has_field(&self, path: &str) -> bool {
        let first = path::parts(path).next();
        self.profile.state.iter().any(|field| first == Some(Part::Name(&field.name)))
    }

    /// The type of the field at `path`. It is known even while the field has no address.
    pub fn field_type(&self, path: &str) -> Result<&Type> {
        Ok(self.walk(path)?.0)
    }

    /// The type and the linear address of the field at `path`.
    pub fn field(&self, path: &str) -> Result<(&Type, u32)> {
        let (kind, at) = self.walk(path)?;
        Ok((kind, at.map_err(|reason| anyhow::anyhow!("`{path}` {reason}"))?))
    }

    pub fn value(&self, path: &str) -> Result<Value> {
        let (kind, at) = self.field(path)?;
        Ok(self.view().read(kind, at))
    }

    /// The Turbo Pascal Real at a linear address.
    pub fn real(&self, address: u32) -> f64 {
        real::decode(std::array::from_fn(|offset| self.machine.peek(address + offset as u32)))
    }

    /// All the bytes that the value of a field depends on.
    pub fn extent(&self, path: &str) -> Result<Extent> {
        let (kind, at) = self.field(path)?;
        let mut bytes = Vec::new();
        self.leaves(kind, at, &mut String::new(), &mut |_, at, size| {
            bytes.extend((0..size).map(|offset| displaced(at, offset)));
        });
        bytes.sort_unstable();
        bytes.dedup();
        Ok(bytes.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..=run[run.len() - 1]).collect())
    }

    /// A name for each address: the field that holds it, or else a nearby symbol unless it is on the stack.
    pub fn name_bytes(&self, addresses: &[u32]) -> Vec<Option<String>> {
        let mut names = vec![None; addresses.len()];
        for field in &self.profile.state {
            let Ok((kind, at)) = self.field(&field.name) else { continue };
            self.leaves(kind, at, &mut field.name.clone(), &mut |path, at, size| {
                for (name, address) in names.iter_mut().zip(addresses) {
                    if name.is_none() && i64::from(address.wrapping_sub(at)) < size {
                        *name = Some(path.to_owned());
                    }
                }
            });
        }
        let symbol = |at: u32| self.symbols.data(at, self.machine).filter(|_| self.on_stack(at).is_none());
        names.into_iter().zip(addresses).map(|(name, at)| name.or_else(|| symbol(*at))).collect()
    }

    fn view(&self) -> View<'_> {
        static NO_FRAME: std::sync::LazyLock<Registers> = std::sync::LazyLock::new(Registers::default);
        View {
            skipped_too: true,
            ..self.profile.view(self.machine, self.frame.as_ref().unwrap_or(&NO_FRAME))
        }
    }

    /// The field's type, and its address or the reason why it has none now. Unlike
    /// [`crate::profile::layout::find`], which needs no machine, this also follows linked lists.
    fn walk(&self, path: &str) -> Result<(&Type, Result<u32, &'static str>)> {
        let missing = || format!("there is no field `{path}`");
        ensure!(is_well_formed(path), missing());
        let mut parts = path::parts(path);
        let first = parts.next();
        let top = self.profile.state.iter().find(|field| first == Some(Part::Name(&field.name)));
        let (top, view) = (top.with_context(missing)?, self.view());
        let mut kind = &top.kind;
        let mut at = match (top.at, self.frame) {
            (Address::Relative { .. }, None) => {
                Err("is on the stack, and has no place before the first step")
            }
            _ => Ok(top.at.linear(view.load_segment, view.registers)),
        };
        for part in parts {
            (kind, at) = match (kind, part) {
                (Type::Record(members), Part::Name(name)) => {
                    let member = members.iter().find(|member| member.name == name).with_context(missing)?;
                    (&member.kind, at.map(|at| displaced(at, member.at)))
                }
                (Type::Array { element, length, stride }, Part::Index(index)) if index < *length => {
                    (&**element, at.map(|at| displaced(at, index as i64 * stride)))
                }
                (Type::List { node, next }, Part::Index(index)) => {
                    let nth = |at| view.nodes(at, *next).nth(index).ok_or("is past the end of its list");
                    (&**node, at.and_then(nth))
                }
                _ => bail!(missing()),
            };
        }
        Ok((kind, at))
    }

    /// Visits the path, address and size of each number and pointer in a value.
    fn leaves(&self, kind: &Type, at: u32, path: &mut String, visit: &mut dyn FnMut(&str, u32, i64)) {
        let parts: Vec<(String, &Type, u32)> = match kind {
            Type::Record(members) => {
                members.iter().map(|it| (format!(".{}", it.name), &it.kind, displaced(at, it.at))).collect()
            }
            Type::Array { element, length, stride } => (0..*length as i64)
                .map(|i| (format!("[{i}]"), &**element, displaced(at, i * stride)))
                .collect(),
            Type::List { node, next } => {
                let nodes: Vec<u32> = self.view().nodes(at, *next).collect();
                for link in nodes.iter().map(|node| displaced(*node, *next)).chain([at]) {
                    visit(path, link, FAR_POINTER_BYTES);
                }
                nodes.into_iter().enumerate().map(|(i, at)| (format!("[{i}]"), &**node, at)).collect()
            }
            _ => return visit(path, at, kind.size()),
        };
        let length = path.len();
        for (part, kind, at) in parts {
            path.push_str(&part);
            self.leaves(kind, at, path, visit);
            path.truncate(length);
        }
    }
}

/// Whether `path` is in canonical form, with no stray dot or bracket.
fn is_well_formed(path: &str) -> bool {
    let spelt = path::parts(path).map(|part| match part {
        Part::Name(name) => format!(".{name}"),
        Part::Index(index) => format!("[{index}]"),
    });
    spelt.collect::<String>().strip_prefix('.') == Some(path)
}
