//! The functions that a file offers to the linker.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::locate::elf::{Elf, Field};

const SHT_DYNSYM: u64 = 11;
const SYMBOL_NAME: Field = [(0, 4), (0, 4)];
const SYMBOL_SECTION: Field = [(14, 2), (6, 2)];

/// Whether a Windows `.lib` holds code, rather than the imports of a DLL.
pub fn holds_code(file: &Path) -> bool {
    functions(file).is_ok_and(|names| !names.iter().any(|name| name.starts_with("__imp_")))
}

/// The symbols of a shared ELF library, or those in the index of an archive or import library.
pub fn functions(file: &Path) -> Result<Vec<String>, String> {
    match Elf::open(file) {
        Ok(Some(elf)) => Ok(dynamic_symbols(&elf)),
        _ => index(file).map_err(|error| format!("{file:?} is not a readable archive: {error}")),
    }
}

fn dynamic_symbols(elf: &Elf) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    let Some(table) = elf.section(SHT_DYNSYM) else { return names };
    for row in table.rows.chunks(table.row_size) {
        let is_defined: bool = elf.get(row, SYMBOL_SECTION) != 0;
        if let (true, Some(name)) = (is_defined, table.string(elf.get(row, SYMBOL_NAME))) {
            names.push(name.into());
        }
    }
    names
}

fn index(archive: &Path) -> io::Result<Vec<String>> {
    let no_index = || io::Error::other("it has no symbol index; reinstall it");
    let (mut file, mut header) = (File::open(archive)?, [0; 68]);
    file.read_exact(&mut header)?;
    // The magic, then the first member's header, with its size in decimal.
    let size: Option<u64> = String::from_utf8_lossy(&header[56..66]).trim().parse().ok();
    let size: u64 = size.filter(|_| header.starts_with(b"!<arch>\n/ ")).ok_or_else(no_index)?;
    let mut index: Vec<u8> = Vec::new();
    file.take(size).read_to_end(&mut index)?;
    // A count, an offset for each symbol, and their names.
    let count = u32::from_be_bytes(*index.first_chunk().ok_or_else(no_index)?) as usize;
    let text = String::from_utf8_lossy(index.get(4 + 4 * count..).ok_or_else(no_index)?);
    let mut names: Vec<String> = Vec::new();
    for name in text.split_terminator('\0') {
        // An archive also lists hundreds of thousands of its own C++ symbols.
        if !name.starts_with("_Z") {
            names.push(name.into());
        }
    }
    Ok(names)
}
