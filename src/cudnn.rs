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
//! # Building a graph
//!
//! The graph API describes everything with descriptors. For each one, call
//! [`cudnnBackendCreateDescriptor`] with [its kind](cudnnBackendDescriptorType_t), then
//! [`cudnnBackendSetAttribute`] for each attribute, and then [`cudnnBackendFinalize`]. The docs of a
//! kind list the attributes that it requires. The docs of [an attribute](cudnnBackendAttributeName_t)
//! give its element type and count, and those of [an element type](cudnnBackendAttributeType_t) give
//! its Rust type. Build the descriptors in this order:
//!
//! 1. A `TENSOR` for each input and output, each with an ID of your choice.
//! 2. An `OPERATION_*` for each operation on those tensors.
//! 3. An `OPERATIONGRAPH` of the operations.
//! 4. An `ENGINEHEUR` for the graph. Read its `RESULTS` into empty `ENGINECFG` descriptors.
//! 5. An `EXECUTION_PLAN` from the first configuration with which it can be finalized. Read its
//!    `WORKSPACE_SIZE`, and allocate that much device memory.
//! 6. A `VARIANT_PACK`, which pairs each tensor's ID with its memory.
//!
//! [`cudnnBackendExecute`] then runs the plan. `examples/convolution.rs` and `examples/attention.rs`
//! are whole programs.
//!
//! # Loading
//!
//! cuDNN ends the process if it lacks cuBLASLt, and can mix the files of two installs. To prevent
//! both, this crate opens cuDNN at run time in every link mode, and each sub-library when a call
//! first needs it. Without `std`, cuDNN is linked and behaves as in C.
//!
//! A function returns `CUDNN_STATUS_NOT_INITIALIZED` if cuDNN 9 is not installed, and
//! `CUDNN_STATUS_NOT_SUPPORTED` if the release lacks the function or the install lacks
//! [what the function needs](crate::manual::linking#cudnn). cuDNN returns these statuses too, so use
//! `load` and `Library::has` to tell the cases apart.
//!
#![cfg_attr(doc, doc = include_str!("generated/cudnn.md"))]

mod status_codes;

pub use crate::generated::cudnn::*;
pub use status_codes::*;

loader!(CUDNN, "cudnn", version from cudnnGetProperty);
