//! Reads ELF files, 32-bit or 64-bit, in either byte order.

use std::io;

use super::reader::{Reader, SharedLibrary, c_string, number};

const MAGIC: &[u8] = b"\x7FELF";
const HEADER_SIZE: u64 = 64;
const PT_LOAD: u64 = 1;
const SHT_PROGBITS: u64 = 1;
const SHT_DYNAMIC: u64 = 6;
const SHT_DYNSYM: u64 = 11;
const SHF_EXECINSTR: u64 = 4;
const STB_WEAK: u64 = 2;
const DT_NEEDED: u64 = 1;
const DT_SONAME: u64 = 14;
const DT_RPATH: u64 = 15;
const DT_RUNPATH: u64 = 29;

/// A field's offset and size: in a 32-bit file, and in a 64-bit one.
type Field = [(usize, usize); 2];

const MACHINE: Field = [(18, 2), (18, 2)];
/// A table's offset, the size of its rows, and their number.
const SEGMENTS: [Field; 3] = [[(28, 4), (32, 8)], [(42, 2), (54, 2)], [(44, 2), (56, 2)]];
const SECTIONS: [Field; 3] = [[(32, 4), (40, 8)], [(46, 2), (58, 2)], [(48, 2), (60, 2)]];
const SEGMENT_TYPE: Field = [(0, 4), (0, 4)];
const SEGMENT_OFFSET: Field = [(4, 4), (8, 8)];
const SEGMENT_SIZE: Field = [(16, 4), (32, 8)];
const SECTION_TYPE: Field = [(4, 4), (4, 4)];
const SECTION_FLAGS: Field = [(8, 4), (8, 8)];
const SECTION_OFFSET: Field = [(16, 4), (24, 8)];
const SECTION_SIZE: Field = [(20, 4), (32, 8)];
const SECTION_LINK: Field = [(24, 4), (40, 4)];
const SECTION_ROW_SIZE: Field = [(36, 4), (56, 8)];
const DYNAMIC_TAG: Field = [(0, 4), (0, 8)];
const DYNAMIC_VALUE: Field = [(4, 4), (8, 8)];
const SYMBOL_NAME: Field = [(0, 4), (0, 4)];
const SYMBOL_KIND: Field = [(12, 1), (4, 1)];
const SYMBOL_SECTION: Field = [(14, 2), (6, 2)];

/// Whether the file is ELF. A file that ends within the magic number counts as truncated ELF.
pub fn is_elf(reader: &Reader) -> io::Result<bool> {
    Ok(MAGIC.starts_with(&reader.read_up_to(0, MAGIC.len() as u64)?))
}

pub fn shared_library(reader: &Reader) -> io::Result<SharedLibrary> {
    if !is_elf(reader)? {
        return Err(io::Error::other("it is not a shared library"));
    }
    let elf = Elf { reader, header: reader.read(0, HEADER_SIZE)? };
    for row in elf.table(SEGMENTS)?.rows().filter(|row| elf.get(row, SEGMENT_TYPE) == PT_LOAD) {
        reader.ensure_within(elf.get(row, SEGMENT_OFFSET), elf.get(row, SEGMENT_SIZE))?;
    }
    let (dynamic, [strings, _]) = elf.section(SHT_DYNAMIC)?;
    let soname = match dynamic.rows().find(|row| elf.get(row, DYNAMIC_TAG) == DT_SONAME) {
        Some(row) => reader.read_name(strings.saturating_add(elf.get(row, DYNAMIC_VALUE)))?,
        None => None,
    };
    Ok(SharedLibrary { processor: elf.get(&elf.header, MACHINE) as u16, soname })
}

