//! All the routes, and the addresses that they keep clear of.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::route::{Place, Route, UNKNOWN};
use crate::{AddressSet, Bus};

/// Some 15 MB.
const MOST_OPS: usize = 1 << 18;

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
}

impl<B: Bus> Atlas<B> {
    pub fn new() -> Self {
        let (routes, by_start, ops, breakpoints, stops, patched, restless) = Default::default();
        Self { routes, by_start, ops, breakpoints, stops, patched, restless }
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
    pub fn avoids(&self, mut bytes: Range<u32>) -> bool {
        self.stops.contains(bytes.start) || bytes.any(|address| self.restless.contains(address))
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
        (self.patched, self.restless) = Default::default();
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
