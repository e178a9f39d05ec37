//! Windows's DLLs. The name in the table of exports stands for a soname.

use std::io;

use super::{Reader, SharedLibrary, number};

const HEADERS_SIZE: u64 = 144;
const SECTION_SIZE: u64 = 40;
const PE32_PLUS: u64 = 0x20B;

/// A field's offset and size.
type Field = (usize, usize);

const HEADERS_OFFSET: Field = (60, 4);
const MACHINE: Field = (4, 2);
const SECTION_COUNT: Field = (6, 2);
const OPTIONAL_HEADER_SIZE: Field = (20, 2);
const OPTIONAL_HEADER_KIND: Field = (24, 2);
/// In a 32-bit file, and in a 64-bit one.
const EXPORTS_ADDRESS: [Field; 2] = [(120, 4), (136, 4)];
const EXPORTS_NAME: Field = (12, 4);
const SECTION_ADDRESS: Field = (12, 4);
const SECTION_FILE_SIZE: Field = (16, 4);
const SECTION_OFFSET: Field = (20, 4);

pub fn shared_library(reader: &Reader) -> io::Result<Option<SharedLibrary>> {
    let get = |bytes: &[u8], field: Field| number(bytes, field, false);
    let first_bytes: Vec<u8> = reader.read_up_to(0, 64)?;
    if !first_bytes.starts_with(b"MZ") {
        return Ok(None);
    }
    let start: u64 = get(&first_bytes, HEADERS_OFFSET);
    let headers: Vec<u8> = reader.read(start, HEADERS_SIZE)?;
    let sections: Vec<u8> = reader.read(
        start + OPTIONAL_HEADER_KIND.0 as u64 + get(&headers, OPTIONAL_HEADER_SIZE),
        SECTION_SIZE * get(&headers, SECTION_COUNT),
    )?;
    let offset_of = |address: u64| {
        sections.chunks(SECTION_SIZE as usize).find_map(|row| {
            let within: u64 = address.checked_sub(get(row, SECTION_ADDRESS))?;
            (within < get(row, SECTION_FILE_SIZE)).then_some(get(row, SECTION_OFFSET) + within)
        })
    };
    let is_64_bit: bool = get(&headers, OPTIONAL_HEADER_KIND) == PE32_PLUS;
    let mut soname: Option<String> = None;
    if let Some(exports) = offset_of(get(&headers, EXPORTS_ADDRESS[usize::from(is_64_bit)])) {
        if let Some(name) = offset_of(get(&reader.read(exports, 16)?, EXPORTS_NAME)) {
            soname = reader.read_name(name)?;
        }
    }
    Ok(Some(SharedLibrary { processor: get(&headers, MACHINE) as u16, soname }))
}
