//! cuDNN 9: convolutions, attention, normalization and the other layers of neural networks.
//!
//! ```
//! use gpu_compute_sys::{cudnn::*, status::Check};
//!
//! let (mut images, mut size) = (std::ptr::null_mut(), 0);
//! let (layout, half) = (cudnnTensorFormat_t::CUDNN_TENSOR_NHWC, cudnnDataType_t::CUDNN_DATA_HALF);
//! unsafe {
//!     // Descriptors need no GPU.
//!     cudnnCreateTensorDescriptor(&mut images).result()?;
//!     cudnnSetTensor4dDescriptor(images, layout, half, 8, 3, 32, 32).result()?;
//!     cudnnGetTensorSizeInBytes(images, &mut size).result()?;
//!     cudnnDestroyTensorDescriptor(images).result()?;
//! }
//! assert_eq!(size, 8 * 3 * 32 * 32 * 2);
//! # Ok::<(), cudnnStatus_t>(())
//! ```
//!
//! `examples/convolution.rs` uses the graph API, whose attributes' docs give the types of their
//! values.
//!
//! cuDNN ends the process if it lacks cuBLASLt, and mixes the files of two installs. So with `std`
//! it is opened at run time in every link mode, and each sub-library when a call first needs it.
//! Without `std` it is linked, and behaves as in C.
//!
//! A call that cannot be made returns `CUDNN_STATUS_NOT_INITIALIZED` with no cuDNN 9, and
//! `CUDNN_STATUS_NOT_SUPPORTED` if the release lacks the function or the install lacks
//! [what the function needs](crate::manual::linking#cudnn). `load` and `Library::has` tell those from
//! cuDNN's own. The thousands of a status are its category.
//!
#![cfg_attr(doc, doc = include_str!("generated/cudnn.md"))]

pub use crate::generated::cudnn::*;

loader!(CUDNN, "cudnn", version from cudnnGetProperty);