/// Returns the dynamic symbols that the file defines if `are_defined`, and otherwise the symbols
/// that it requires from other files.
pub fn symbols(reader: &Reader, are_defined: bool) -> io::Result<Vec<String>> {
    let elf = Elf { reader, header: reader.read(0, HEADER_SIZE)? };
    let (symbols, [offset, size]) = elf.section(SHT_DYNSYM)?;
    let strings = reader.read(offset, size)?;
    let rows = symbols.rows().filter(|row| match elf.get(row, SYMBOL_SECTION) {
        0 => !are_defined && elf.get(row, SYMBOL_KIND) >> 4 != STB_WEAK,
        _ => are_defined,
    });
    let names = rows.filter_map(|row| c_string(&strings, elf.get(row, SYMBOL_NAME) as usize));
    Ok(names.map(String::from).collect())
}

/// Returns the offset of the first data section. In NVIDIA's libraries, megabytes of machine code
/// precede it.
pub fn start_of_data(reader: &Reader) -> Option<u64> {
    let header = reader.read(0, HEADER_SIZE).ok().filter(|it| it.starts_with(MAGIC))?;
    let elf = Elf { reader, header };
    let is_data = |row: &&[u8]| {
        elf.get(row, SECTION_TYPE) == SHT_PROGBITS
            && elf.get(row, SECTION_FLAGS) & SHF_EXECINSTR == 0
    };
    elf.table(SECTIONS).ok()?.rows().filter(is_data).map(|row| elf.get(row, SECTION_OFFSET)).min()
}

#[derive(Default)]
pub struct Dependencies {
    /// The sonames that the file is linked to.
    pub needed: Vec<String>,
    /// The file's rpath or runpath, unexpanded.
    pub runpath: String,
}

pub fn dependencies(reader: &Reader) -> io::Result<Dependencies> {
    let elf = Elf { reader, header: reader.read(0, HEADER_SIZE)? };
    let (dynamic, [offset, size]) = elf.section(SHT_DYNAMIC)?;
    let strings = reader.read(offset, size)?;
    let mut found = Dependencies::default();
    for row in dynamic.rows() {
        match (elf.get(row, DYNAMIC_TAG), c_string(&strings, elf.get(row, DYNAMIC_VALUE) as usize))
        {
            (DT_NEEDED, Some(soname)) => found.needed.push(soname.into()),
            (DT_RPATH | DT_RUNPATH, Some(list)) => found.runpath = list.into(),
            _ => {}
        }
    }
    Ok(found)
}

struct Elf<'a> {
    reader: &'a Reader,
    header: Vec<u8>,
}

#[derive(Default)]
struct Table {
    bytes: Vec<u8>,
    row_size: u64,
}

impl Table {
    fn rows(&self) -> std::slice::Chunks<'_, u8> {
        self.bytes.chunks((self.row_size as usize).max(1))
    }
}

impl Elf<'_> {
    #[inline(never)]
    fn get(&self, row: &[u8], field: Field) -> u64 {
        let (is_64_bit, is_big_endian) = (self.header[4] == 2, self.header[5] == 2);
        number(row, field[usize::from(is_64_bit)], is_big_endian)
    }

    fn table(&self, fields: [Field; 3]) -> io::Result<Table> {
        let [offset, row_size, count] = fields.map(|field| self.get(&self.header, field));
        Ok(Table { bytes: self.reader.read(offset, row_size * count)?, row_size })
    }

    /// Returns the first section of type `kind`, and the offset and size of its string table. The
    /// section is empty if the file has none of that type.
    fn section(&self, kind: u64) -> io::Result<(Table, [u64; 2])> {
        let sections = self.table(SECTIONS)?;
        let Some(row) = sections.rows().find(|row| self.get(row, SECTION_TYPE) == kind) else {
            return Ok(Default::default());
        };
        let extent = |row: &[u8]| [self.get(row, SECTION_OFFSET), self.get(row, SECTION_SIZE)];
        let strings = sections.rows().nth(self.get(row, SECTION_LINK) as usize);
        let ([offset, size], row_size) = (extent(row), self.get(row, SECTION_ROW_SIZE));
        let table = Table { bytes: self.reader.read(offset, size)?, row_size };
        Ok((table, extent(strings.unwrap_or_default())))
    }
}
