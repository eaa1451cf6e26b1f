//! The calling context tree, which has a node for each chain of calls, and the shadow stack that moves through it.

use std::collections::BTreeMap;

use dos::Registers;

use super::effects::Effects;
use crate::decode::{Far, word_at};

/// The parent of the program's entry point and of every hardware interrupt.
pub const ROOT: usize = 0;
/// Past this many nodes, new chains of calls start from the root.
const MAX_NODES: usize = 200_000;
/// The same, for a chain of this many calls.
const MAX_DEPTH: usize = 100;
/// A program that never returns from its calls must not make the shadow stack grow for ever.
const MAX_FRAMES: usize = 4096;
/// A routine that returns at most this far past its call has skipped arguments that follow the call.
const MAX_INLINE_DATA: u32 = 256;
/// The bytes of a far return address.
const FAR_SIZE: u16 = 4;

#[derive(Default)]
pub struct Node {
    /// Always less than the node's own index.
    pub parent: usize,
    pub children: Vec<usize>,
    /// The linear address of the instruction that made the call.
    pub site: Option<u32>,
    pub entry: Far,
    /// The hardware interrupt within which this runs.
    pub vector: Option<u8>,
    pub calls: f64,
    /// Whether `calls` includes an estimate.
    pub is_estimate: bool,
    pub own_clocks: f64,
    /// With those of the descendants, once [`CallTree::total`] has run. So is `effects`.
    pub clocks: f64,
    pub effects: Effects,
    depth: usize,
    /// The frame of the latest call.
    frame: Frame,
}

/// A call that has not returned.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub node: usize,
    /// Where on the stack the return address is.
    pub slot: Far,
    pub return_to: Far,
    /// The program's last instruction before the call.
    pub caller: Option<u32>,
}

impl Frame {
    fn is_popped(&self, registers: &Registers) -> bool {
        self.slot.segment == registers.ss && self.slot.offset < registers.sp
    }

    fn is_on_stack(&self, memory: &[u8], registers: &Registers) -> bool {
        !self.is_popped(registers) && word_at(memory, self.slot.linear()) == self.return_to.offset
    }

    fn is_past_inline_data(&self, at: Far) -> bool {
        (1..=MAX_INLINE_DATA).contains(&at.linear().wrapping_sub(self.return_to.linear()))
    }

    /// Whether the routine, which has just been left, sent its caller on at another address than that after the call.
    /// It may have skipped arguments there, or chosen an address from a table there, as for BASIC's ON GOTO. A frame
    /// that went with others is not believed for the second, since it may be left over from a stretch that ran free.
    pub fn goes_on_elsewhere(&self, registers: &Registers) -> bool {
        let here = Far::of_code(registers);
        let went_alone = registers.sp.wrapping_sub(self.slot.offset) <= FAR_SIZE;
        self.is_past_inline_data(here) || went_alone && here != self.return_to
    }
}

/// How a routine was entered.
#[derive(Clone, Copy)]
pub enum Cause {
    Call,
    Hardware(u8),
}

pub struct CallTree {
    pub nodes: Vec<Node>,
    pub stack: Vec<Frame>,
    /// The node for each parent, call site and entry.
    children: BTreeMap<(usize, Option<u32>, u32), usize>,
}

impl CallTree {
    pub fn new(entry: Far) -> CallTree {
        let mut tree =
            CallTree { nodes: vec![Node::default()], stack: Vec::new(), children: BTreeMap::new() };
        let node = tree.count_call(ROOT, None, entry, None);
        tree.stack.push(Frame { node, ..Frame::default() });
        tree
    }

    pub fn current(&self) -> usize {
        self.stack.last().map_or(ROOT, |frame| frame.node)
    }

    /// A call has just arrived at CS:IP, with its return address on top of the stack.
    pub fn push(&mut self, cause: Cause, caller: Option<u32>, return_to: Far, registers: &Registers) {
        let slot = Far { segment: registers.ss, offset: registers.sp };
        self.pop_while(|frame| frame.is_popped(registers) || frame.slot == slot);
        if self.stack.len() >= MAX_FRAMES {
            self.stack.truncate(1);
        }
        let (parent, entry) = (self.current(), Far::of_code(registers));
        let node = match cause {
            Cause::Call => self.count_call(parent, caller, entry, self.nodes[parent].vector),
            Cause::Hardware(vector) => self.count_call(ROOT, None, entry, Some(vector)),
        };
        let frame = Frame { node, slot, return_to, caller };
        self.nodes[node].frame = frame;
        self.stack.push(frame);
    }

    /// A far jump enters a routine that will return in place of the present one.
    pub fn tail_call(&mut self, site: Option<u32>, entry: Far) {
        let parent = self.current();
        let node = self.count_call(parent, site, entry, self.nodes[parent].vector);
        if let Some(frame) = self.stack.last_mut() {
            frame.node = node;
            self.nodes[node].frame = *frame;
        }
    }

