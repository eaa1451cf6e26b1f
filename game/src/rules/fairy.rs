//! The fairy's turn: walking, climbing, falling and standing still.

use super::body::is_supported;
use super::grid::{GROUND, TILE};
use super::{Body, Cell, Event, Host, Pose, Side, Spell, World};
use crate::{Effect, Object};

/// What the fairy does in a step. A spell takes several steps, so raising or firing the wand also sets this to the
/// spell's next stage, which she performs in the next step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Action {
    Move,
    Fall,
    Turn,
    RaiseWand(Spell),
    Fire(Spell),
    Finish(Spell),
    #[default]
    Idle,
    Warp,
    Quit,
    Menu,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Fairy {
    pub body: Body,
    pub pose: Pose,
    pub action: Action,
    pub previous_action: Action,
    /// The side to which she last headed. Being nudged off a ledge counts too. It is kept from level to level.
    pub last_side: Side,
    /// Her last `dy` that was not 0. No rule reads it.
    pub last_dy: i32,
    pub pennies: u8,
    pub lives: u8,
    pub keys: u8,
    pub warp_keys: u8,
    pub dead: bool,
    /// She died in an implosion.
    pub imploded: bool,
    /// She has gone through the door.
    pub level_done: bool,
    /// Changes with every move, and picks the sound of her next footstep.
    pub second_foot: bool,
}

impl Fairy {
    /// Changes her pose without moving her.
    pub(crate) fn set_pose(&mut self, pose: Pose, host: &mut impl Host) {
        self.go(self.body.at, pose, host);
    }

    fn go(&mut self, to: Cell, pose: Pose, host: &mut impl Host) {
        host.emit(Event::Change { from: self.body.at, old: self.pose.picture(), to, new: pose.picture() });
        (self.body.at, self.pose) = (to, pose);
    }

    /// The side that she is heading to, or else the one that she last headed to.
    pub(crate) fn heading_side(&self) -> Side {
        Side::of(self.body.dx).unwrap_or(self.last_side)
    }

    /// Quirk, *the wand follows her last move*: unless she is walking right, the wand goes up on the side that she
    /// last moved to, whichever way her picture faces.
    fn raise_wand(&mut self, spell: Spell, host: &mut impl Host) {
        let side =
            if matches!(self.pose, Pose::Walking(Side::Right, _)) { Side::Right } else { self.last_side };
        self.body.dx = side.dx();
        self.set_pose(Pose::Wand(side), host);
        self.action = Action::Fire(spell);
    }
}

impl World {
    pub(super) fn fairy_turn(&mut self, host: &mut impl Host) {
        let fairy = &mut self.fairy;
        fairy.previous_action = fairy.action;
        fairy.last_side = fairy.heading_side();
        if fairy.body.dy != 0 {
            fairy.last_dy = fairy.body.dy;
        }
        if !matches!(fairy.action, Action::Fire(_) | Action::Finish(_)) {
            self.read_input(host);
        }

        let fairy = &mut self.fairy;
        let hovers = matches!(fairy.action, Action::Finish(_) | Action::Warp | Action::Quit | Action::Menu);
        if !hovers && !is_supported(&self.grid, fairy.body.at) {
            fairy.action = Action::Fall;
            fairy.body.head_down(&self.grid);
        }

        let was_falling = fairy.previous_action == Action::Fall;
        match fairy.action {
            Action::Fall => self.move_fairy(host),
            Action::Warp => {}
            _ if was_falling => {
                host.emit(Event::Effect(Effect::Landing));
                fairy.set_pose(Pose::Landing, host);
            }
            Action::Move if fairy.body.has_grip(&self.grid) => self.move_fairy(host),
            Action::Turn => fairy.set_pose(fairy.pose.turned(), host),
            Action::RaiseWand(spell) => fairy.raise_wand(spell, host),
            Action::Fire(spell) => self.fire(spell, host),
            Action::Finish(spell) => self.finish_spell(spell, host),
            Action::Idle => self.rest(host),
            Action::Move | Action::Quit | Action::Menu => {}
        }
    }

    fn move_fairy(&mut self, host: &mut impl Host) {
        let (fairy, grid) = (&mut self.fairy, &self.grid);
        let Body { at, dx, dy, .. } = fairy.body;
        let to = fairy.body.ahead();
        // Quirk, *statues*: something turned into a crab is harmless, and stops her like a wall.
        fairy.body.blocked = !to.fits() || grid.any(to, |object| object.is_wall() || object.is_crab());
        if fairy.body.blocked {
            return;
        }
        if fairy.action == Action::Fall {
            if fairy.previous_action == Action::Fall {
                fairy.go(to, fairy.pose.next(dx), host);
            } else {
                fairy.go(to, Pose::Falling(false), host);
                host.emit(Event::Effect(Effect::Falling));
            }
            return;
        }

        let on_floor =
            at.y == GROUND || to.y == GROUND || (1..=2).any(|x| grid.at(to + (x, TILE)).is_floor());
        let hanging = !on_floor && grid.any(at, Object::is_ladder);
        let pose = match fairy.pose {
            Pose::Climbing(second) if hanging => Pose::Climbing(!second),
            Pose::Climbing(_) => fairy.pose.next(dx),
            _ if dy != 0 || hanging => Pose::Climbing(dx == 1),
            _ => fairy.pose.next(dx),
        };
        fairy.go(to, pose, host);
        let sound = if fairy.second_foot { Effect::SecondFootstep } else { Effect::FirstFootstep };
        host.emit(Event::Footstep(pose.makes_footstep().then_some(sound)));
        fairy.second_foot ^= true;
    }

    /// She finishes her stride, or lets go of a ladder that she no longer needs.
    fn rest(&mut self, host: &mut impl Host) {
        let (fairy, grid) = (&mut self.fairy, &self.grid);
        let at = fairy.body.at;
        if let Pose::Climbing(_) = fairy.pose {
            let wall_cells_beneath = (0..TILE).filter(|&x| grid.at(at + (x, TILE)).is_wall()).count();
            if at.y == GROUND || !grid.any(at, Object::is_ladder) || wall_cells_beneath >= 2 {
                fairy.set_pose(Pose::standing(fairy.last_side), host);
            }
        } else if fairy.pose.next(0) != fairy.pose {
            fairy.set_pose(fairy.pose.next(0), host);
        }
    }
}
