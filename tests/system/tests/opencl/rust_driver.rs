//! Uses a mock driver written in Rust to check which listed extensions and revisions fill a table,
//! in a build without `std`.

use std::path::PathBuf;
use std::sync::LazyLock;

use testkit::process::{Run, build_program, root};
use testkit::project::{Project, dependency};

use crate::installs::{Driver, Loader};

/// The program that loads a table, and the mock driver.
static GUESTS: LazyLock<(PathBuf, Driver)> = LazyLock::new(|| {
    let manifest = dependency(root(), "opencl") + "[lib]\ncrate-type = [\"cdylib\"]";
    let files = [
        ("src/lib.rs", include_str!("guests/driver.rs")),
        ("src/main.rs", include_str!("guests/ask.rs")),
    ];
    let project = Project::new("opencl_guests", &manifest, &files).unwrap();
    let ask = build_program(&mut project.cargo("build")).unwrap();
    let driver = Driver::new("rust", ask.with_file_name("libopencl_guests.so"));
    (ask, driver)
});

/// Returns whether `table` is filled under `loader`, or why not. `lists` has the format described
/// in `guests/driver.rs`, with `@` for the table's name.
fn ask_under(loader: Loader, table: &str, lists: &str) -> String {
    let mut ask = loader.command(&GUESTS.0, &GUESTS.1).unwrap();
    ask.arg(table).env("LISTS", lists.replace('@', table)).read().unwrap()
}

fn ask(table: &str, lists: &str) -> String {
    ask_under(Loader::OclIcd, table, lists)
}

#[test]
fn each_icd_loader_accepts_a_driver_written_in_rust() {
    for loader in Loader::ALL {
        assert_eq!(ask_under(loader, "cl_khr_terminate_context", "|@=1.0.0"), "filled");
    }
}

#[test]
fn the_function_of_3_1_reaches_the_driver_if_the_icd_loader_has_it() -> anyhow::Result<()> {
    // The platform serves as the queue: the ICD loader needs only its dispatch table.
    let main = r#"use {gpu_compute_sys::opencl::*, std::ptr::{null, null_mut}};
        fn main() { unsafe {
            let (mut it, mut local) = (null_mut(), 0);
            clGetPlatformIDs(1, &mut it, null_mut());
            let status =
                clGetKernelSuggestedLocalWorkSize(it.cast(), it.cast(), 1, null(), &96, &mut local);
            print!("{} {local}", error_name(status).unwrap());
        } }"#;
    let manifest = dependency(root(), "opencl dynamic-loading");
    let project = Project::new("opencl_3_1", &manifest, &[("src/main.rs", main)])?;
    let program = build_program(&mut project.cargo("build"))?;
    let under = |loader: Loader| loader.command(&program, &GUESTS.1)?.env("LISTS", "|").read();
    assert_eq!(under(Loader::Khronos)?, "CL_SUCCESS 48");
    assert_eq!(under(Loader::OclIcd)?, "CL_INVALID_OPERATION 0");
    Ok(())
}

#[test]
fn a_table_fills_inside_its_range_and_nowhere_else() {
    for (table, inside, outside) in [
        ("cl_khr_command_buffer", "0.9.5 0.9.8 1.0.0 1.0.1 1.2.0", "0.9.0 0.9.4 2.0.0"),
        ("cl_khr_command_buffer_multi_device", "0.9.0 0.9.2", "0.9.3 1.0.0"),
        ("cl_khr_command_buffer_mutable_dispatch", "0.9.2 0.9.5", "0.9.1 0.9.6"),
        ("cl_khr_unified_svm", "0.9.0", "0.2.0 0.9.1 1.0.0"),
        ("cl_ext_image_requirements_info", "0.5.0", "0.4.0 1.0.0"),
        ("cl_ext_buffer_device_address", "1.0.2 1.1.0", "0.1.0 1.0.1 2.0.0"),
        ("cl_khr_external_memory", "0.9.0 1.0.1", "2.0.0"),
        ("cl_khr_external_semaphore", "0.9.0 1.0.1", "2.0.0"),
        ("cl_khr_external_semaphore_sync_fd", "0.9.0 1.0.1", "2.0.0"),
        ("cl_khr_semaphore", "0.9.0 1.0.0", "2.0.0"),
        ("cl_khr_il_program", "1.0.0 2.1.0", "2.0.0 2.1.1"),
        ("cl_khr_terminate_context", "1.0.0 1.7.3", "2.0.0"),
        ("cl_intel_unified_shared_memory", "1.0.0 1.2.0", "2.0.0"),
        ("cl_pocl_content_size", "1.0.0", "2.0.0"),
    ] {
        for revision in inside.split(' ') {
            assert_eq!(ask(table, &format!("|@={revision}")), "filled", "{table} {revision}");
        }
        for revision in outside.split(' ') {
            let answer = ask(table, &format!("|@={revision}"));
            assert!(answer.starts_with(&format!("{table}: offered at revision {revision},")));
        }
    }
}

#[test]
fn a_devices_revision_takes_precedence_over_its_platforms() {
    let ask = |lists| ask("cl_ext_buffer_device_address", lists);
    assert_eq!(ask("@=0.9.1|@=1.0.2"), "filled");
    assert_eq!(
        ask("@=1.0.2|@=1.0.1"),
        "cl_ext_buffer_device_address: offered at revision 1.0.1, \
         and the bindings are for 1.0.2 to 1.x"
    );
    for lists in ["@=1.0.2", "@=1.0.2|", "|@=1.0.1|@=1.0.2", "|@=1.0.2||@=1.0.1"] {
        assert_eq!(ask(lists), "filled", "{lists}");
    }
}

#[test]
fn what_nvidias_550_driver_lists_fills_three_tables() {
    let list = "cl_khr_external_semaphore=0.9.0 cl_khr_external_memory=0.9.0";
    for table in ["cl_khr_external_memory", "cl_khr_external_semaphore", "cl_khr_semaphore"] {
        assert_eq!(ask(table, &format!("{list}|{list}")), "filled");
    }
}

#[test]
fn without_a_revision_only_a_table_that_never_changed_fills() {
    assert_eq!(ask("cl_khr_terminate_context", "|@"), "filled");
    assert!(ask("cl_khr_command_buffer", "|@").contains("offered with no revision"));
}

#[test]
fn only_the_whole_name_counts() {
    assert!(ask("cl_khr_command_buffer", "@_more=0.9.7|x@=0.9.7").contains("not listed"));
    let whole = "|cl_intel_sharing_format_query=1.0.0";
    assert_eq!(ask("cl_intel_sharing_format_query_gl", whole), "filled");
}
