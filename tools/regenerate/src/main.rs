//! `cargo xtask regenerate [--check] [library]`

use locate::catalog::Family;
use testkit::releases::library_named;

fn main() -> anyhow::Result<()> {
    let (options, names): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|argument| argument == "--check");
    let families = match names.first() {
        Some(name) => vec![Family::of(library_named(name)?)],
        None => Family::all().collect(),
    };
    regenerate::regenerate(&families, !options.is_empty())
}
