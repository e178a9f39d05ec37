//! Runs each test on each OpenCL device of this machine that supports what the test needs.
//!
//! `cargo test --test opencl -- [--platform=<part of its name>] [<part of a test's name>]`
//!
//! Rust's test harness cannot skip a test once it has started, so this program is its own harness.

mod command_buffer;
mod core_api;
mod extensions;
mod offers;
mod query_types;
mod support;
mod tables;

use std::panic::catch_unwind;
use std::process::ExitCode;
use std::sync::LazyLock;

use gpu_compute_sys::opencl::{self, CL_DEVICE_NAME, CL_DRIVER_VERSION};
use support::{Device, Session};

/// The reason for skipping a test: a feature that the device does not advertise. An OpenCL error is
/// never a reason to skip; it fails the test.
struct Skip(String);

type Outcome = Result<(), Skip>;
type Test = (&'static str, fn(&Session) -> Outcome);

macro_rules! tests {
    ($($module:ident::$test:ident,)*) => { &[$((stringify!($test), $module::$test)),*] };
}

const TESTS: &[Test] = tests![
    core_api::a_failed_build_has_a_log,
    core_api::a_struct_of_vectors_is_laid_out_as_in_a_kernel,
    core_api::argument_qualifiers_take_eight_bytes,
    core_api::events_order_profile_and_call_back,
    core_api::a_kernel_reads_an_image,
    core_api::a_kernel_writes_shared_virtual_memory,
    core_api::opencl_3_1_reports_a_uuid,
    core_api::fp_config_agrees_with_clinfo,
    query_types::queries_have_the_documented_types,
    query_types::image_queries_have_the_documented_types,
    query_types::pipe_queries_have_the_documented_types,
    query_types::sub_group_queries_have_the_documented_types,
    tables::each_listed_table_is_filled_or_refused_for_a_reason,
    tables::an_unlisted_table_stays_empty,
    command_buffer::a_recorded_command_buffer_runs_twice,
    command_buffer::a_recorded_kernel_takes_a_new_size,
    extensions::a_kernel_writes_unified_shared_memory,
    extensions::a_kernel_takes_a_buffers_device_address,
    extensions::a_program_is_made_from_spir_v,
    extensions::a_kernel_reports_its_sub_groups,
    extensions::a_kernel_suggests_a_work_size,
    extensions::a_semaphore_is_signalled_and_awaited,
    extensions::a_buffer_takes_a_content_size,
    extensions::the_icd_table_leads_to_its_own_platform,
    extensions::the_loader_names_itself,
    extensions::nvidias_queries_agree_with_khronoss,
];

fn main() -> ExitCode {
    let (options, filters): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with('-'));
    let is_wanted = |name: &str| filters.is_empty() || filters.iter().any(|it| name.contains(it));
    let tests: Vec<&Test> = TESTS.iter().filter(|(name, _)| is_wanted(name)).collect();
    if options.iter().any(|option| option == "--list") {
        tests.iter().for_each(|(name, _)| println!("{name}: test"));
        return ExitCode::SUCCESS;
    }
    let platform = options.iter().find_map(|it| it.strip_prefix("--platform=")).unwrap_or("");

    // Khronos's ICD loader truncates `OCL_ICD_FILENAMES` in place, so clinfo has to run first.
    LazyLock::force(&core_api::CLINFO);
    let loader = opencl::load().unwrap_or_else(|error| panic!("{error}"));
    println!("loader {}, of OpenCL {}", loader.path().display(), loader.version().unwrap());
    let mut devices = Device::all();
    devices.retain(|device| device.platform_name().contains(platform));
    assert!(!devices.is_empty(), "no device on a platform named *{platform}*; install a driver");

    let (mut passed, mut skipped, mut failed) = (0, 0, 0);
    for device in devices {
        let [name, version] = [CL_DEVICE_NAME, CL_DRIVER_VERSION].map(|query| device.text(query));
        println!("\n{name} ({}, {version})", device.platform_name());
        for (name, test) in &tests {
            let (count, verdict) = match catch_unwind(|| test(&Session::new(device))) {
                Ok(Ok(())) => (&mut passed, "ok".to_owned()),
                Ok(Err(Skip(reason))) => (&mut skipped, format!("skipped: {reason}")),
                Err(_) => (&mut failed, "FAILED".to_owned()),
            };
            *count += 1;
            println!("test {name} ... {verdict}");
        }
    }
    println!("\n{passed} passed; {failed} failed; {skipped} skipped");
    if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
