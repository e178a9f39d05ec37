//! Sums a buffer over several processes with NCCL. Features: `nccl`.
//!
//! Run directly, the example starts two processes on this machine, which may share one GPU. On a
//! cluster, a launcher starts each process with `RANK`, `WORLD_SIZE`, `LOCAL_RANK` (its GPU) and
//! `ROOT_ADDRESS`, a free `host:port` on the machine of rank 0.

use std::error::Error;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};
use std::ptr::null_mut;
use std::time::Duration;
use std::{env, thread};

use gpu_compute_sys::cudart::*;
use gpu_compute_sys::nccl::{self, *};
use gpu_compute_sys::status::Check;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const LENGTH: usize = 1 << 16;

fn main() -> Outcome {
    nccl::load()?;
    if env::var_os("RANK").is_none() {
        return launch(2);
    }
    let variable = |name: &str| env::var(name).map_err(|error| format!("{name}: {error}"));
    let (rank, ranks): (i32, i32) = (variable("RANK")?.parse()?, variable("WORLD_SIZE")?.parse()?);
    unsafe { cudaSetDevice(variable("LOCAL_RANK")?.parse()?) }.result()?;
    let id = share_id(rank, ranks, &variable("ROOT_ADDRESS")?)?;

    let sums = sum_over_ranks(id, rank, ranks, vec![(rank + 1) as f32; LENGTH])?;
    assert_eq!(sums, [(ranks * (ranks + 1) / 2) as f32; LENGTH]);
    println!("rank {rank} of {ranks}: each of {LENGTH} sums is {}", sums[0]);
    Ok(())
}

/// Returns the communicator's id. Rank 0 creates it, and the other ranks fetch it over TCP.
fn share_id(rank: i32, ranks: i32, root: &str) -> Outcome<ncclUniqueId> {
    let mut id = ncclUniqueId::default();
    if rank == 0 {
        unsafe { ncclGetUniqueId(&mut id) }.result()?;
        for other in TcpListener::bind(root)?.incoming().take(ranks as usize - 1) {
            other?.write_all(&id.internal.map(|byte| byte.to_ne_bytes()[0]))?;
        }
        return Ok(id);
    }
    // Retry, because rank 0 may start up to a minute later.
    let connect = |_| {
        TcpStream::connect(root).inspect_err(|_| thread::sleep(Duration::from_millis(100))).ok()
    };
    let mut bytes = [0; NCCL_UNIQUE_ID_BYTES];
    (0..600)
        .find_map(connect)
        .ok_or(format!("rank 0 does not answer at {root}"))?
        .read_exact(&mut bytes)?;
    Ok(ncclUniqueId { internal: bytes.map(|byte| byte as _) })
}

fn sum_over_ranks(
    id: ncclUniqueId,
    rank: i32,
    ranks: i32,
    mut values: Vec<f32>,
) -> Outcome<Vec<f32>> {
    let (mut comm, mut stream, mut buffer) = (null_mut(), null_mut(), null_mut());
    let (host, size, any) =
        (values.as_mut_ptr().cast(), size_of_val(&*values), cudaMemcpyKind::cudaMemcpyDefault);
    let (float, sum) = (ncclDataType_t::ncclFloat32, ncclRedOp_t::ncclSum);
    unsafe {
        ncclCommInitRank(&mut comm, ranks, id, rank).result()?;
        cudaStreamCreate(&mut stream).result()?;
        cudaMalloc(&mut buffer, size).result()?;
        cudaMemcpyAsync(buffer, host, size, any, stream).result()?;
        ncclAllReduce(buffer, buffer, values.len(), float, sum, comm, stream).result()?;
        cudaMemcpyAsync(host, buffer, size, any, stream).result()?;
        cudaStreamSynchronize(stream).result()?;
        ncclCommDestroy(comm).result()?;
        cudaFree(buffer).result()?;
        cudaStreamDestroy(stream).result()?;
    }
    Ok(values)
}

/// Starts one process per rank on this machine, as a cluster's launcher would.
fn launch(ranks: i32) -> Outcome {
    let mut gpus = 0;
    unsafe { cudaGetDeviceCount(&mut gpus) }.result()?;
    let root = TcpListener::bind("127.0.0.1:0")?.local_addr()?.to_string();
    let start = |rank: i32| {
        let mut process = Command::new(env::current_exe()?);
        let numbers = [("RANK", rank), ("WORLD_SIZE", ranks), ("LOCAL_RANK", rank % gpus)];
        process
            .envs(numbers.map(|(name, value)| (name, value.to_string())))
            .env("ROOT_ADDRESS", &root);
        if gpus < ranks {
            // NCCL lets ranks share a GPU only if they appear to be on different hosts.
            process.env("NCCL_HOSTID", rank.to_string()).env("NCCL_NET", "Socket");
            process.env("NCCL_SOCKET_IFNAME", "lo").env("NCCL_IB_DISABLE", "1");
        }
        process.spawn()
    };
    let mut processes: Vec<Child> = (0..ranks).map(start).collect::<Result<_, _>>()?;
    // If one rank fails, kill the others, which would wait for it forever.
    while let Some(mut process) = processes.pop() {
        match process.try_wait()? {
            Some(status) if status.success() => {}
            Some(status) => {
                processes.iter_mut().try_for_each(Child::kill)?;
                return Err(format!("a rank failed with {status}").into());
            }
            None => processes.insert(0, process),
        }
        thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}
