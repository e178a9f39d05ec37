//! Device memory that two processes share.

use std::io::{Read, Write};
use std::process::{Command, Stdio};

use gpu_compute_sys::cudart::*;

use super::setup::use_the_runtimes_context;
use crate::support::{Buffer, Status};

/// The variable that is set in the second process, which runs this same test.
const IS_CHILD: &str = "KERNELS_TEST_IS_IPC_GUEST";

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn another_process_reads_and_writes_our_memory() {
    use_the_runtimes_context();
    if std::env::var_os(IS_CHILD).is_some() { reverse_the_owners_bytes() } else { export_buffer() }
}

fn export_buffer() {
    let (memory, mut handle) = (Buffer::from(&[1u8, 2, 3, 4]), cudaIpcMemHandle_t::default());
    unsafe {
        cudaDeviceSynchronize().check();
        cudaIpcGetMemHandle(&mut handle, memory.pointer.cast()).check();
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .args(["--ignored", "ipc::"])
        .env(IS_CHILD, "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut guest = command.spawn().unwrap();
    guest
        .stdin
        .take()
        .unwrap()
        .write_all(&handle.reserved.map(|byte| byte.to_ne_bytes()[0]))
        .unwrap();
    let output = guest.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    assert_eq!(memory.to_vec(), [4, 3, 2, 1]);
}

fn reverse_the_owners_bytes() {
    let (mut handle, mut memory, mut bytes) =
        ([0; CUDA_IPC_HANDLE_SIZE], std::ptr::null_mut(), [0u8; 4]);
    std::io::stdin().read_exact(&mut handle).unwrap();
    let handle =
        cudaIpcMemHandle_t { reserved: handle.map(|byte| std::ffi::c_char::from_ne_bytes([byte])) };
    unsafe {
        cudaIpcOpenMemHandle(&mut memory, handle, cudaIpcMemLazyEnablePeerAccess).check();
        cudaMemcpy(bytes.as_mut_ptr().cast(), memory, 4, cudaMemcpyKind::cudaMemcpyDefault).check();
        bytes.reverse();
        cudaMemcpy(memory, bytes.as_ptr().cast(), 4, cudaMemcpyKind::cudaMemcpyDefault).check();
        cudaDeviceSynchronize().check();
        cudaIpcCloseMemHandle(memory).check();
    }
}
