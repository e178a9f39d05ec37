//! An empty program, which is the baseline for binary sizes.

fn main() {}
