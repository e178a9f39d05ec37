//! `cargo xtask stress`: run-time loading under races and under valgrind, on the real libraries.

use std::process::Command;

use testkit::probe::{PHILOX, Probe, on_bare_machine};
use testkit::process::{Run, root, work_dir};
use testkit::releases::Release;
use testkit::setup::{system, wheels};

#[test]
fn threads_that_race_on_the_first_call_get_one_library() {
    let toolkit = wheels::toolkit(Release::newest()).unwrap().root();
    for probe in Probe::loading().unwrap() {
        for _ in 0..1000 {
            let printed = probe.command("race").env("CUDA_PATH", &toolkit).read().unwrap();
            assert_eq!(printed, "64 threads agree\n");
        }
    }
}

#[test]
fn valgrind_finds_no_error_in_loading_or_in_failing_to() {
    system::install(&["valgrind"]).unwrap();
    let suppressions = root().join("tests/system/tests/stress.supp");
    let toolkit = wheels::toolkit(Release::newest()).unwrap().root();
    for probe in Probe::loading().unwrap() {
        let valgrind = |steps: &str| {
            let mut valgrind = Command::new("/usr/bin/valgrind");
            valgrind.args(["--quiet", "--error-exitcode=1", "--leak-check=full"]);
            valgrind.args(["--errors-for-leak-kinds=definite", "--show-leak-kinds=definite"]);
            valgrind.arg(format!("--suppressions={}", suppressions.display()));
            on_bare_machine(&mut valgrind).arg(&probe.0).args(steps.split(' '));
            valgrind
        };
        let mut loading = valgrind("philox load:cudart version:cublas version:OpenCL race");
        loading.env("CUDA_PATH", &toolkit).env_remove("GPU_COMPUTE_SYS_SYSROOT");
        assert!(loading.read().unwrap().starts_with(PHILOX));
        let failing = valgrind("load:curand load_from:/nonexistent failures").read().unwrap();
        assert!(failing.starts_with("cannot load cuRAND"));
    }
}

#[test]
fn the_searchs_instruction_count_is_linear_in_the_length_of_ld_library_path() {
    system::install(&["valgrind"]).unwrap();
    let (probe, dir) =
        (Probe::build("runtime", "release", Vec::new()).unwrap(), work_dir("long-path").unwrap());
    let [short, long] = [300, 3000].map(|count| -> u64 {
        let entries: Vec<String> = (0..count).map(|entry| entry.to_string()).collect();
        entries.iter().for_each(|entry| std::fs::create_dir_all(dir.join(entry)).unwrap());
        let mut callgrind = Command::new("/usr/bin/valgrind");
        callgrind.args(["--tool=callgrind", "--callgrind-out-file=/dev/stdout"]).arg(&probe.0);
        // The program sets the variable itself, since glibc's start-up is quadratic in its length.
        let list: String = entries.iter().map(|entry| format!("/proc/self/cwd/{entry}:")).collect();
        callgrind.args([&format!("set:LD_LIBRARY_PATH:{list}"), "kind:curand"]).current_dir(&dir);
        let profile = on_bare_machine(&mut callgrind).read().unwrap();
        profile.lines().find_map(|line| line.strip_prefix("summary: ")).unwrap().parse().unwrap()
    });
    assert!((5 * short..11 * short).contains(&long), "{long} against {short}");
}
