//! The fields that an old runtime lacks, with drivers older or newer than the GPU test machine's.

use std::process::Command;

use crate::building::program;
use crate::machine::Machine;

const MAIN: &str = r#"use gpu_compute_sys::cudart::*;
fn main() {
    let (mut device, mut pointer) = (cudaDeviceProp::default(), cudaPointerAttributes::default());
    unsafe { (cudaGetDeviceProperties(&mut device, 0), cudaPointerGetAttributes(&mut pointer, 1 as _)) };
    let fields = [device.memoryPoolsSupported, device.clusterLaunch, device.hostNumaId];
    println!("{fields:?} {} {}", pointer.localityDomainOrdinal(), unsafe { cudaGetLastError() });
}"#;

/// A mock CUDA 11.8 runtime. Each attribute's value is its own number, and an old driver rejects
/// attributes above the last one that it knows.
const RUNTIME: &str = r#"
    #include <stdlib.h>
    static int last;
    static int driver(void) { return atoi(getenv("DRIVER")); }
    static int get_pointer_attributes(int count, int *kinds, int **values) { *values[0] = kinds[0]; return 0; }
    int cudaRuntimeGetVersion(int *version) { *version = 11080; return 0; }
    int cudaDriverGetVersion(int *version) { *version = driver(); return 0; }
    int cudaGetLastError(void) { return last; }
    int cudaPeekAtLastError(void) { return last; }
    int cudaGetDeviceProperties(void) { return 0; }
    int cudaPointerGetAttributes(int *type) { *type = 2; return 0; }
    int cudaGetDriverEntryPoint(char *name, void **function) { *function = get_pointer_attributes; return 0; }
    int cudaDeviceGetAttribute(int *value, int attribute) {
        if (driver() == 11040 && attribute > 119) return last = 1;
        *value = attribute;
        return 0;
    }"#;

#[test]
fn newer_fields_are_queried_from_a_driver_that_has_them_and_otherwise_default() {
    let mut machine = Machine::new("old-drivers");
    machine.library("cuda/libcudart.so.11.0", RUNTIME, &[]);
    let program = program("newer-fields", "cudart", MAIN);
    machine.point("CUDART_LIB_DIR", "cuda");
    for (driver, answers) in [("11040", "[115, 0, -1] -1"), ("13040", "[115, 120, 134] 22")] {
        let printed = machine.set("DRIVER", driver).start(&mut Command::new(&program));
        printed.has(&format!("{answers} cudaSuccess"));
    }
}
