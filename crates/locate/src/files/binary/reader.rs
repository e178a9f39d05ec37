//! Reads pieces of a file that may be damaged.

use std::ffi::CStr;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use crate::files::paths;

/// The maximum length of a file name.
const LONGEST_NAME: u64 = 256;

pub struct SharedLibrary {
    pub processor: u16,
    /// The name that programs which link to it ask the dynamic loader for.
    pub soname: Option<String>,
}

pub struct Reader {
    file: File,
    length: u64,
    /// The first bytes, which usually hold all headers.
    pub start: Vec<u8>,
}

impl Reader {
    pub fn open(path: &Path) -> io::Result<Reader> {
        let file = paths::open(path)?;
        let reader = Reader { length: file.metadata()?.len(), file, start: Vec::new() };
        Ok(Reader { start: reader.read_up_to(0, 1024)?, ..reader })
    }

    pub fn ensure_within(&self, offset: u64, size: u64) -> io::Result<()> {
        if offset.saturating_add(size) > self.length {
            return Err(io::Error::other("it is truncated"));
        }
        Ok(())
    }

    pub fn read(&self, offset: u64, size: u64) -> io::Result<Vec<u8>> {
        self.ensure_within(offset, size)?;
        if let Some(bytes) = self.start.get(offset as usize..(offset + size) as usize) {
            return Ok(bytes.to_vec());
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size as usize)?;
        bytes.resize(size as usize, 0);
        (&self.file).seek(SeekFrom::Start(offset))?;
        (&self.file).read_exact(&mut bytes)?;
        Ok(bytes)
    }

    pub fn read_up_to(&self, offset: u64, size: u64) -> io::Result<Vec<u8>> {
        self.read(offset, size.min(self.length.saturating_sub(offset)))
    }

    /// Returns the file, positioned at `offset`.
    pub fn into_rest(mut self, offset: u64) -> io::Result<File> {
        self.file.seek(SeekFrom::Start(offset.min(self.length)))?;
        Ok(self.file)
    }

    pub fn read_name(&self, offset: u64) -> io::Result<Option<String>> {
        Ok(c_string(&self.read_up_to(offset, LONGEST_NAME)?, 0).map(String::from))
    }
}

/// Reads the `size`-byte integer at `offset`. Returns 0 if `bytes` is too short.
pub fn number(bytes: &[u8], (offset, size): (usize, usize), is_big_endian: bool) -> u64 {
    let digits = bytes.get(offset..offset + size).unwrap_or_default();
    let append = |number: u64, digit: &u8| number << 8 | u64::from(*digit);
    if is_big_endian { digits.iter().fold(0, append) } else { digits.iter().rfold(0, append) }
}

/// Returns the string from `offset` to the next NUL.
pub fn c_string(bytes: &[u8], offset: usize) -> Option<&str> {
    CStr::from_bytes_until_nul(bytes.get(offset..)?).ok()?.to_str().ok()
}
