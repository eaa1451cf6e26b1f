//! The numbered things that levels, the grid and the sprite table are made of.

/// An object's number, which is also the number of its picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct Object(pub u8);

impl Object {
    /// The fairy as levels hold her. She has all the pictures from 0 to 18.
    pub const FAIRY: Self = Self(1);
    /// A crab as levels hold it.
    pub const CRAB: Self = Self(19);
    pub const BRICK: Self = Self(22);
    pub const DOOR: Self = Self(23);
    pub const IRON_WALL: Self = Self(24);
    pub const KEY: Self = Self(25);
    pub const WARP_KEY: Self = Self(26);
    pub const LADDER: Self = Self(27);
    pub const IRON_LADDER: Self = Self(28);
    pub const PENNY: Self = Self(29);
    pub const EMPTY: Self = Self(30);
    pub const LIFE_COIN: Self = Self(33);
    /// The burst around an implosion or a warp, one cell larger than a tile on every side.
    pub const FLASH: Self = Self(34);

    /// How many objects have a picture.
    pub const COUNT: usize = 41;

    /// The first picture of each kind of crab. Two for walking are followed by one for falling.
    pub(crate) const CRAB_KINDS: [Self; 3] = [Self::CRAB, Self(35), Self(38)];

    pub fn is_wall(self) -> bool {
        matches!(self, Self::BRICK | Self::IRON_WALL)
    }

    pub fn is_ladder(self) -> bool {
        matches!(self, Self::LADDER | Self::IRON_LADDER)
    }

    /// Whether it can be stood on.
    pub fn is_floor(self) -> bool {
        self.is_wall() || self.is_ladder()
    }

    /// Iron is immune to the wand.
    pub fn is_iron(self) -> bool {
        matches!(self, Self::IRON_WALL | Self::IRON_LADDER)
    }

    pub fn is_collectable(self) -> bool {
        matches!(self, Self::KEY | Self::WARP_KEY | Self::PENNY | Self::LIFE_COIN)
    }

    pub fn is_crab(self) -> bool {
        self.crab_kind().is_some()
    }

    /// The first picture of the crab that this is a picture of.
    pub(crate) fn crab_kind(self) -> Option<Self> {
        Self::CRAB_KINDS.into_iter().find(|first| (first.0..first.0 + 3).contains(&self.0))
    }

    /// The first picture of a level's `nth` crab. Both count from 0.
    pub(crate) fn crab_of_level(level: u8, nth: usize) -> Self {
        Self::CRAB_KINDS[(usize::from(level) + nth) % Self::CRAB_KINDS.len()]
    }
}
