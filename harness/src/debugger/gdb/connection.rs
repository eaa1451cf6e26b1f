//! The connection to GDB.

use std::io::{self, BufWriter, Write};
use std::net::TcpStream;

use gdbstub::conn::{Connection, ConnectionExt};

/// A buffered TCP stream. gdbstub writes a byte at a time, which would otherwise send a packet for each.
pub(super) struct GdbConnection(pub BufWriter<TcpStream>);

impl Connection for GdbConnection {
    type Error = io::Error;

    fn write(&mut self, byte: u8) -> io::Result<()> {
        self.0.write_all(&[byte])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl ConnectionExt for GdbConnection {
    fn read(&mut self) -> io::Result<u8> {
        self.0.flush()?;
        ConnectionExt::read(self.0.get_mut())
    }

    fn peek(&mut self) -> io::Result<Option<u8>> {
        self.0.flush()?;
        let byte = ConnectionExt::peek(self.0.get_mut());
        self.0.get_mut().set_nonblocking(false)?;
        byte
    }
}
