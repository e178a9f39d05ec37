//! Compares the functions that the reference calls deprecated with those that gcc sees as such.

use std::collections::BTreeSet;
use std::fs;

use locate::catalog::Family;
use testkit::process::{Run, root};
use testkit::project::compiler;
use testkit::releases::Pin;
use testkit::setup::headers::Interface;

use super::directory;
use crate::reference::warnings::DEPRECATIONS;

/// Returns each function of a generated module, and whether its docs say that it is deprecated.
fn documented(module: &str) -> Vec<(String, bool)> {
    let text = fs::read_to_string(root().join(format!("src/generated/{module}.rs"))).unwrap();
    let blocks =
        text.split("function! {\n").skip(1).filter_map(|it| it.split_once("\n    pub extern "));
    let name = |rest: &str| rest.split([' ', '(']).nth(2).unwrap().to_owned();
    blocks.map(|(docs, rest)| (name(rest), docs.contains("**Deprecated**"))).collect()
}

#[test]
fn the_reference_marks_what_the_newest_headers_mark_for_a_compiler() {
    let (mut marked, mut wrong) = (0, BTreeSet::new());
    for family in Family::all().filter(|it| *it != Family::OpenCl) {
        let dirs =
            [family, Family::Cuda].map(|it| Interface::of(Pin::newest(it)).unwrap().include_dir);
        let modules = Vec::from_iter(family.libraries().flat_map(|library| library.modules));
        let headers = modules.iter().flat_map(|module| module.headers);
        // These need the headers of OpenGL, EGL or VDPAU.
        let is_interop =
            |name: &str| ["gl", "vdpau"].iter().any(|it| name.to_lowercase().contains(it));
        let includes = headers.filter(|it| !is_interop(it)).map(|it| format!("#include <{it}>\n"));
        let (dir, includes) = (directory(), String::from_iter(includes));
        let gcc = |source: &str, option: &str| {
            fs::write(dir.join("uses.c"), format!("{includes}{source}")).unwrap();
            let mut gcc = compiler("gcc", None).unwrap();
            gcc.args(["-DNCCL_OS_LINUX", "-DCUDNN_WARN_DEPRECATED", "-w", option])
                .args(dirs.iter().map(|it| format!("-I{}", it.display())));
            gcc.current_dir(&dir).arg("uses.c").read().unwrap()
        };
        let declared = gcc("", "-E");
        let declared = BTreeSet::from_iter(headers::parse::defines::identifiers(&declared));
        let mut functions = Vec::from_iter(modules.iter().flat_map(|it| documented(it.name)));
        functions.retain(|(name, _)| declared.contains(&**name));
        let ask = |(name, _): &(String, bool)| {
            format!("'0' + __builtin_has_attribute({name}, deprecated),")
        };
        let answers = String::from_iter(functions.iter().map(ask));
        gcc(
            &format!("int puts(const char *); int main() {{ puts((char[]){{{answers} 0}}); }}"),
            "-ouses",
        );
        let answers = std::process::Command::new(dir.join("uses")).read().unwrap();
        for ((name, is_documented), answer) in functions.iter().zip(answers.chars()) {
            // Some functions are deprecated only in the vendor's manual. The table says since when.
            let is_dated =
                DEPRECATIONS.row_of_function(name).is_some_and(|it| !it.section.is_empty());
            marked += usize::from(answer == '1');
            if *is_documented != (answer == '1' || is_dated) {
                wrong.insert(name.clone());
            }
        }
    }
    assert!(
        marked > 400 && wrong.is_empty(),
        "{marked} are marked, and these are wrong: {wrong:?}"
    );
}
