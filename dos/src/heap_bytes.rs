//! A byte array of fixed size that lives on the heap, for memories that are too large for the stack.

use std::ops::{Deref, DerefMut};

use serde_bytes::ByteBuf;

use crate::saved::{Damaged, Stored};

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct HeapBytes<const SIZE: usize>(Box<[u8; SIZE]>);

impl<const SIZE: usize> Default for HeapBytes<SIZE> {
    fn default() -> Self {
        Self(vec![0; SIZE].try_into().expect("the vector has SIZE bytes"))
    }
}

impl<const SIZE: usize> Deref for HeapBytes<SIZE> {
    type Target = [u8; SIZE];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<const SIZE: usize> DerefMut for HeapBytes<SIZE> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<const SIZE: usize> Stored<ByteBuf> for HeapBytes<SIZE> {
    fn to_saved(&self) -> ByteBuf {
        ByteBuf::from(&self[..])
    }

    fn from_saved(saved: ByteBuf) -> Result<Self, Damaged> {
        saved.into_vec().try_into().map(Self).map_err(|_| Damaged("the size of a memory"))
    }
}
