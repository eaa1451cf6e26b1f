//! Country data: the United States, and code page 437.

use super::error::{DosError, DosResult};
use super::{ds_dx, layout};
use crate::address::FarPtr;
use crate::code_page::upper_case;
use crate::service::CallContext;

const COUNTRY: u16 = 1;
const CODE_PAGE: u16 = 437;
const CURRENT: u16 = 0xFFFF;

/// Writes the tables, each after its length.
pub(super) fn install(call: &mut CallContext) {
    for (at, first) in [(layout::UPPER_CASE_TABLE, 0x80), (layout::COLLATING_TABLE, 0)] {
        let table: Vec<u8> = (first..=u8::MAX).map(upper_case).collect();
        call.write16(at, table.len() as u16);
        call.write_bytes(at.plus(2), &table);
    }
}

fn formats() -> Vec<u8> {
    [
        &b"\0\0"[..],    // Month, day, year.
        b"$\0\0\0\0",    // Currency.
        b",\0.\0-\0:\0", // Separators of thousands, decimals, dates and times.
        &[0, 2, 0],      // Currency first, two decimals, 12-hour clock.
        &layout::CASE_MAP_ROUTINE.to_bytes(),
        b",\0", // Separator of lists.
    ]
    .concat()
}

/// Function 38h: get or set the country.
pub(super) fn country(call: &mut CallContext) -> DosResult {
    let wanted = if call.regs.al() == 0xFF { call.regs.bx } else { call.regs.al().into() };
    if wanted > COUNTRY {
        return Err(DosError::FileNotFound.into());
    }
    if call.regs.dx != CURRENT {
        call.write_bytes(ds_dx(call), &formats());
        (call.regs.ax, call.regs.bx) = (COUNTRY, COUNTRY);
    }
    Ok(())
}

/// Function 63h: get the table of lead bytes. The table is empty: no character takes two bytes.
pub(super) fn lead_byte_table(call: &mut CallContext) {
    if call.regs.al() != 0 {
        return call.regs.set_al(0xFF);
    }
    (call.regs.ds, call.regs.si) = layout::LEAD_BYTE_TABLE.parts();
}

/// Function 65h: get extended country data.
pub(super) fn extended_country(call: &mut CallContext) -> DosResult {
    const GENERAL_SIZE: u16 = 38;
    let regs = call.regs;
    let body = match regs.al() {
        _ if regs.cx < 5 => return Err(DosError::InvalidFunction.into()),
        1 => [[GENERAL_SIZE, COUNTRY, CODE_PAGE].map(u16::to_le_bytes).concat(), formats(), vec![0; 10]]
            .concat(),
        2 | 4 => layout::UPPER_CASE_TABLE.to_bytes().into(),
        6 => layout::COLLATING_TABLE.to_bytes().into(),
        _ => return Err(DosError::InvalidFunction.into()),
    };
    if ![CURRENT, CODE_PAGE].contains(&regs.bx) || ![CURRENT, COUNTRY].contains(&regs.dx) {
        return Err(DosError::FileNotFound.into());
    }
    let answer: Vec<u8> = [regs.al()].into_iter().chain(body).take(regs.cx.into()).collect();
    call.write_bytes(FarPtr::new(regs.es, regs.di), &answer);
    call.regs.cx = answer.len() as u16;
    Ok(())
}

/// Function 66h: get or set the code page.
pub(super) fn code_page(call: &mut CallContext) -> DosResult {
    match call.regs.al() {
        1 => (call.regs.bx, call.regs.dx) = (CODE_PAGE, CODE_PAGE),
        2 if call.regs.bx == CODE_PAGE => {}
        2 => return Err(DosError::FileNotFound.into()),
        _ => return Err(DosError::InvalidFunction.into()),
    }
    Ok(())
}