    /// Pops the frames that a return or an indirect jump has left, and gives the outermost.
    pub fn pop(&mut self, registers: &Registers) -> Option<Frame> {
        let is_return = self.stack.len() > 1
            && self.stack.last().is_some_and(|frame| frame.return_to == Far::of_code(registers));
        let returned = if is_return { self.stack.pop() } else { None };
        self.pop_while(|frame| frame.is_popped(registers)).or(returned)
    }

    /// If the RETF at CS:IP is about to call a subroutine on behalf of the present routine's caller, the address at which
    /// that caller will go on. Microsoft's BASIC compilers do GOSUB so: a far routine reads the subroutine's address from
    /// behind its call, puts a near return address in place of its own, and returns into the subroutine.
    pub fn gosub_return(&self, memory: &[u8], registers: &Registers) -> Option<Far> {
        let frame = self.stack.last()?;
        let above = |bytes: u16| Far { segment: registers.ss, offset: registers.sp.wrapping_add(bytes) };
        let [segment, offset] = [2, FAR_SIZE].map(|bytes| word_at(memory, above(bytes).linear()));
        Some(Far { segment, offset }).filter(|at| frame.slot == above(2) && frame.is_past_inline_data(*at))
    }

    /// The first frame is the entry point's, and stays.
    fn pop_while(&mut self, is_dead: impl Fn(&Frame) -> bool) -> Option<Frame> {
        let mut outermost = None;
        while self.stack.len() > 1 && self.stack.last().is_some_and(&is_dead) {
            outermost = self.stack.pop();
        }
        outermost
    }

    /// Makes the shadow stack agree with the real one after a stretch that was not observed. `routine` is the entry of
    /// the routine that CS:IP is thought to be in.
    pub fn resynchronise(&mut self, memory: &[u8], registers: &Registers, routine: Option<Far>) {
        let is_live = |frame: &Frame| frame.is_on_stack(memory, registers);
        let live = 1 + self.stack.iter().skip(1).take_while(|frame| is_live(frame)).count();
        self.stack.truncate(live);
        // Return addresses of finished calls linger in unused locals, so a frame that looks live may not be. The chain
        // to believe is one that ends in the right routine.
        for depth in (1..=live).rev() {
            let mut chains = vec![vec![self.stack[depth - 1].node]];
            while let Some(chain) = chains.pop() {
                let node = &self.nodes[chain[chain.len() - 1]];
                if Some(node.entry) == routine {
                    self.stack.truncate(depth);
                    self.stack.extend(chain[1..].iter().map(|node| self.nodes[*node].frame));
                    return;
                }
                let children = node.children.iter().filter(|child| is_live(&self.nodes[**child].frame));
                chains.extend(children.map(|child| [&chain[..], &[*child]].concat()));
            }
        }
        // Failing that, it is better to lose the call of a leaf than to give it the calls of others.
        if live > 1 && self.nodes[self.current()].children.is_empty() {
            self.stack.pop();
        }
    }

    fn count_call(&mut self, parent: usize, site: Option<u32>, entry: Far, vector: Option<u8>) -> usize {
        let is_full = self.nodes.len() >= MAX_NODES || self.nodes[parent].depth >= MAX_DEPTH;
        let key = (parent, site, entry.linear());
        let node = match self.children.get(&key) {
            Some(node) => *node,
            None if is_full && parent != ROOT => return self.count_call(ROOT, None, entry, vector),
            None => {
                // Recursion goes back to the node that it came from.
                let is_same = |node: &usize| self.nodes[*node].entry == entry;
                let earlier = self.ancestors(parent).find(is_same);
                let node = earlier.unwrap_or_else(|| {
                    let (node, depth) = (self.nodes.len(), self.nodes[parent].depth + 1);
                    self.nodes.push(Node { parent, site, entry, vector, depth, ..Node::default() });
                    self.nodes[parent].children.push(node);
                    node
                });
                self.children.insert(key, node);
                node
            }
        };
        self.nodes[node].calls += 1.0;
        node
    }

    /// A node and those above it, without the root.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| Some(self.nodes[*node].parent))
            .take_while(|node| *node != ROOT)
    }

    /// The nodes in `tops` and all below them.
    pub fn descendants(&self, mut tops: Vec<usize>) -> impl Iterator<Item = &Node> {
        std::iter::from_fn(move || {
            let node = &self.nodes[tops.pop()?];
            tops.extend(&node.children);
            Some(node)
        })
    }

    /// Adds each node's clocks and effects to those above it.
    pub fn total(&mut self) {
        for index in (1..self.nodes.len()).rev() {
            let node = &mut self.nodes[index];
            node.clocks += node.own_clocks;
            let (parent, clocks, effects) = (node.parent, node.clocks, node.effects);
            self.nodes[parent].clocks += clocks;
            self.nodes[parent].effects |= effects;
        }
    }
}
