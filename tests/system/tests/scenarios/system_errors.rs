//! Operating system errors other than "not found".

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::machine::{Machine, PROBES, run_confined};
use crate::sub_libraries::cublas_pair;

#[test]
fn a_resource_shortage_at_any_moment_fails_that_call_and_changes_no_choice() {
    let mut machine = Machine::new("shortage");
    // CUDA 12.9 is the right choice. Ignoring a failed call would lead to another toolkit.
    for (dir, version, mark) in
        [("usr/local/cuda-12.9", 12090, 100), ("usr/local/cuda-12.1", 12010, 200)]
    {
        machine.toolkit(dir, version);
        cublas_pair(&machine, &format!("{dir}/lib64"), mark);
    }
    machine.toolkit("usr/local/cuda", 13000);
    machine.gpu(12090, [9, 0]);
    let shim = machine.library("libshortage.so", include_str!("shortage.c"), &[]);
    machine.set("LD_PRELOAD", shim).set("GPU_COMPUTE_SYS_TRACE", "1");
    let mut reasons = [("Too many open files", 0), ("memory", 0)];
    for moment in 1.. {
        let mut probe = Command::new(&PROBES[1].0);
        let run =
            machine.set("FAIL_AT", moment.to_string()).start(probe.args(["create", "create"]));
        if !run.0.contains("a call failed") {
            break;
        }
        if !run.0.ends_with("create 100\ncreate 100\n") {
            run.has("create 1\ncreate 100\n");
            let reason = reasons.iter_mut().find(|(it, _)| run.0.contains(it));
            reason.unwrap_or_else(|| panic!("{moment}: {}", run.0)).1 += 1;
        }
    }
    assert!(reasons.iter().all(|(_, count)| *count > 10), "{reasons:?}");
}

#[test]
fn an_inaccessible_directory_is_reported_and_an_execute_only_one_is_used() {
    const LIB: &str = "venv/lib/python3.12/site-packages/nvidia/cu13/lib";
    for (variable, value, dir, closed) in [
        ("VIRTUAL_ENV", "venv", LIB, "venv/lib"),
        ("VIRTUAL_ENV", "venv", LIB, LIB),
        ("LD_LIBRARY_PATH", "home/cuda/lib", "home/cuda/lib", "home"),
        ("CURAND_LIB_DIR", "own", "own", "own"),
        ("UNUSED", "", "usr/local/cuda/lib64", "usr/local"),
    ] {
        let mut machine = Machine::new("closed");
        machine.cuda_libraries(dir, 13);
        machine.point(variable, value);
        let [unread, unlisted, _] = [0o000, 0o111, 0o755].map(|mode| {
            fs::set_permissions(machine.path(closed), Permissions::from_mode(mode)).unwrap();
            let output =
                run_confined(machine.apply(&mut PROBES[1].command("load:curand kind:curand")));
            machine.text(&output.stdout)
        });
        unread.has(&format!("~/{closed}\"")).has("Permission denied").lacks("NotInstalled");
        unlisted.has(&format!("curand ~/{dir}/"));
    }
}
