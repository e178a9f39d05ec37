//! Injects API changes to show that the check detects breaking changes and allows harmless ones.

use std::fs;
use std::path::{Path, PathBuf};

use testkit::package::unpack_package;
use testkit::process::work_dir;
use testkit::project::write_if_changed;

use crate::dependent::Dependent;
use crate::listing::Listing;
use crate::{breaks, guard};

/// An item as released, as changed, and the start of the line that must then fail.
const BREAKS: &[[&str; 3]] = &[
    ["pub fn gone() {}", "", "function!(gone:"],
    ["pub mod m { pub use crate::KEPT; }", "pub mod m {}", "constant!(m::KEPT:"],
    ["pub fn narrowed(_: u64) {}", "pub fn narrowed(_: u32) {}", "function!(narrowed:"],
    ["pub fn writes(_: *const u8) {}", "pub fn writes(_: *mut u8) {}", "function!(writes:"],
    ["pub fn safe() {}", "pub unsafe fn safe() {}", "function!(safe:"],
    ["pub extern \"system\" fn abi() {}", "pub extern \"C\" fn abi() {}", "function!(abi:"],
    ["pub const fn early() {}", "pub fn early() {}", "callable!(early:"],
    ["pub fn takes(_: impl AsRef<str>) {}", "pub fn takes(_: &str) {}", "callable!(takes:"],
    ["pub type Alias = u16;", "pub type Alias = i16;", "alias!(Alias "],
    ["pub const LOST: u8 = 1;", "", "constant!(LOST:"],
    ["pub const VALUE: i32 = -1;", "pub const VALUE: i32 = 1;", "constant!(VALUE:"],
    [
        "pub const A_EXTENSION_VERSION: u32 = 2;",
        "pub const A_EXTENSION_VERSION: u32 = 1;",
        "constant!(A_EXTENSION_VERSION:",
    ],
    ["pub const TYPED: u32 = 1;", "pub const TYPED: u64 = 1;", "constant!(TYPED:"],
    ["pub const REAL: f32 = 0.5;", "pub const REAL: f32 = 0.25;", "constant!(REAL:"],
    ["pub const TEXT: &CStr = c\"a\";", "pub const TEXT: &CStr = c\"ab\";", "constant!(TEXT:"],
    ["pub const AT: *mut u8 = 1 as _;", "pub const AT: *mut u8 = 2 as _;", "constant!(AT:"],
    ["pub enum Lost { A, B }", "pub enum Lost { A }", "variant!(Lost::B"],
    ["pub enum Moved { A = 1 }", "pub enum Moved { A = 2 }", "variant!(Moved::A"],
    ["pub enum Grown { A }", "pub enum Grown { A, B }", "exhaustive!(Grown"],
    ["pub enum Opened { A }", "#[non_exhaustive] pub enum Opened { A }", "exhaustive!(Opened"],
    ["#[repr(u32)] pub enum Wide { A }", "#[repr(u8)] pub enum Wide { A }", "layout!(Wide"],
    [
        "pub struct Gains { pub a: u8 }",
        "pub struct Gains { pub a: u8, pub b: u8 }",
        "literal!(Gains",
    ],
    ["pub struct Hidden { pub a: u8 }", "pub struct Hidden { a: u8 }", "field!(Hidden"],
    [
        "pub struct Field { pub a: *const u8 }",
        "pub struct Field { pub a: *mut u8 }",
        "field!(Field",
    ],
    ["#[repr(C)] pub struct Loose(pub u8);", "pub struct Loose(pub u8);", "layout!(Loose"],
    [
        "#[repr(C)] pub struct Order { pub a: u8, pub b: u8 }",
        "#[repr(C)] pub struct Order { pub b: u8, pub a: u8 }",
        "field!(Order",
    ],
    [
        "#[repr(C, align(2))] pub struct Aligned(pub [u8; 2]);",
        "#[repr(C)] pub struct Aligned(pub [u8; 2]);",
        "layout!(Aligned",
    ],
    ["#[derive(Clone)] pub struct Cloned(u8);", "pub struct Cloned(u8);", "implements!(Cloned:"],
    ["pub struct Sent(u8);", "pub struct Sent(*mut u8);", "implements!(Sent:"],
    ["pub struct Merged(u8);", "pub use Cloned as Merged;", "distinct!(Merged"],
    ["pub use Code as Named;", "pub type Named = Code;", "function!(Named:"],
    ["pub use Code as Split;", "pub struct Split(pub u32);", "alias!(Split "],
    ["impl Code { pub fn method(&self) {} }", "", "function!(Code::method:"],
    [
        "impl Code { pub const A: Self = Self(1); }",
        "impl Code { pub const A: Self = Self(2); }",
        "constant!(Code::A:",
    ],
    ["pub union Either { pub a: u8 }", "pub union Either { pub a: i8 }", "field!(Either"],
    ["pub trait Asks { fn ask(self); }", "pub trait Asks { fn ask(&self); }", "callable!(Asks:"],
    [
        "impl<I: Copy> PartialEq<[I; 1]> for Code { fn eq(&self, _: &[I; 1]) -> bool { true } }",
        "impl PartialEq<[u8; 1]> for Code { fn eq(&self, _: &[u8; 1]) -> bool { true } }",
        "implements!(for I",
    ],
    ["pub const CODE: Code = Code(1);", "pub const CODE: Code = Code(2);", "constant!(CODE:"],
    ["pub fn bare() {}", "#[cfg(feature = \"std\")] pub fn bare() {}", "function!(bare:"],
];

