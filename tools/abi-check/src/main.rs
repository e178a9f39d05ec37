//! `cargo xtask abi [--quick] [library]`

use testkit::releases::library_named;

fn main() -> anyhow::Result<()> {
    let (options, names): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|argument| argument == "--quick");
    let alone = names.first().map(|name| library_named(name)).transpose()?;
    abi_check::check_matrix(abi_check::Scope { alone, is_quick: !options.is_empty() })
}
