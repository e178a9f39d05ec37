//! Prints the nanoseconds that a failed search takes, including building its error message.

use std::time::Instant;

fn main() {
    let start = Instant::now();
    let outcome = gpu_compute_sys::curand::load();
    let elapsed = start.elapsed();
    assert!(outcome.is_err(), "found {outcome:?}");
    println!("{}", elapsed.as_nanos());
}
