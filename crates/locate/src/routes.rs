//! Maps a function's name to the symbol to call. The `loader` module uses this on a function's
//! first call. The build script uses it for a linked library whose symbols are not looked up at run
//! time.

/// A table with a line for each of a library's functions that differ between releases.
///
/// A bare name is its own symbol, which some releases lack. `name:` is followed by the symbols to
/// try. `symbol@12` has the bindings' ABI in CUDA 12, and `+function` is a function that an adapter
/// calls instead. The table is text to avoid relocations, which would triple its size in a program.
#[derive(Clone, Copy)]
pub struct Routes<'a>(pub &'a str);

impl<'a> Routes<'a> {
    pub fn names(self) -> impl Iterator<Item = &'a str> {
        self.0.lines().filter(|line| !line.starts_with('#')).filter_map(|it| it.split(':').next())
    }

    /// Returns the symbols that have the right ABI for `name`, best first.
    pub fn symbols(self, name: &'a str, cuda_major: Option<u32>) -> impl Iterator<Item = &'a str> {
        self.words(name).filter_map(move |word| match word.split_once('@') {
            Some((symbol, major)) => (major.parse().ok() == cuda_major).then_some(symbol),
            None => (!word.starts_with('+')).then_some(word),
        })
    }

    /// Returns the functions that the adapter for `name` calls, if there is an adapter. Each
    /// release needs one of them.
    pub fn adapter_calls(self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.words(name).filter_map(|word| word.strip_prefix('+'))
    }

    fn words(self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let route = self.0.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
        route.unwrap_or(name).split_ascii_whitespace()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_reaches_the_symbols_of_its_major() {
        let routes = Routes("# A banner.\nbare\nf_v2:\nf: f_v2 f@12 f@13 +f_of_11\n");
        assert!(routes.names().eq(["bare", "f_v2", "f"]));
        assert!(routes.symbols("f", Some(13)).eq(["f_v2", "f"]));
        assert!(routes.symbols("f", Some(11)).eq(["f_v2"]));
        assert!(routes.symbols("f", None).eq(["f_v2"]));
        assert!(routes.adapter_calls("f").eq(["f_of_11"]));
        assert_eq!(routes.symbols("f_v2", Some(13)).count(), 0);
        for own in ["bare", "unlisted"] {
            assert!(routes.symbols(own, None).eq([own]));
        }
    }
}
