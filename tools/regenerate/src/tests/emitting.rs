use std::fs;
use std::process::Command;

use super::super::files;
use super::{directory, parse, unite};
use headers::emit::{Emitter, Form};
use testkit::process::{Run, root};
use testkit::project::compiler;

#[test]
fn each_item_goes_to_its_module_in_its_form() {
    let both =
        "struct CUstream_st; cudaError cudaSame(CUstream_st *s); CUresult cuF(CUstream_st *s);";
    let union =
        unite(both, &format!("{both} cudaError cudaNew(); curandStatus curandNew();")).unwrap();
    let files = files::of(&union, &|name, _| vec![format!("About {name}.")]);
    let text = |name: &str| &files.iter().find(|(file, _)| file == name).unwrap().1;
    for (file, expected) in [
        (
            "cudart.rs",
            "\nfunction! {\n    /// About cudaSame.\n    pub extern \"C\" fn cudaSame(s: *mut CUstream_st) -> cudaError;\n}",
        ),
        ("cudart.rs", "routed_function! {\n    /// About cudaNew."),
        ("curand.rs", "\nfunction! {\n    /// About curandNew."),
        ("shared.rs", "pub struct CUstream_st;"),
        ("cudart.rs", "pub use super::shared::CUstream_st;"),
        ("driver.rs", "pub use super::shared::CUstream_st;"),
        ("driver.rs", "pub use self::cudaError_enum as CUresult;"),
    ] {
        assert!(text(file).contains(expected), "no {expected:?} in:\n{}", text(file));
    }
    assert!(!text("driver.rs").contains("super::cudart"));
}

#[test]
fn a_getter_that_cannot_be_called_returns_none_of_its_enums_constants() {
    let mut api = parse(
        "13.0.0",
        "enum cudaKind { A }; cudaKind cudaGet(); enum cudaAll { B = -1 }; cudaAll cudaFull();",
    )
    .0;
    assert_eq!(api.remove_unsound_items()[0].0, "cudaFull");
    let emitter = Emitter { api: &api, docs: &|_, _| Vec::new(), form: &|_| Form::default() };
    assert!(emitter.item("cudaGet").contains("=> |_missing| cudaKind(0xFFFFFFFF_u32 as _);"));
}

#[test]
fn anonymous_unions_hold_what_c_puts_in_them() {
    let header = "struct cudaS {
        char first;
        union { short narrow; int whole; };
        union { float real; unsigned bits[3]; };
    };";
    let c = "void fill(struct cudaS *s) { s->first = 5; s->whole = 0x10002; s->real = 2; }
        int sum(const struct cudaS *s) { return s->first + s->narrow; }";
    let main = r#"unsafe extern "C" { safe fn fill(s: &mut cudaS); safe fn sum(s: &cudaS) -> c_int; }
    fn main() {
        let mut s = cudaS::default();
        fill(&mut s);
        print!("{} {}", s.narrow(), unsafe { s.anonymous_2.real });
        *s.narrow_mut() = 1000;
        print!(" {}", sum(&s));
    }"#;
    let api = parse("13.0.0", header).0;
    let emitter = Emitter { api: &api, docs: &|_, _| Vec::new(), form: &|_| Form::default() };
    let items: String =
        api.reached_from(vec!["cudaS"]).iter().map(|name| emitter.item(name)).collect();
    let (dir, macros) = (directory(), root().join("src/declare/structs.rs"));
    let source =
        format!("use core::ffi::*; #[macro_use] #[path = {macros:?}] mod structs;\n{items}{main}");
    fs::write(dir.join("main.rs"), source).unwrap();
    fs::write(dir.join("fill.c"), format!("{header}\n{c}")).unwrap();
    compiler("cc", None).unwrap().current_dir(&dir).args(["-c", "fill.c"]).read().unwrap();
    let mut rustc = Command::new("rustc");
    rustc
        .current_dir(&dir)
        .args(["--edition=2024", "main.rs", "-Clink-arg=fill.o"])
        .read()
        .unwrap();
    assert_eq!(Command::new(dir.join("main")).read().unwrap(), "2 2 1005");
}
