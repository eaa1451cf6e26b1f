//! The fairy's poses. They are more than looks: the pose decides where she faces and whether the wand is up.

use crate::Object;

/// Pictures in one cycle of walking.
const STRIDE: u8 = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Side {
    Left,
    #[default]
    Right,
}

impl Side {
    pub(crate) fn dx(self) -> i32 {
        match self {
            Self::Left => -1,
            Self::Right => 1,
        }
    }

    pub(super) fn of(dx: i32) -> Option<Self> {
        [Self::Left, Self::Right].into_iter().find(|side| side.dx() == dx)
    }

    fn opposite(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }
}

/// Falling and climbing each alternate between two pictures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Pose {
    /// With the place in her stride, from 0 to 5. A foot comes down at 0 and 3.
    Walking(Side, u8),
    Falling(bool),
    Landing,
    Wand(Side),
    Climbing(bool),
}

impl Default for Pose {
    fn default() -> Self {
        Self::standing(Side::Right)
    }
}

impl Pose {
    pub(crate) const DYING: Self = Self::Falling(false);

    pub(super) fn standing(side: Side) -> Self {
        Self::Walking(side, 1)
    }

    pub fn picture(self) -> Object {
        Object(match self {
            Self::Walking(Side::Right, phase) => phase,
            Self::Walking(Side::Left, phase) => STRIDE + phase,
            Self::Falling(second) => 12 + u8::from(second),
            Self::Landing => 14,
            Self::Wand(Side::Right) => 15,
            Self::Wand(Side::Left) => 16,
            Self::Climbing(second) => 17 + u8::from(second),
        })
    }

    pub(super) fn of_picture(Object(number): Object) -> Option<Self> {
        Some(match number {
            0..6 => Self::Walking(Side::Right, number),
            6..12 => Self::Walking(Side::Left, number - STRIDE),
            12 | 13 => Self::Falling(number == 13),
            14 => Self::Landing,
            15 => Self::Wand(Side::Right),
            16 => Self::Wand(Side::Left),
            17 | 18 => Self::Climbing(number == 18),
            _ => return None,
        })
    }

    pub(crate) fn facing(self) -> Option<Side> {
        match self {
            Self::Walking(side, _) | Self::Wand(side) => Some(side),
            _ => None,
        }
    }

    pub(super) fn turned(self) -> Self {
        match self {
            Self::Walking(side, phase) => Self::Walking(side.opposite(), phase),
            Self::Wand(side) => Self::Wand(side.opposite()),
            _ => self,
        }
    }

    pub(super) fn makes_footstep(self) -> bool {
        matches!(self, Self::Walking(_, 0 | 3) | Self::Climbing(_))
    }

    /// The next pose of a fairy who moves `dx` cells sideways.
    pub(super) fn next(self, dx: i32) -> Self {
        let Some(side) = Side::of(dx) else {
            return match self {
                Self::Walking(side, phase @ (0 | 3)) => Self::Walking(side, phase + 1),
                Self::Falling(second) => Self::Falling(!second),
                Self::Climbing(second) => Self::Climbing(!second),
                _ => self,
            };
        };
        let left = side == Side::Left;
        let phase = match self {
            Self::Walking(facing, phase) if facing == side => (phase + 1) % STRIDE,
            Self::Walking(..) => 1,
            // She sets off on the leg that is forward in the picture.
            Self::Falling(second) => 3 * u8::from(second != left),
            Self::Climbing(second) => 3 * u8::from(second == left),
            Self::Landing => 2 + 3 * u8::from(left),
            Self::Wand(_) => u8::from(!left),
        };
        Self::Walking(side, phase)
    }
}
