//! Runs the steps that its arguments name, and prints what the bindings return.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::{CStr, c_int};
use std::ptr::{null, null_mut};
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, thread};

use gpu_compute_sys::{Library, LoadError};
use gpu_compute_sys::{cublas, cublas_lt, cudart, curand, opencl};
use gpu_compute_sys::{cublas::*, cudart::*, curand::*, opencl::*};

type Loaded = Result<&'static Library, LoadError>;

fn main() {
    for step in env::args().skip(1) {
        let words: Vec<&str> = step.splitn(3, ':').collect();
        match words[..] {
            ["load", name] => print_path(name, load(name)),
            ["load_from", path] => print_path("curand", unsafe { curand::load_from(path) }),
            ["kind", name] => println!("{name} {:?}", load(name).err().map(|error| error.kind())),
            ["kind_from", path] => {
                println!("{:?}", unsafe { curand::load_from(path) }.err().map(|it| it.kind()))
            }
            ["symbol", name, symbol] => call_symbol(load(name).unwrap(), symbol),
            ["create"] => println!("create {}", unsafe { cublasCreate(&mut null_mut()) }.0),
            ["platforms"] => {
                let mut count = 0;
                unsafe { clGetPlatformIDs(0, null_mut(), &mut count) };
                println!("{count} platforms");
            }
            ["version", name] => {
                let version = load(name).unwrap().version();
                println!("{name} {}", version.map_or("unknown".into(), |it| it.to_string()));
            }
            ["has", name, function] => println!("{function} {}", load(name).unwrap().has(function)),
            // SAFETY: no other thread is running.
            ["set", variable, value] => unsafe { env::set_var(variable, value) },
            ["cd", dir] => env::set_current_dir(dir).unwrap(),
            ["mapped", name] => {
                let maps = fs::read_to_string("/proc/self/maps").unwrap();
                println!("{name} mapped {}", maps.contains(&format!("/lib{name}.so")));
            }
            ["status"] => print_status(),
            ["failures"] => print_failures(),
            ["philox"] => println!("{:08x?}", philox()),
            ["call_64"] => {
                println!("{:?}", unsafe { cublasSscal_64(null_mut(), 0, &0.0, null_mut(), 1) })
            }
            ["tables"] => print_tables(),
            ["allocations"] => count_allocations(),
            ["race"] => race(),
            ["stack", kilobytes] => load_on_stack(kilobytes.parse().unwrap()),
            ["devices"] => println!("{:?}", unsafe { cudaGetDeviceCount(&mut 0) }),
            ["properties"] => {
                let status = unsafe { cudaGetDeviceProperties(&mut Default::default(), 0) };
                println!("properties {}", status.0);
            }
            _ => panic!("unknown step {step:?}"),
        }
    }
}

fn load(name: &str) -> Loaded {
    match name {
        "cudart" => cudart::load(),
        "curand" => curand::load(),
        "cublas" => cublas::load(),
        "cublasLt" => cublas_lt::load(),
        "OpenCL" => opencl::load(),
        _ => panic!("unknown library {name:?}"),
    }
}

fn print_path(name: &str, library: Loaded) {
    match library {
        Ok(library) => println!("{name} {}", library.path().display()),
        Err(error) => println!("{error}"),
    }
}

/// Calls `symbol` and prints the result. It must be a mock that takes nothing and returns a number.
fn call_symbol(library: &Library, symbol: &str) {
    let answer: Option<c_int> = library.symbol(symbol).map(|address| unsafe {
        std::mem::transmute::<*mut std::ffi::c_void, extern "C" fn() -> c_int>(address.as_ptr())()
    });
    println!("{symbol} {answer:?}");
}

fn print_status() {
    let status = unsafe { curandGetVersion(&mut 0) };
    let arm = match status {
        curandStatus::CURAND_STATUS_SUCCESS => "success",
        curandStatus::CURAND_STATUS_INTERNAL_ERROR => "internal error",
        _ => "wildcard",
    };
    println!("{status:?}, {arm}, is 9999: {}", status == curandStatus(9999));
}

/// Prints one call's result for each kind of return type. The calls are not valid on a library that
/// has the functions.
fn print_failures() {
    let (mut count, mut error) = (7, CL_SUCCESS);
    unsafe {
        println!("{:?}", curandGetVersion(&mut 0));
        println!("{:?}", cublasCreate(&mut null_mut()));
        println!("{:?}", cudaGetDeviceCount(&mut 0));
        println!("{} {count}", clGetPlatformIDs(0, null_mut(), &mut count));
        println!("{}", clFinish(null_mut()));
        println!("{:?} {error}", clCreateBuffer(null_mut(), 0, 1, null_mut(), &mut error));
        println!("{:?}", clCreateUserEvent(null_mut(), null_mut()));
        println!("{:?}", CStr::from_ptr(cudaGetErrorString(cudaError::cudaSuccess)));
    }
}

