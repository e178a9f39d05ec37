//! Static archives and import libraries.

use std::io;

use super::reader::{Reader, number};

/// The size of the magic number plus the header of the first member, which is the symbol index.
const HEADER_SIZE: u64 = 68;

pub fn index(reader: &Reader) -> io::Result<Vec<String>> {
    let no_index = || io::Error::other("it is not an archive with a symbol index");
    let header = reader.read(0, HEADER_SIZE)?;
    let size: Option<u64> = String::from_utf8_lossy(&header[56..66]).trim().parse().ok();
    let size = size.filter(|_| header.starts_with(b"!<arch>\n/ ")).ok_or_else(no_index)?;
    // The index holds a count, an offset for each symbol, and then the symbols' names.
    let index = reader.read(HEADER_SIZE, size)?;
    let start = 4 + 4 * number(&index, (0, 4), true);
    let names = String::from_utf8_lossy(index.get(start as usize..).ok_or_else(no_index)?);
    // Skip the archive's internal C++ symbols, of which there are hundreds of thousands.
    let in_c = names.split_terminator('\0').filter(|name| !name.starts_with("_Z"));
    Ok(in_c.map(String::from).collect())
}
