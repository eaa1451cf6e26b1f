//! DOS's own tables, as programs walk and patch them.

use super::*;

impl Dos {
    fn follow(&self, (segment, offset): (u16, u16), field: u16) -> (u16, u16) {
        (self.word_at(segment, offset + field + 2), self.word_at(segment, offset + field))
    }

    fn list_of_lists(&mut self) -> (u16, u16) {
        self.call(0x5200, 0, 0, 0).unwrap();
        (self.regs.es, self.regs.bx)
    }
}

#[test]
fn the_handles_of_con_share_one_file() {
    let mut dos = Dos::with(false, base(&[]));
    assert_eq!(dos.peek(0x18, 6), [1, 1, 1, 0, 2, 0xFF]);
    dos.call(0x4401, 0, 0, 0xE3).unwrap();
    assert_eq!(dos.call(0x4400, 1, 0, 0), Ok(0x80F3));
}

#[test]
fn the_file_table_shows_an_open_file() {
    let mut dos = Dos::with(false, base(&[]));
    let handle = dos.create("NOTE.TXT");
    dos.write(handle, b"seven b").unwrap();
    let copy = dos.call(0x4500, handle, 0, 0).unwrap();
    dos.seek(copy, 0, 2);
    let list = dos.list_of_lists();
    let (segment, table) = dos.follow(list, 4);
    let entry = table + 6 + 0x35 * u16::from(dos.peek(0x18 + handle, 1)[0]);
    assert_eq!([0, 0x11, 0x15, 0x31].map(|field| dos.word_at(segment, entry + field)), [2, 7, 2, dos.psp]);
    assert_eq!(dos.peek_at(segment, entry + 0x20, 11), b"NOTE    TXT");
    [handle, copy].into_iter().for_each(|handle| dos.close(handle));
    assert_eq!(dos.word_at(segment, entry), 0);
}

#[test]
fn the_list_of_lists_leads_to_the_drivers_and_the_current_directory() {
    let mut dos = Dos::new(&[("SUB/A", b"")]);
    dos.with_path(0x3B00, 0, "sub").unwrap();
    let list = dos.list_of_lists();
    let next = |&driver: &(u16, u16)| Some(dos.follow(driver, 0)).filter(|next| next.1 != 0xFFFF);
    let drivers: Vec<_> = std::iter::successors(Some((list.0, list.1 + 0x22)), next).take(20).collect();
    let name = |(segment, offset): (u16, u16)| dos.peek_at(segment, offset + 10, 6);
    assert_eq!(
        (drivers.len(), name(drivers[0]), name(drivers[12])),
        (13, b"NUL   ".into(), b"COM4  ".into())
    );
    assert_eq!([8, 12].map(|field| name(dos.follow(list, field))), [b"CLOCK$", b"CON   "]);
    let (segment, directories) = dos.follow(list, 0x16);
    assert_eq!(dos.peek_at(segment, directories + 2 * 0x51, 7), b"C:\\SUB\0");
}

#[test]
fn putting_back_the_swappable_data_restores_the_psp_the_dta_and_the_error() {
    let mut dos = Dos::new(&[]);
    assert_eq!(dos.error(0x3D00, "NONE"), Some(2));
    dos.call(0x5D06, 0, 0, 0).unwrap();
    let Registers { ds, si, dx, .. } = dos.regs;
    let area = dos.peek_at(ds, si, dx.into());
    dos.call(0x3400, 0, 0, 0).unwrap();
    assert_eq!((dos.regs.es, dos.regs.bx), (ds, si + 1));

    assert_eq!(dos.call(0x3E00, 99, 0, 0), Err(6));
    dos.call(0x5000, 0x1234, 0, 0).unwrap();
    dos.call(0x1A00, 0, 0, BUFFER).unwrap();
    (Dos::linear(ds, si)..).zip(area).for_each(|(at, byte)| dos.machine.poke(at, byte));
    let results = [0x5100, 0x2F00, 0x5900].map(|function| (dos.call(function, 0, 0, 0), dos.regs.bx));
    assert_eq!(results, [(Ok(0x5100), dos.psp), (Ok(0x2F00), DTA), (Ok(2), 0x0803)]);
}
