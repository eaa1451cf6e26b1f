//! Large byte arrays that live on the heap and are stored as plain bytes.

use std::ops::{Deref, DerefMut};

use serde_bytes::ByteBuf;

use crate::saved::{Damaged, Stored};

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Block<const SIZE: usize>(Box<[u8; SIZE]>);

impl<const SIZE: usize> Default for Block<SIZE> {
    fn default() -> Self {
        Self(vec![0; SIZE].try_into().expect("the vector has SIZE bytes"))
    }
}

impl<const SIZE: usize> Deref for Block<SIZE> {
    type Target = [u8; SIZE];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<const SIZE: usize> DerefMut for Block<SIZE> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<const SIZE: usize> Stored<ByteBuf> for Block<SIZE> {
    fn to_saved(&self) -> ByteBuf {
        ByteBuf::from(&self[..])
    }

    fn from_saved(saved: ByteBuf) -> Result<Self, Damaged> {
        saved.into_vec().try_into().map(Self).map_err(|_| Damaged("the size of a memory"))
    }
}
