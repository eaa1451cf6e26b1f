//! Finds the handler for a form and a lane, which turns their values into the handlers' `const` parameters.

use super::handlers::{general, narrow};
use super::lane::{self, DEVICE, Lane, TAKEN, USUAL};
use super::op::Handler;
use crate::Bus;
use crate::decode::{Form, has_modrm, is_group};

pub(super) fn handler<B: Bus>(form: Form, lane: Lane) -> Handler<B> {
    macro_rules! by_opcode {
        ($($row:literal)*) => {
            match form.opcode >> 4 {
                $($row => by_opcode!(@row $row: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15),)*
                _ => unreachable!("a nibble has 16 values"),
            }
        };
        (@row $row:literal: $($column:literal)*) => {
            [$(for_opcode::<B, { 16 * $row + $column }>),*][usize::from(form.opcode & 15)](form, lane)
        };
    }
    by_opcode!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
}

/// The `const` conditions keep the compiler from making handlers for forms that do not exist.
fn for_opcode<B: Bus, const OPCODE: u8>(form: Form, lane: Lane) -> Handler<B> {
    macro_rules! by_extension {
        ($($extension:literal)*) => {
            [$(for_extension::<B, OPCODE, $extension>),*][usize::from(form.extension)](form, lane)
        };
    }
    if const { is_group(OPCODE) } {
        by_extension!(0 1 2 3 4 5 6 7)
    } else {
        for_extension::<B, OPCODE, 0>(form, lane)
    }
}

fn for_extension<B: Bus, const OPCODE: u8, const EXTENSION: u8>(form: Form, lane: Lane) -> Handler<B> {
    if const { has_modrm(OPCODE) } && form.memory {
        for_lane::<B, OPCODE, EXTENSION, true>(lane)
    } else {
        for_lane::<B, OPCODE, EXTENSION, false>(lane)
    }
}

fn for_lane<B: Bus, const OPCODE: u8, const EXTENSION: u8, const MEMORY: bool>(lane: Lane) -> Handler<B> {
    macro_rules! among {
        ($($lane:ident)*) => {$(
            if const { lane::exists($lane, Form { opcode: OPCODE, extension: EXTENSION, memory: MEMORY }) } && lane == $lane {
                return narrow::<B, OPCODE, EXTENSION, MEMORY, $lane, false>;
            }
        )*};
    }
    among!(USUAL DEVICE TAKEN);
    general::<B, OPCODE, EXTENSION, MEMORY, false>
}
