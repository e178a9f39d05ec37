//! usage: kernel-check gpu|no-gpu

fn main() {
    match std::env::args().nth(1).as_deref() {
        Some("gpu") => kernel_plugin::check(true),
        Some("no-gpu") => kernel_plugin::check(false),
        _ => panic!("usage: kernel-check gpu|no-gpu"),
    }
}
