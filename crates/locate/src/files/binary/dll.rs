//! Reads Windows DLLs. The name in the export table serves as the soname.

use std::io;

use super::reader::{Reader, SharedLibrary, number};

const HEADERS_SIZE: u64 = 152;
const EXPORTS_SIZE: u64 = 40;
const IMPORT_SIZE: u64 = 20;
const SECTION_SIZE: u64 = 40;
const PE32_PLUS: u64 = 0x20B;

/// A field's offset and size.
type Field = (usize, usize);

const HEADERS_OFFSET: Field = (60, 4);
const MACHINE: Field = (4, 2);
const SECTION_COUNT: Field = (6, 2);
const OPTIONAL_HEADER_SIZE: Field = (20, 2);
const OPTIONAL_HEADER_KIND: Field = (24, 2);
/// The field in a 32-bit file, and in a 64-bit file.
const EXPORTS_ADDRESS: [Field; 2] = [(120, 4), (136, 4)];
const EXPORTS_NAME: Field = (12, 4);
const EXPORTS_SYMBOL_COUNT: Field = (24, 4);
const EXPORTS_SYMBOLS: Field = (32, 4);
const IMPORTS_ADDRESS: [Field; 2] = [(128, 4), (144, 4)];
const IMPORT_SYMBOLS: Field = (0, 4);
const IMPORT_NAME: Field = (12, 4);
const SECTION_ADDRESS: Field = (12, 4);
const SECTION_FILE_SIZE: Field = (16, 4);
const SECTION_OFFSET: Field = (20, 4);

pub fn shared_library(reader: &Reader) -> io::Result<Option<SharedLibrary>> {
    if !reader.start.starts_with(b"MZ") {
        return Ok(None);
    }
    let image = Image::read(reader)?;
    let soname = image.name_at(get(&image.exports()?, EXPORTS_NAME))?;
    Ok(Some(SharedLibrary { processor: get(&image.headers, MACHINE) as u16, soname }))
}

pub fn exports(reader: &Reader) -> io::Result<Vec<String>> {
    let image = Image::read(reader)?;
    let table = image.exports()?;
    let addresses =
        image.bytes_at(get(&table, EXPORTS_SYMBOLS), 4 * get(&table, EXPORTS_SYMBOL_COUNT))?;
    addresses.chunks(4).filter_map(|it| image.name_at(get(it, (0, 4))).transpose()).collect()
}

/// Returns the names of the DLLs that this DLL is linked to.
pub fn needed(reader: &Reader) -> io::Result<Vec<String>> {
    let image = Image::read(reader)?;
    image
        .imports()?
        .iter()
        .filter_map(|it| image.name_at(get(it, IMPORT_NAME)).transpose())
        .collect()
}

/// Returns the symbols that this DLL imports by name.
pub fn imports(reader: &Reader) -> io::Result<Vec<String>> {
    let (image, mut symbols) = (Image::read(reader)?, Vec::new());
    let size = if image.is_64_bit() { 8 } else { 4 };
    for import in image.imports()? {
        for row in image.rows_at(get(&import, IMPORT_SYMBOLS), size as u64)? {
            // A name follows a two-byte hint. An import by ordinal points outside every section.
            symbols.extend(image.name_at(get(&row, (0, size)).saturating_add(2))?);
        }
    }
    Ok(symbols)
}

fn get(bytes: &[u8], field: Field) -> u64 {
    number(bytes, field, false)
}

/// Reads a DLL by relative virtual address, the address that data has once the DLL is loaded.
struct Image<'a> {
    reader: &'a Reader,
    headers: Vec<u8>,
    sections: Vec<u8>,
}

impl Image<'_> {
    fn read(reader: &Reader) -> io::Result<Image<'_>> {
        let start = get(&reader.start, HEADERS_OFFSET);
        let headers = reader.read(start, HEADERS_SIZE)?;
        let sections = reader.read(
            start + OPTIONAL_HEADER_KIND.0 as u64 + get(&headers, OPTIONAL_HEADER_SIZE),
            SECTION_SIZE * get(&headers, SECTION_COUNT),
        )?;
        Ok(Image { reader, headers, sections })
    }

    fn offset_of(&self, address: u64) -> Option<u64> {
        self.sections.chunks(SECTION_SIZE as usize).find_map(|row| {
            let within = address.checked_sub(get(row, SECTION_ADDRESS))?;
            (within < get(row, SECTION_FILE_SIZE)).then_some(get(row, SECTION_OFFSET) + within)
        })
    }

    /// Returns `size` bytes at `address`, or no bytes if no section contains the address.
    fn bytes_at(&self, address: u64, size: u64) -> io::Result<Vec<u8>> {
        self.offset_of(address).map_or(Ok(Vec::new()), |offset| self.reader.read(offset, size))
    }

    fn name_at(&self, address: u64) -> io::Result<Option<String>> {
        self.offset_of(address).map_or(Ok(None), |offset| self.reader.read_name(offset))
    }

    /// Returns the rows of a table that ends with an all-zero row.
    fn rows_at(&self, mut address: u64, size: u64) -> io::Result<Vec<Vec<u8>>> {
        let mut rows = Vec::new();
        loop {
            let row = self.bytes_at(address, size)?;
            if row.iter().all(|byte| *byte == 0) {
                return Ok(rows);
            }
            rows.push(row);
            address += size;
        }
    }

    fn is_64_bit(&self) -> bool {
        get(&self.headers, OPTIONAL_HEADER_KIND) == PE32_PLUS
    }

    fn exports(&self) -> io::Result<Vec<u8>> {
        let address = get(&self.headers, EXPORTS_ADDRESS[usize::from(self.is_64_bit())]);
        self.bytes_at(address, EXPORTS_SIZE)
    }

    /// Returns the import table, which has a row for each DLL that this DLL is linked to.
    fn imports(&self) -> io::Result<Vec<Vec<u8>>> {
        let address = get(&self.headers, IMPORTS_ADDRESS[usize::from(self.is_64_bit())]);
        self.rows_at(address, IMPORT_SIZE)
    }
}
