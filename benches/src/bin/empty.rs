//! What sizes are measured from.

fn main() {}
