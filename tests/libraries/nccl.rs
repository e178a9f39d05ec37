//! NCCL by itself, and between two processes on one GPU.

use std::ffi::CStr;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::ptr::null_mut;

use gpu_compute_sys::cudart::*;
use gpu_compute_sys::nccl::{self, *};

use crate::support::{Buffer, Status};

const INT: ncclDataType_t = ncclDataType_t::ncclInt32;
const SUM: ncclRedOp_t = ncclRedOp_t::ncclSum;

fn minor_version() -> u32 {
    nccl::load().unwrap().version().unwrap().minor
}

#[test]
fn the_version_is_the_librarys_own() {
    let (version, mut code) = (nccl::load().unwrap().version().unwrap(), 0);
    println!("using NCCL {version}");
    unsafe { ncclGetVersion(&mut code).check() };
    assert_eq!(code as u32, 20_000 + 100 * version.minor + version.patch);
    assert_eq!(version.major, 2);
}

#[test]
fn statuses_have_texts_and_groups_must_be_opened() {
    unsafe {
        assert_eq!(CStr::from_ptr(ncclGetErrorString(ncclResult_t::ncclSuccess)), c"no error");
        assert_eq!(ncclGroupEnd(), ncclResult_t::ncclInvalidUsage);
        ncclGroupStart().check();
        ncclGroupEnd().check();
    }
}

#[test]
fn unique_ids_differ() {
    let mut ids = [ncclUniqueId::default(); 2];
    ids.iter_mut().for_each(|id| unsafe { ncclGetUniqueId(id).check() });
    assert_ne!(ids[0], ids[1]);
}

#[test]
fn a_function_that_the_release_lacks_returns_a_status() {
    let has_it = minor_version() >= 22;
    assert_eq!(nccl::load().unwrap().has("ncclGroupSimulateEnd"), has_it);
    let status = unsafe {
        ncclGroupStart().check();
        ncclGroupSimulateEnd(&mut ncclSimInfo_t::default())
    };
    if !has_it {
        unsafe { ncclGroupEnd().check() };
    }
    let expected = if has_it { ncclResult_t::ncclSuccess } else { ncclResult_t::ncclInvalidUsage };
    assert_eq!(status, expected);
}

#[test]
fn a_struct_starts_from_its_initializer() {
    let config = ncclConfig_t::default();
    assert_eq!(config, NCCL_CONFIG_INITIALIZER);
    assert_eq!((config.size, config.blocking), (size_of::<ncclConfig_t>(), i32::MIN));
    assert_eq!(ncclCollConfig_t::default().forceAlgSelection, 1);
    assert_eq!(ncclSimInfo_t::default().estimatedTime, -1f32);
    assert_eq!(ncclEncryptionConfig_t::default(), NCCL_ENCRYPTION_CONFIG_INITIALIZER);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn two_ranks_exchange_the_right_values() {
    if let Ok(id) = std::env::var("NCCL_TEST_ID") {
        return unsafe { run_rank(&id) };
    }
    let mut first = start_rank("first", "");
    let mut lines = BufReader::new(first.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
    let id = lines.find_map(|line| Some(line.split_once("id: ")?.1.to_owned()));
    let second = start_rank("second", &id.expect("the first rank gives its id"));
    for rank in [first, second] {
        let output = rank.wait_with_output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
    }
}

/// Runs the same test in a child process as one rank. NCCL lets two ranks share a GPU only if they
/// appear to be on different hosts.
fn start_rank(host: &str, id: &str) -> Child {
    let mut rank = Command::new(std::env::current_exe().unwrap());
    rank.args(["--ignored", "--nocapture", "nccl::two_ranks"]).stdout(Stdio::piped());
    rank.envs([("NCCL_TEST_ID", id), ("NCCL_HOSTID", host), ("NCCL_NET", "Socket")]);
    rank.envs([("NCCL_SOCKET_IFNAME", "lo"), ("NCCL_IB_DISABLE", "1")]).spawn().unwrap()
}

/// Runs the collectives as one of the two ranks. `given_id` is empty for the first rank.
unsafe fn run_rank(given_id: &str) {
    let (rank, mut id) = (i32::from(!given_id.is_empty()), ncclUniqueId::default());
    let (mut comm, mut stream): (_, cudaStream_t) = (null_mut(), null_mut());
    let mine = Buffer::from(&[1, 2, 3, 4].map(|it| it + 10 * rank));
    let from = mine.pointer.cast();
    unsafe {
        if rank == 0 {
            ncclGetUniqueId(&mut id).check();
            println!("id: {}", id.internal.map(|it| it.to_string()).join(" "));
        } else {
            id.internal
                .iter_mut()
                .zip(given_id.split(' '))
                .for_each(|(to, it)| *to = it.parse().unwrap());
        }
        cudaStreamCreate(&mut stream).check();
        ncclCommInitRankConfig(&mut comm, 2, id, rank, &mut ncclConfig_t::default()).check();
        let (mut count, mut own) = (0, -1);
        ncclCommCount(comm, &mut count).check();
        ncclCommUserRank(comm, &mut own).check();
        assert_eq!((count, own), (2, rank));

        let received = |length: usize, call: &dyn Fn(*mut std::ffi::c_void) -> ncclResult_t| {
            let result = Buffer::from(&vec![-1; length]);
            call(result.pointer.cast()).check();
            cudaStreamSynchronize(stream).check();
            result.to_vec()
        };
        let sums = [12, 14, 16, 18];
        assert_eq!(received(4, &|to| ncclAllReduce(from, to, 4, INT, SUM, comm, stream)), sums);
        assert_eq!(
            received(4, &|to| ncclBroadcast(from, to, 4, INT, 1, comm, stream)),
            [11, 12, 13, 14]
        );
        assert_eq!(
            received(4, &|to| ncclAllGather(from, to, 2, INT, comm, stream)),
            [1, 2, 11, 12]
        );
        let block = received(2, &|to| ncclReduceScatter(from, to, 2, INT, SUM, comm, stream));
        assert_eq!(block, sums[2 * rank as usize..][..2]);
        let others = received(4, &|to| {
            ncclGroupStart().check();
            ncclSend(from, 4, INT, 1 - rank, comm, stream).check();
            ncclRecv(to, 4, INT, 1 - rank, comm, stream).check();
            ncclGroupEnd()
        });
        assert_eq!(others, [1, 2, 3, 4].map(|it| it + 10 * (1 - rank)));
        ncclCommDestroy(comm).check();
    }
}
