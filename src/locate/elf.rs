//! The little that must be known of an ELF file before the system loader may map it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::string::String;
use std::vec;
use std::vec::Vec;

const MAGIC: &[u8] = b"\x7FELF";
const HEADER_SIZE: u64 = 64;
const PT_LOAD: u64 = 1;
const SHT_DYNAMIC: u64 = 6;
const DT_SONAME: u64 = 14;

pub struct Elf {
    file: File,
    length: u64,
    /// The file's first bytes, which usually hold the table of segments too.
    header: Vec<u8>,
}

/// A field's offset and size: in a 32-bit file, and in a 64-bit one.
pub type Field = [(usize, usize); 2];

const MACHINE: Field = [(18, 2), (18, 2)];
/// A table's offset, the size of its rows, and their number.
const SEGMENTS: [Field; 3] = [[(28, 4), (32, 8)], [(42, 2), (54, 2)], [(44, 2), (56, 2)]];
const SECTIONS: [Field; 3] = [[(32, 4), (40, 8)], [(46, 2), (58, 2)], [(48, 2), (60, 2)]];
const SEGMENT_TYPE: Field = [(0, 4), (0, 4)];
const SEGMENT_OFFSET: Field = [(4, 4), (8, 8)];
const SEGMENT_SIZE: Field = [(16, 4), (32, 8)];
const SECTION_TYPE: Field = [(4, 4), (4, 4)];
const SECTION_OFFSET: Field = [(16, 4), (24, 8)];
const SECTION_SIZE: Field = [(20, 4), (32, 8)];
const SECTION_LINK: Field = [(24, 4), (40, 4)];
const SECTION_ROW_SIZE: Field = [(36, 4), (56, 8)];
const DYNAMIC_TAG: Field = [(0, 4), (0, 8)];
const DYNAMIC_VALUE: Field = [(4, 4), (8, 8)];

/// A section of rows, and the strings that they refer to.
pub struct Section {
    pub rows: Vec<u8>,
    pub row_size: usize,
    strings: Vec<u8>,
}

impl Elf {
    /// Gives `None` for another kind of file. One that is cut short is an error, because touching
    /// the missing pages would kill the process.
    pub fn open(path: &Path) -> io::Result<Option<Elf>> {
        let mut file = File::open(path)?;
        let (length, mut header): (u64, Vec<u8>) = (file.metadata()?.len(), vec![0; 1024]);
        let count: usize = file.read(&mut header)?;
        header.truncate(count);
        if !MAGIC.starts_with(&header[..count.min(MAGIC.len())]) {
            return Ok(None);
        }
        let elf = Elf { file, length, header };
        elf.ensure_within(0, HEADER_SIZE)?;
        let [offset, size, count] = elf.table(SECTIONS);
        elf.ensure_within(offset, size * count)?;
        let [offset, size, count] = elf.table(SEGMENTS);
        for row in elf.read(offset, size * count)?.chunks(size.max(1) as usize) {
            if elf.get(row, SEGMENT_TYPE) == PT_LOAD {
                elf.ensure_within(elf.get(row, SEGMENT_OFFSET), elf.get(row, SEGMENT_SIZE))?;
            }
        }
        Ok(Some(elf))
    }

    pub fn machine(&self) -> u16 {
        self.get(&self.header, MACHINE) as u16
    }

    pub fn soname(&self) -> Option<String> {
        let dynamic: Section = self.section(SHT_DYNAMIC)?;
        let mut rows = dynamic.rows.chunks(dynamic.row_size);
        let row: &[u8] = rows.find(|row| self.get(row, DYNAMIC_TAG) == DT_SONAME)?;
        dynamic.string(self.get(row, DYNAMIC_VALUE)).map(String::from)
    }

    /// The first section of this type.
    pub fn section(&self, kind: u64) -> Option<Section> {
        let [offset, size, count] = self.table(SECTIONS);
        let table: Vec<u8> = self.read(offset, size * count).ok()?;
        let rows = || table.chunks(size.max(1) as usize);
        let content =
            |row: &[u8]| self.read(self.get(row, SECTION_OFFSET), self.get(row, SECTION_SIZE)).ok();
        let row: &[u8] = rows().find(|row| self.get(row, SECTION_TYPE) == kind)?;
        Some(Section {
            rows: content(row)?,
            row_size: (self.get(row, SECTION_ROW_SIZE) as usize).max(1),
            strings: content(rows().nth(self.get(row, SECTION_LINK) as usize)?)?,
        })
    }

    /// A field of `row`, or 0 if the row is too short for it.
    pub fn get(&self, row: &[u8], field: Field) -> u64 {
        let (is_64_bit, is_big_endian) = (self.header[4] == 2, self.header[5] == 2);
        let (offset, size) = field[usize::from(is_64_bit)];
        let Some(bytes) = row.get(offset..offset + size) else { return 0 };
        let mut number: u64 = 0;
        for index in 0..size {
            number = number << 8
                | u64::from(bytes[if is_big_endian { index } else { size - 1 - index }]);
        }
        number
    }

    fn table(&self, [offset, size, count]: [Field; 3]) -> [u64; 3] {
        [
            self.get(&self.header, offset),
            self.get(&self.header, size),
            self.get(&self.header, count),
        ]
    }

    fn ensure_within(&self, offset: u64, size: u64) -> io::Result<()> {
        if offset.saturating_add(size) > self.length {
            return Err(io::Error::other("it is cut short; install it again"));
        }
        Ok(())
    }

    fn read(&self, offset: u64, size: u64) -> io::Result<Vec<u8>> {
        self.ensure_within(offset, size)?;
        if let Some(bytes) = self.header.get(offset as usize..(offset + size) as usize) {
            return Ok(bytes.to_vec());
        }
        let mut bytes: Vec<u8> = vec![0; size as usize];
        (&self.file).seek(SeekFrom::Start(offset))?;
        (&self.file).read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

impl Section {
    pub fn string(&self, offset: u64) -> Option<&str> {
        c_string(&self.strings, offset as usize)
    }
}

/// The text from `offset` to the next NUL.
pub fn c_string(bytes: &[u8], offset: usize) -> Option<&str> {
    core::ffi::CStr::from_bytes_until_nul(bytes.get(offset..)?).ok()?.to_str().ok()
}
