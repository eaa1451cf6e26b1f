//! All the routes, and the addresses that they keep clear of.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::route::{Place, Route, UNKNOWN};
use crate::{AddressSet, Bus};

/// Some 15 MB.
const MOST_OPS: usize = 1 << 18;
/// Code that was copied over a few times, as overlays are, must not stay slow for good. This many plain steps
/// take far longer than making the routes again.
const MOST_DETOURS: u32 = if cfg!(test) { 500 } else { 1 << 20 };

pub(super) struct Atlas<B> {
    /// A route keeps its number when it is surveyed again.
    pub routes: Vec<Route<B>>,
    by_start: FxHashMap<Place, u32>,
    ops: usize,
    /// Those of the last run, and every address that has been one.
    breakpoints: AddressSet,
    stops: AddressSet,
    /// The bytes of code that the program has changed, and those that it has changed again.
    patched: AddressSet,
    restless: AddressSet,
    detours: u32,
}

impl<B: Bus> Atlas<B> {
    pub fn new() -> Self {
        let (routes, by_start, ops, breakpoints, stops, patched, restless, detours) = Default::default();
        Self { routes, by_start, ops, breakpoints, stops, patched, restless, detours }
    }

    pub fn route_from(&self, place: Place) -> u32 {
        self.by_start.get(&place).copied().unwrap_or(UNKNOWN)
    }

    /// Adds a route, in place of any with the same start.
    pub fn add(&mut self, route: Route<B>) {
        self.ops += route.ops.len();
        let number = *self.by_start.entry(route.start).or_insert(self.routes.len() as u32);
        match self.routes.get_mut(number as usize) {
            Some(old) => self.ops -= std::mem::replace(old, route).ops.len(),
            None => self.routes.push(route),
        }
    }

    /// Whether routes keep clear of the instruction in `bytes`: it is a breakpoint, or keeps changing.
    pub fn avoids(&self, bytes: Range<u32>) -> bool {
        self.stops.contains(bytes.start) || self.keeps_changing(bytes)
    }

    pub fn keeps_changing(&self, mut bytes: Range<u32>) -> bool {
        bytes.any(|address| self.restless.contains(address))
    }

    /// Keeps these addresses off routes from now on. Returns those that are new.
    pub fn stop_before(&mut self, breakpoints: &AddressSet) -> Vec<u32> {
        if self.breakpoints == *breakpoints {
            return Vec::new();
        }
        self.breakpoints.clone_from(breakpoints);
        let new: Vec<u32> = breakpoints.iter().filter(|&address| !self.stops.contains(address)).collect();
        new.iter().for_each(|&address| self.stops.insert(address));
        new
    }

    pub fn note_patch(&mut self, address: u32) {
        if self.patched.contains(address) { &mut self.restless } else { &mut self.patched }.insert(address);
    }

    pub fn forget_patches(&mut self) {
        (self.patched, self.restless, self.detours) = Default::default();
    }

    /// Counts a return from the plain path. Returns whether restless code is due for another chance.
    pub fn may_have_settled(&mut self) -> bool {
        self.detours += u32::from(!self.restless.is_empty());
        self.detours >= MOST_DETOURS
    }

    pub fn is_full(&self) -> bool {
        self.ops >= MOST_OPS
    }

    pub fn forget_routes(&mut self) {
        self.routes.clear();
        self.by_start.clear();
        self.ops = 0;
    }
}