/// An item as released, and as changed.
const HARMLESS: &[[&str; 2]] = &[
    ["use core::ffi::CStr; pub const KEPT: u8 = 1;"; 2],
    ["#[derive(PartialEq)] pub struct Code(pub u32);"; 2],
    ["#[cfg(feature = \"std\")] pub fn fine_with_std(_: &std::path::Path) {}"; 2],
    ["pub const FINE_EXTENSION_VERSION: u32 = 1;", "pub const FINE_EXTENSION_VERSION: u32 = 2;"],
    ["", "pub fn fine_new() {}"],
    ["pub struct FineMoved(u8);", "mod inner { pub struct FineMoved(u64); } pub use inner::*;"],
    ["pub struct FineTrait(u8);", "#[derive(Debug)] pub struct FineTrait(u8);"],
    ["unsafe extern \"C\" { pub fn fine_body(); }", "pub unsafe extern \"C\" fn fine_body() {}"],
    [
        "#[non_exhaustive] pub struct FineTable { pub a: u8 }",
        "#[non_exhaustive] pub struct FineTable { pub a: u8, pub b: u8 }",
    ],
];

fn small_crate(version: usize, features: &str) -> PathBuf {
    let dir = work_dir(&format!("api-injected/{version}")).unwrap();
    let items = BREAKS.iter().map(|it| it[version]).chain(HARMLESS.iter().map(|it| it[version]));
    write_if_changed(&dir.join("src/lib.rs"), &items.collect::<Vec<_>>().join("\n")).unwrap();
    let package = "[package]\nname = \"gpu-compute-sys\"\nedition = \"2024\"\n[workspace]";
    write_if_changed(&dir.join("Cargo.toml"), &format!("{package}\n[features]\n{features}"))
        .unwrap();
    dir
}

fn build<'a>(crate_dir: &'a Path, features: &'a str) -> Dependent<'a> {
    Dependent { crate_dir, features, link_mode: "runtime" }
}

#[test]
fn each_kind_of_break_is_named_and_nothing_harmless_is() {
    let released = small_crate(0, "std = []\ndefault = [\"std\"]\nold = []");
    let changed = small_crate(1, "std = []\ndefault = []\nnew = []");
    let listing = Listing::of(&released);

    assert_eq!(guard::broken_items(&listing, &build(&released, "std")), [""; 0]);
    let broken = guard::broken_items(&listing, &build(&changed, ""));
    for [.., expected] in BREAKS {
        assert!(broken.iter().any(|line| line.starts_with(expected)), "{expected} {broken:#?}");
    }
    assert!(!broken.iter().any(|line| line.to_lowercase().contains("!(fine")), "{broken:#?}");
    assert_eq!(
        guard::broken_features(&listing, &changed),
        ["the feature default must turn on std", "the feature old is gone"]
    );
}

#[test]
fn a_change_to_one_link_mode_of_this_crate_is_named() {
    let copy = work_dir("api-injected").unwrap().join("crate");
    unpack_package(&copy).unwrap();
    let module = copy.join("src/nvrtc.rs");
    let change = "#[cfg(feature = \"dynamic-loading\")] pub fn nvrtcGetPTX() {}";
    fs::write(&module, fs::read_to_string(&module).unwrap() + change).unwrap();
    let (broken, _) = breaks(&build(&copy, "nvrtc dynamic-loading"));
    assert!(matches!(&broken[..], [line] if line.contains("nvrtc::nvrtcGetPTX:")), "{broken:#?}");
}
