//! OpenCL on real drivers under real ICD loaders.

mod drivers;
mod headers;
mod installs;
mod judging;
mod layer;
mod rust_driver;

/// The ICD loader is opened at run time, so that one build works with all of them.
const FEATURES: &str = "--no-default-features --features opencl,dynamic-loading";