fn philox() -> [u32; 4] {
    let (mut generator, mut words) = (null_mut(), [0; 4]);
    let kind = curandRngType::CURAND_RNG_PSEUDO_PHILOX4_32_10;
    let statuses = unsafe {
        [
            curandCreateGeneratorHost(&mut generator, kind),
            curandGenerate(generator, words.as_mut_ptr(), words.len()),
            curandDestroyGenerator(generator),
        ]
    };
    assert_eq!(statuses, [curandStatus::CURAND_STATUS_SUCCESS; 3]);
    words
}

/// Prints, for each platform, the result of one function from each of three extension tables.
fn print_tables() {
    let (mut platforms, mut count) = ([null_mut(); 8], 0);
    assert_eq!(unsafe { clGetPlatformIDs(8, platforms.as_mut_ptr(), &mut count) }, CL_SUCCESS);
    for &platform in &platforms[..count as usize] {
        unsafe {
            let terminate = cl_khr_terminate_context::load(platform).clTerminateContextKHR;
            let retain = cl_khr_semaphore::load(platform).clRetainSemaphoreKHR;
            let finalize = cl_khr_command_buffer::load(platform).clFinalizeCommandBufferKHR;
            println!(
                "{:?} {:?} {:?}",
                terminate.map(|call| call(null_mut())),
                retain.map(|call| call(null_mut())),
                finalize.map(|call| call(null_mut())),
            );
        }
    }
}

struct Counting;
static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it passes everything on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn count_allocations() {
    let [first, later] = [1, 1000].map(|calls| {
        let before = ALLOCATIONS.load(Ordering::Relaxed);
        for _ in 0..calls {
            let _ = unsafe { (curandGetVersion(&mut 0), curandGenerateSeeds(null_mut())) };
            let _ = unsafe { clWaitForEvents(0, null()) };
        }
        ALLOCATIONS.load(Ordering::Relaxed) - before
    });
    println!("first calls allocate: {}, later allocations: {later}", first > 0);
}

/// Loads libraries on a pthread with exactly this much stack. `std::thread` would add to the size.
fn load_on_stack(kilobytes: usize) {
    type Attributes = [u64; 16];
    unsafe extern "C" {
        safe fn pthread_attr_init(attributes: &mut Attributes) -> c_int;
        fn pthread_attr_setstacksize(attributes: &mut Attributes, size: usize) -> c_int;
        fn pthread_create(
            thread: &mut usize,
            attributes: &Attributes,
            start: extern "C" fn(usize) -> usize,
            argument: usize,
        ) -> c_int;
        fn pthread_join(thread: usize, result: &mut usize) -> c_int;
    }
    extern "C" fn count_loaded(_: usize) -> usize {
        ["curand", "cudart", "OpenCL"].into_iter().filter(|name| load(name).is_ok()).count()
    }
    let (mut attributes, mut thread, mut count) = ([0; 16], 0, 0);
    assert_eq!(pthread_attr_init(&mut attributes), 0);
    unsafe {
        assert_eq!(pthread_attr_setstacksize(&mut attributes, kilobytes * 1024), 0);
        assert_eq!(pthread_create(&mut thread, &attributes, count_loaded, 0), 0);
        assert_eq!(pthread_join(thread, &mut count), 0);
    }
    println!("{count} loaded");
}

/// Races 64 threads on the first use of cuRAND. Half start with a call, and half with `load()`.
fn race() {
    let start = Barrier::new(64);
    let answer = |is_loading_first: bool| -> (c_int, &Library) {
        start.wait();
        let early = is_loading_first.then(curand::load);
        let mut version = 0;
        assert_eq!(unsafe { curandGetVersion(&mut version) }, curandStatus::CURAND_STATUS_SUCCESS);
        (version, early.unwrap_or_else(curand::load).unwrap())
    };
    let answers: Vec<(c_int, &Library)> = thread::scope(|scope| {
        let threads: Vec<_> = (0..64).map(|n| scope.spawn(move || answer(n % 2 == 0))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    let (version, library) = answers[0];
    let agreeing = answers.iter().filter(|it| it.0 == version && std::ptr::eq(it.1, library));
    println!("{} threads agree", agreeing.count());
}
