//! Makes as many calls as the first argument says, to measure the instructions per call.

fn main() {
    let count: u64 = std::env::args().nth(1).and_then(|it| it.parse().ok()).expect("a count");
    let mut version = 0;
    for _ in 0..count {
        let _ = unsafe { gpu_compute_sys::curand::curandGetVersion(&mut version) };
    }
    assert_ne!(version, 0);
}
