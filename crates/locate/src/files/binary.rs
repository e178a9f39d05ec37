//! Reads a library's metadata from its file, without running any of its code.

mod archive;
mod dll;
mod elf;
mod reader;

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::paths;
use super::target::Os;
pub use elf::Dependencies;
use reader::Reader;
pub use reader::SharedLibrary;
pub(crate) use reader::c_string;

/// Reads a shared library's architecture and soname. `None` leaves the check to the dynamic loader
/// of Windows or Apple. A truncated ELF file is an error, because touching the missing pages would
/// kill the process.
pub fn shared_library(file: &Path, os: Os) -> io::Result<Option<SharedLibrary>> {
    match os {
        Os::Elf => elf::shared_library(&Reader::open(file)?).map(Some),
        Os::Windows => dll::shared_library(&Reader::open(file)?),
        Os::Apple => Ok(None),
    }
}

/// Returns the symbols that a shared library exports, or that an archive or import library indexes.
pub fn exports(file: &Path) -> io::Result<Vec<String>> {
    let reader = Reader::open(file)?;
    match reader.start[..] {
        [b'M', b'Z', ..] => dll::exports(&reader),
        _ if elf::is_elf(&reader)? => elf::symbols(&reader, true),
        _ => archive::index(&reader),
    }
}

/// Returns the symbols that a shared library imports from other libraries.
pub fn imports(file: &Path) -> io::Result<Vec<String>> {
    let reader = Reader::open(file)?;
    match reader.start[..] {
        [b'M', b'Z', ..] => dll::imports(&reader),
        _ => elf::shared_library(&reader).and_then(|_| elf::symbols(&reader, false)),
    }
}

/// Finds the first `mark` in `file` that a digit follows, and returns the words on either side.
pub(crate) fn words_around(file: &Path, mark: &str) -> io::Result<Option<[String; 2]>> {
    // In a shared library, the strings precede the kernels, which take hundreds of megabytes.
    let limit = if paths::name(file).ends_with(".a") { u64::MAX } else { 16 << 20 };
    let whole = Reader::open(file)?;
    let start = elf::start_of_data(&whole).unwrap_or(0);
    let mut reader = BufReader::with_capacity(1 << 16, whole.into_rest(start)?.take(limit));
    let (first, rest) = (mark.as_bytes()[0], &mark.as_bytes()[1..]);
    let (mut before, mut after) = (Vec::new(), Vec::new());
    while reader.read_until(first, &mut after)? > 0 {
        if let Some(tail) =
            after.strip_prefix(rest).filter(|it| it.first().is_some_and(u8::is_ascii_digit))
        {
            let is_gap = |byte: &u8| !byte.is_ascii_graphic();
            let words = [before.rsplit(is_gap).next(), tail.split(is_gap).next()];
            return Ok(Some(words.map(|it| String::from_utf8_lossy(it.unwrap_or(b"")).into())));
        }
        std::mem::swap(&mut before, &mut after);
        after.clear();
    }
    Ok(None)
}

/// Returns the libraries that `file` is linked to, and its runpath. Both are empty if the file is
/// not a shared library.
pub fn dependencies(file: &Path) -> io::Result<Dependencies> {
    let reader = Reader::open(file)?;
    match reader.start[..] {
        [b'M', b'Z', ..] => {
            Ok(Dependencies { needed: dll::needed(&reader)?, runpath: String::new() })
        }
        _ if elf::is_elf(&reader)? => elf::dependencies(&reader),
        _ => Ok(Dependencies::default()),
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::fs;

    use super::*;

    /// Simulates a file that is being overwritten, including between two reads.
    #[test]
    fn a_file_that_changes_gives_an_error_or_an_answer_and_no_panic() {
        let whole = fs::read("/bin/true").unwrap();
        let path = std::env::temp_dir().join(format!("locate-test-{}", std::process::id()));
        let mut errors = 0;
        for seed in 0..2000 {
            let (mut random, mut bytes) = (fastrand::Rng::with_seed(seed), whole.clone());
            for _ in 0..random.usize(..40) {
                let index = if random.bool() {
                    random.usize(..200)
                } else {
                    whole.len() - random.usize(1..2000)
                };
                bytes[index] = random.u8(..);
            }
            let start = random.choice([&b""[..], b"", b"MZ", b"!<arch>\n/ "]).unwrap();
            bytes[..start.len()].copy_from_slice(start);
            fs::write(&path, &bytes).unwrap();
            let reader = Reader::open(&path).unwrap();
            if random.bool() {
                let kept =
                    if random.bool() { random.usize(..70) } else { random.usize(..bytes.len()) };
                fs::write(&path, &bytes[..kept]).unwrap();
            }
            let _ = (dll::shared_library(&reader), dll::exports(&reader));
            let _ =
                (archive::index(&reader), elf::symbols(&reader, true), elf::dependencies(&reader));
            let _ = (elf::start_of_data(&reader), dll::needed(&reader), dll::imports(&reader));
            errors += usize::from(elf::shared_library(&reader).is_err());
        }
        fs::remove_file(path).unwrap();
        assert!((500..1900).contains(&errors), "{errors}");
    }
}
