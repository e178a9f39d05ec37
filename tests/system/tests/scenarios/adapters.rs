//! Checks that adapters preserve a pending error, and keep a result if an extra query fails.

use std::process::Command;

use crate::building::program;
use crate::machine::Machine;

const MAIN: &str = r#"use gpu_compute_sys::cudart::{self, *};
use std::mem::{MaybeUninit, transmute};
use std::ptr::{null, null_mut};

fn main() { unsafe {
    let in_c = cudart::load().unwrap().symbol("cudaPeekAtLastError").unwrap();
    let in_c: extern "C" fn() -> u32 = transmute(in_c);
    let (mut sampling, mut attributes) = (cudaTextureDesc::default(), MaybeUninit::<cudaFuncAttributes>::uninit());
    attributes.as_mut_ptr().write_bytes(0x55, 1);
    let mut calls: [(&str, &mut dyn FnMut() -> cudaError); 5] = [
        ("refused", &mut || cudaUnbindTexture(null())),
        ("texture", &mut || cudaGetTextureObjectTextureDesc(&mut sampling, 1)),
        ("function", &mut || cudaFuncGetAttributes(attributes.as_mut_ptr(), null())),
        ("device", &mut || cudaGetDeviceProperties(&mut Default::default(), 0)),
        ("entry point", &mut || cudaGetDriverEntryPoint(c"cuInit".as_ptr(), &mut null_mut(), 0, null_mut())),
    ];
    for (name, call) in &mut calls {
        for has_pending_error in [false, true] {
            if has_pending_error { let _ = cudaSetDevice(-1); }
            let status = call().0;
            print!("{name}: {status}, C {}, Rust {}; ", in_c(), cudaGetLastError().0);
            assert_eq!((in_c(), cudaGetLastError().0), (0, 0));
        }
        println!();
    }
    let attributes = attributes.assume_init();
    println!("{:?} {} {}", sampling.borderColor, attributes.requiredClusterWidth, attributes.sharedMemoryMode.0);
} }"#;

/// A mock runtime on a CUDA 12.2 driver. An adapter's extra queries fail with status 1.
const RUNTIME: &str = r#"
    #include <stdlib.h>
    static int last;
    static int fail_in_driver(void) { return 400; }
    int cudaRuntimeGetVersion(int *version) { *version = 12040; return 0; }
    int cudaDriverGetVersion(int *version) {
        if (getenv("NO_VERSION")) return last = 1;
        *version = 12020;
        return 0;
    }
    int cudaPeekAtLastError(void) { return last; }
    int cudaGetLastError(void) { int taken = last; last = 0; return taken; }
    int cudaSetDevice(void) { return last = 101; }
    int cudaGetDriverEntryPoint(char *name, void **function) {
        if (!getenv("FAILING_DRIVER")) return last = 1;
        *function = fail_in_driver;
        return 0;
    }
    int cudaDeviceGetAttribute(void) { return last = 1; }
    int cudaGetDeviceProperties(void) { return 0; }
    int cudaGetDeviceProperties_v2(void) { return 0; }
    int cudaGetTextureObjectTextureDesc(float *fields) { fields[7] = 0.5; return 0; }
    int cudaFuncGetAttributes(int *fields) { fields[14] = 7; return 0; }"#;

#[test]
fn runtime_adapters_clear_only_their_own_errors_and_ignore_failed_queries() {
    let mut machine = Machine::new("adapters");
    machine.library("12/libcudart.so.12", RUNTIME, &[]);
    machine.library("11/libcudart.so.11.0", &RUNTIME.replace("Properties_v2", "Unused"), &[]);
    let program = program("runtime-calls", "cudart", MAIN);
    let run = |machine: &Machine| machine.start(&mut Command::new(&program));

    let answers = "[0.0, 0.5, 0.0, 0.0] 7 0\n";
    run(machine.point("CUDART_LIB_DIR", "12"))
        .has("refused: 302, C 0, Rust 302; refused: 302, C 101, Rust 302;")
        .has("texture: 0, C 0, Rust 0; texture: 0, C 1, Rust 101;")
        .has("function: 0, C 0, Rust 0; function: 0, C 101, Rust 101;")
        .has("device: 0, C 0, Rust 0; device: 0, C 1, Rust 101;")
        .has(answers);
    // Here an adapter makes the caller's own call, so its failure must be reported.
    run(machine.point("CUDART_LIB_DIR", "11"))
        .has("entry point: 1, C 1, Rust 1; entry point: 1, C 1,");
    run(machine.point("CUDART_LIB_DIR", "12").set("FAILING_DRIVER", "1")).has(answers);
    run(machine.set("NO_VERSION", "1")).has("function: 0, C 0, Rust 0;").has(answers);
}

const DRIVER_MAIN: &str = r#"use gpu_compute_sys::driver::*;
use std::ptr::null_mut;

fn main() { unsafe {
    let (mut green, mut count, mut edges) = (7 as _, 7, 7 as _);
    let stream = cuStreamGetCtx_v2(null_mut(), &mut null_mut(), &mut green).0;
    let capture = cuStreamGetCaptureInfo(null_mut(), null_mut(), null_mut(), null_mut(), &mut std::ptr::null(), &mut edges, &mut count).0;
    println!("{stream} {green:?}, {capture} {count} {edges:?}, {}", cuCtxSynchronize_v2(1 as _).0);
} }"#;

/// A mock CUDA 12.4 driver without the capture query of 12.3. Each failing call has its own status.
const DRIVER: &str = "
    int cuDriverGetVersion(int *version) { *version = 12040; return 0; }
    int cuStreamGetGreenCtx(void) { return 400; }
    int cuStreamGetCtx(void) { return 0; }
    int cuStreamGetCaptureInfo_v2(void) { return 906; }
    int cuCtxPushCurrent_v2(void) { return 0; }
    int cuCtxSynchronize(void) { return 0; }
    int cuCtxPopCurrent_v2(void) { return 201; }";

#[test]
fn the_drivers_adapters_report_each_failure_and_then_write_nothing() {
    let machine = Machine::new("driver-adapters");
    machine.library("usr/lib/libcuda.so.1", DRIVER, &[]);
    let program = program("driver-calls", "driver", DRIVER_MAIN);
    machine.start(&mut Command::new(program)).has("400 0x7, 906 7 0x7, 201\n");
}
