//! Prints the nanoseconds that the first call takes, including the search for the library.

use std::time::Instant;

fn main() {
    let (mut version, start) = (0, Instant::now());
    let _ = unsafe { gpu_compute_sys::curand::curandGetVersion(&mut version) };
    let elapsed = start.elapsed();
    assert_ne!(version, 0);
    println!("{}", elapsed.as_nanos());
}
