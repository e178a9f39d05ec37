//! Seeded random trees and variables, given to the build script and to a running program.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;

use fastrand::Rng;

use crate::machine::{HOST, Machine, PROBES, cuda_file_names, run_confined};

const VARIABLES: &str = "CUDA_PATH CUDA_HOME CUDA_ROOT VIRTUAL_ENV CONDA_PREFIX LD_LIBRARY_PATH \
    PATH ProgramFiles CUBLAS_LIB_DIR CURAND_INCLUDE_DIR OPENCL_LIB_DIR";

fn dir_name(random: &mut Rng) -> PathBuf {
    let names: [&[u8]; 16] = [
        b"usr/local/cuda-12.5",
        b"usr/local/cuda-99999999999999999999.1.2.3.4",
        b"usr/local/cuda\ncargo::rustc-cfg=injected",
        b"usr/local/cuda-13\xFF",
        b"opt/cuda\rcargo::rustc-cfg=injected",
        b"usr",
        b"env",
        b"env/lib/python3.12/site-packages/nvidia/cu13",
        b"env/lib/python\ncargo:rustc-cfg=injected\n/site-packages/nvidia/cublas",
        b"a\ncargo::rustc-cfg=injected\n",
        b"\xC3\x28",
        b" spaces and $(words) ",
        b"colon:semicolon;comma,equals=",
        b"--option",
        &[b'x'; 250],
        "ünï\u{2028}çode".as_bytes(),
    ];
    OsString::from_vec(names[random.usize(..names.len())].to_vec()).into()
}

fn inject(machine: &Machine, random: &mut Rng) -> PathBuf {
    let root = machine.path(dir_name(random));
    if fs::create_dir_all(root.join("lib")).is_err() {
        return root;
    }
    let library = root.join("lib").join(&cuda_file_names(12)[random.usize(..4)]);
    // Ignore failures: an earlier round may have taken the path, which is an equally good input.
    let _ = match random.u8(..9) {
        0 => symlink(root.join("lib64"), root.join("lib64")),
        1 => symlink(&library, &library),
        2 => symlink(&machine.root, root.join("include")),
        3 => fs::create_dir(library),
        4 if !library.exists() => Command::new("mkfifo").arg(library).output().map(drop),
        5 => fs::set_permissions(root.join("lib"), Permissions::from_mode(0o000)),
        _ => {
            let _ =
                fs::remove_dir_all(root.join("lib")).and(fs::remove_dir_all(root.join("include")));
            machine.cuda_libraries(root.join("lib"), 12);
            machine.cuda_headers(root.join("include"), 12000);
            machine.empty_library(root.join("lib/libOpenCL.so.1"));
            machine.empty_library(root.join("lib/libcublas.so.14\ncargo::rustc-cfg=injected"));
            Ok(())
        }
    };
    root
}

#[test]
fn odd_trees_and_variables_cause_no_crash_hang_or_second_directive() {
    let (mut linked, mut refused, mut unreadable) = (0, 0, 0);
    for seed in 0..300 {
        let (mut random, mut machine) = (Rng::with_seed(seed), Machine::new("odd"));
        let roots: Vec<PathBuf> =
            (0..random.usize(1..6)).map(|_| inject(&machine, &mut random)).collect();
        for variable in VARIABLES.split(' ') {
            let root = &roots[random.usize(..roots.len())];
            match random.u8(..24) {
                0 | 1 => machine.set(variable, root),
                2 | 3 => machine.set(variable, root.join("lib")),
                4 => machine.set(variable, dir_name(&mut random)),
                5 => machine.set(variable, "/long".repeat(random.usize(1..20_000))),
                _ => &mut machine,
            };
        }
        machine.set(
            "GPU_COMPUTE_SYS_LINK",
            ["", "", "shared", "static", "runtime"][random.usize(..5)],
        );
        machine.set("GPU_COMPUTE_SYS_PRINT_CONFIG", "1");

        let target = if random.u8(..8) == 0 { "x86_64-pc-windows-msvc" } else { HOST };
        let build = run_confined(&machine.build_script(target));
        assert!(matches!(build.status.code(), Some(0 | 1)), "seed {seed}: {build:?}");
        let directives = String::from_utf8(build.stdout).unwrap();
        for line in directives.split(['\n', '\r']).filter(|line| !line.is_empty()) {
            let is_ours =
                line.starts_with("cargo::") && !line.starts_with("cargo::rustc-cfg=injected");
            assert!(is_ours, "seed {seed}: {line}");
        }
        linked += usize::from(directives.contains("link-lib"));
        refused += usize::from(build.stderr.starts_with(b"gpu-compute-sys: "));
        unreadable +=
            usize::from(String::from_utf8_lossy(&build.stderr).contains("Permission denied"));

        let run =
            run_confined(machine.apply(&mut PROBES[0].command("load:cublas load:OpenCL failures")));
        assert!(run.status.success(), "seed {seed}: {run:?}");
        for root in roots {
            let _ = fs::set_permissions(root.join("lib"), Permissions::from_mode(0o755));
        }
    }
    assert!(linked > 20 && refused > 20 && unreadable > 0, "{linked} {refused} {unreadable}");
}
