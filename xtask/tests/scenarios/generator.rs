//! The generator's rules, on made-up releases of a small header.

use std::sync::Mutex;

use xtask::generate::api::{Api, Family, Kind};
use xtask::generate::{Headers, checked_in, cuda, emit};
use xtask::process::root;
use xtask::regenerate::unite_cuda;
use xtask::releases::Release;

use crate::machine::Machine;

fn read(version: u32, declarations: &str) -> Api {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _guard = ONE_AT_A_TIME.lock();
    let machine = Machine::new("generator");
    machine.file("cuComplex.h", "");
    machine.file("library_types.h", "");
    machine.file("cuda_runtime_api.h", format!("#define CUDART_VERSION {version}\n"));
    let status = "enum curandStatus { CURAND_STATUS_SUCCESS };";
    machine.file("curand.h", format!("extern \"C\" {{\n{status}\n{declarations}\n}}\n"));
    let headers = Headers { include_dirs: &[machine.path("")], scratch: &machine.path("out") };
    cuda::read(&headers, &["cudart", "curand"]).unwrap().0
}

fn unite(old: &str, new: &str) -> Result<Api, String> {
    unite_cuda(&[Release("12.0"), Release("13.0")], &[read(12000, old), read(13000, new)])
        .map_err(|error| error.to_string())
}

#[test]
fn the_union_says_which_releases_have_each_item() {
    let kept = "curandStatus curandKept(int renamed);";
    let old = "curandStatus curandKept(int count); curandStatus curandOld();";
    let union = unite(old, &format!("{kept} curandStatus curandNew();")).unwrap();
    for (name, releases) in [
        ("curandKept", "CUDA 12.0 and later. [Reference]"),
        ("curandOld", "CUDA 12.0. "),
        ("curandNew", "CUDA 13.0 and later. "),
    ] {
        assert!(union.items[name].doc.starts_with(releases), "{:?}", union.items[name]);
    }
}

#[test]
fn releases_that_disagree_stop_the_generator() {
    for (name, old, new) in [
        ("curandF", "curandStatus curandF(int);", "curandStatus curandF(long long);"),
        ("curandF", "curandStatus curandF(int *);", "curandStatus curandF(const int *);"),
        ("CURAND_N", "#define CURAND_N 1", "#define CURAND_N 2"),
        ("curandE::A", "enum curandE { A = 1 };", "enum curandE { A = 2 };"),
        ("curandS", "struct curandS { int a; };", "struct curandS { int a, b; };"),
        ("curandMethod::B", "enum curandMethod { A, B };", "enum curandMethod { A };"),
    ] {
        let error = unite(old, new).unwrap_err();
        assert!(error.contains("CUDA 12.0 disagrees") && error.contains(name), "{error}");
    }
}

#[test]
fn sentinels_and_opaque_structs_take_the_largest() {
    let union = unite(
        "enum curandE { A, B, E_END }; struct curandOpaque_t { int data[8]; };",
        "enum curandE { A, E_END }; struct curandOpaque_t { int data[4]; };",
    )
    .unwrap();
    let source = emit::module(&union, "curand");
    assert!(source.contains("E_END = 2,") && source.contains("[c_int; 8]"), "{source}");
}

#[test]
fn no_rust_enum_is_left_where_a_library_could_write_it() {
    let unite_with = |declaration: &str| {
        let header = format!("typedef enum curandRngType {{ A }} Kind; {declaration}");
        unite(&header, &header)
    };
    unite_with("curandStatus curandF(Kind, const Kind *);").unwrap();
    for declaration in [
        "Kind curandF();",
        "curandStatus curandF(Kind *);",
        "struct curandF { Kind kind; };",
        "typedef void (*curandF)(Kind);",
    ] {
        let error = unite_with(declaration).unwrap_err();
        assert!(error.contains("curandF lets the library write curandRngType"), "{error}");
    }
}

#[test]
fn installed_headers_add_what_is_newer_and_change_nothing() {
    let known = read(12000, "curandStatus curandKnown(int); curandStatus curandGone();");
    let installed = "curandStatus curandKnown(float); curandStatus curandNew();";
    for (version, is_newer) in [(11080, false), (13990, true)] {
        let mut api = known.clone();
        let notes = api.update_from(read(version, installed), Vec::new());
        for name in ["curandKnown", "curandGone"] {
            assert_eq!(api.items[name], known.items[name]);
        }
        assert_eq!(api.number("CUDART_VERSION"), Some(version.into()));
        assert_eq!(matches!(api.kind("curandNew"), Some(Kind::Function(_))), is_newer);
        assert_eq!(notes.concat().contains("curandKnown is both"), is_newer);
    }
}

#[test]
fn the_checked_in_files_survive_being_read_and_written() {
    let folder = root().join("src/generated");
    for family in [Family::Cuda, Family::OpenCl] {
        let api = checked_in::read(&folder, family).unwrap();
        for module in family.modules() {
            let source = std::fs::read_to_string(folder.join(format!("{module}.rs"))).unwrap();
            assert!(emit::module(&api, module) == source, "{module} changed");
        }
    }
}
