use std::fs;

use headers::known::{self, Known};
use headers::model::Family;
use headers::newer::Additions;
use locate::catalog::NCCL;

use super::with_headers;
use crate::files;
use crate::unite::parsed_releases::ParsedRelease;
use crate::unite::{differences, unite};

const RUNTIME: &str = "typedef struct CUstream_st *cudaStream_t; typedef int cudaOther_t;";

/// Parses a mock NCCL release. Its config struct has the fields `more`, each with an initial value.
fn parsed(minor: u32, more: &[(&str, &str)], functions: &str) -> ParsedRelease {
    let fields: String = more.iter().map(|(field, _)| format!("{field};")).collect();
    let values: String = more.iter().map(|(_, value)| format!("{value}, /* a, b */ ")).collect();
    let header = format!(
        r#"#define NCCL_MAJOR 2
        #define NCCL_MINOR {minor}
        #define NCCL_PATCH 0
        #define CODE(x, y) (x * 100 + y)
        #define NCCL_START {{ sizeof(ncclConfig_t), CODE(2, {minor}), {values} }}
        extern "C" {{
        typedef enum {{ ncclSuccess }} ncclResult_t;
        typedef struct ncclConfig_v2{minor}00 {{ size_t size; int version; {fields} }} ncclConfig_t;
        typedef struct ncclHidden{minor} *ncclHandle_t;
        ncclResult_t ncclInit(ncclConfig_t *config, ncclHandle_t handle, cudaStream_t stream);
        {functions}
        }}"#
    );
    with_headers("13.0.0", RUNTIME, |headers| {
        fs::write(headers.include_dirs[0].join("nccl.h"), header).unwrap();
        ParsedRelease::read(&format!("2.{minor}.0"), Family::AddOn(&NCCL), headers, Vec::new())
            .unwrap()
    })
}

#[test]
fn a_struct_with_an_initializer_keeps_its_name_and_may_grow() {
    let more = [("float time", "-1.0f"), ("const char *name", "NULL")];
    let union = unite(vec![parsed(18, &[], ""), parsed(19, &more, "")], &[]).unwrap();
    differences::ensure_decided(&union, differences::DECISIONS).unwrap();
    let text = &files::of(&union, &|_, _| Vec::new())[1].1;
    for expected in [
        "ncclConfig_t {\n    size: 0x18,\n    version: 219,\n    time: -1.0,\n    name: core::ptr::",
        "size = 24, align = 8 => NCCL_START;",
        "\nfunction! {\n    pub extern \"C\" fn ncclInit(",
        "pub use super::cudart::cudaStream_t;",
    ] {
        assert!(text.contains(expected), "no {expected:?} in:\n{text}");
    }
    assert!(!text.contains("_v2") && !text.contains("pub type cudaStream_t"), "{text}");
}

#[test]
fn newer_headers_add_its_own_items_and_none_of_the_runtimes() {
    let known = parsed(18, &[], "").api;
    let (index, mut additions) =
        (known::index(&known, &known, &Default::default()), Additions::default());
    let newer = parsed(19, &[], "ncclResult_t ncclNew(cudaOther_t other);").api;
    additions.take(&Known::read(&index).unwrap(), newer, &[]);
    assert_eq!(Vec::from_iter(additions.modules.keys()), [&"nccl"]);
    let source = &additions.modules["nccl"];
    assert!(source.contains("fn ncclNew(") && source.contains("use super::cudart::*;"), "{source}");
    assert!(additions.macros().contains("(NCCL_MINOR, $known:expr) => { 19 }"));
    assert!(additions.skipped.iter().all(|it| !it.contains("NCCL_START")));
}
