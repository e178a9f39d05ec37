//! Reads data from an object file. Nothing is run, so any little-endian target works.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget};

pub struct ObjectFile(Vec<u8>);

impl ObjectFile {
    pub fn read(file: &Path) -> Result<ObjectFile> {
        fs::read(file).map(ObjectFile).with_context(|| format!("cannot read {file:?}"))
    }

    /// Returns the bytes from each global variable to the end of its section. They are empty if the
    /// section is zero-initialised.
    pub fn variables(&self) -> Result<HashMap<&str, &[u8]>> {
        let file = object::File::parse(&*self.0)?;
        let mut variables: HashMap<&str, &[u8]> = HashMap::new();
        for symbol in file.symbols().filter(ObjectSymbol::is_global) {
            let Some(index) = symbol.section_index() else { continue };
            let section = file.section_by_index(index)?;
            let start = (symbol.address() - section.address()) as usize;
            let bytes: &[u8] = section.data()?.get(start..).unwrap_or_default();
            variables.insert(symbol.name()?.trim_start_matches('_'), bytes);
        }
        Ok(variables)
    }

    /// Returns a section of debugging information, with its relocations applied.
    pub fn debug_section(&self, name: &str) -> Result<Vec<u8>> {
        let file = object::File::parse(&*self.0)?;
        let Some(section) = file.section_by_name(name) else { return Ok(Vec::new()) };
        let mut bytes: Vec<u8> = section.data()?.to_vec();
        for (offset, relocation) in section.relocations() {
            if let RelocationTarget::Symbol(symbol) = relocation.target() {
                if !relocation.has_implicit_addend() && relocation.size() == 32 {
                    let base: u64 = file.symbol_by_index(symbol)?.address();
                    let value = base.wrapping_add_signed(relocation.addend()) as u32;
                    bytes[offset as usize..][..4].copy_from_slice(&value.to_le_bytes());
                }
            }
        }
        Ok(bytes)
    }
}

/// Decodes the first `size` bytes as a little-endian integer. Missing bytes count as zero.
pub fn number(bytes: &[u8], size: u64, is_signed: bool) -> i128 {
    let unsigned: i128 =
        bytes.iter().take(size as usize).rev().fold(0, |high, byte| high << 8 | i128::from(*byte));
    let unused_bits: u64 = 128 - size * 8;
    if is_signed { unsigned << unused_bits >> unused_bits } else { unsigned }
}
