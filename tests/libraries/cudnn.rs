//! Compares cuDNN's older API with results computed on the CPU. `examples/convolution.rs` does the
//! same for the graph API.

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

use gpu_compute_sys::cudnn::{self, *};

use crate::support::{Buffer, Status, largest_difference, random_values};

const FLOAT: cudnnDataType_t = cudnnDataType_t::CUDNN_DATA_FLOAT;
const NCHW: cudnnTensorFormat_t = cudnnTensorFormat_t::CUDNN_TENSOR_NCHW;
const ONE: *const c_void = (&1f32 as *const f32).cast();
const ZERO: *const c_void = (&0f32 as *const f32).cast();

/// The shapes of the images, filter and result of a convolution with stride 2 and padding 1.
const SHAPES: [[usize; 4]; 3] = [[2, 3, 8, 6], [4, 3, 3, 3], [2, 4, 4, 3]];

fn made<T>(create: unsafe extern "C" fn(*mut *mut T) -> cudnnStatus_t) -> *mut T {
    let mut object = null_mut();
    unsafe { create(&mut object).check() };
    object
}

fn tensor(shape: [usize; 4]) -> cudnnTensorDescriptor_t {
    let (tensor, [n, c, h, w]) = (made(cudnnCreateTensorDescriptor), shape.map(|it| it as i32));
    unsafe { cudnnSetTensor4dDescriptor(tensor, NCHW, FLOAT, n, c, h, w).check() };
    tensor
}

fn convolution() -> (cudnnFilterDescriptor_t, cudnnConvolutionDescriptor_t) {
    let (filter, convolution) =
        (made(cudnnCreateFilterDescriptor), made(cudnnCreateConvolutionDescriptor));
    let ([k, c, h, w], mode) =
        (SHAPES[1].map(|it| it as i32), cudnnConvolutionMode_t::CUDNN_CROSS_CORRELATION);
    unsafe {
        cudnnSetFilter4dDescriptor(filter, FLOAT, NCHW, k, c, h, w).check();
        cudnnSetConvolution2dDescriptor(convolution, 1, 1, 2, 2, 1, 1, mode, FLOAT).check();
        // Tensor cores would round the inputs.
        cudnnSetConvolutionMathType(convolution, cudnnMathType_t::CUDNN_FMA_MATH).check();
    }
    (filter, convolution)
}

/// Yields each flat index of a tensor with its NCHW coordinates.
fn elements([_, c, h, w]: [usize; 4], count: usize) -> impl Iterator<Item = (usize, [usize; 4])> {
    (0..count).map(move |at| (at, [at / (c * h * w), at / (h * w) % c, at / w % h, at % w]))
}

/// Returns the indices into the images, filter and result for each product in the convolution.
fn products() -> Vec<[usize; 3]> {
    let ([_, channels, height, width], mut all) = (SHAPES[0], Vec::new());
    for (y, [image, filter, row, column]) in elements(SHAPES[2], SHAPES[2].iter().product()) {
        for (w, [k, channel, down, right]) in elements(SHAPES[1], SHAPES[1].iter().product()) {
            let (row, column) =
                ((2 * row + down).wrapping_sub(1), (2 * column + right).wrapping_sub(1));
            if k == filter && row < height && column < width {
                all.push([((image * channels + channel) * height + row) * width + column, w, y]);
            }
        }
    }
    all
}

#[track_caller]
fn assert_output(expected: &[f32], call: impl FnOnce(*mut c_void) -> cudnnStatus_t) {
    let result = Buffer::from(&vec![f32::NAN; expected.len()]);
    call(result.pointer.cast()).check();
    assert!(largest_difference(&result.to_vec(), expected) < 1e-4);
}

#[test]
fn the_version_is_the_librarys_own() {
    let version = cudnn::load().unwrap().version().unwrap();
    println!("using cuDNN {version}");
    assert_eq!(unsafe { cudnnGetVersion() } as u32, 90_000 + 100 * version.minor + version.patch);
    let name =
        unsafe { CStr::from_ptr(cudnnGetErrorString(cudnnStatus_t::CUDNN_STATUS_BAD_PARAM)) };
    assert_eq!(name, c"CUDNN_STATUS_BAD_PARAM");
    let has_address = |name| cudnn::load().unwrap().symbol(name).is_some();
    assert_eq!(["cudnnCreateFilterDescriptor", "malloc"].map(has_address), [true, false]);
}

#[test]
#[cfg(target_os = "linux")]
fn its_sub_libraries_are_its_own() {
    let shim = cudnn::load().unwrap().path().canonicalize().unwrap();
    for check in
        [cudnnGraphVersionCheck, cudnnOpsVersionCheck, cudnnCnnVersionCheck, cudnnAdvVersionCheck]
    {
        unsafe { check().check() };
    }
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let mapped = Vec::from_iter(maps.lines().filter(|line| line.contains("/libcudnn_")));
    let start = format!("{}/libcudnn_", shim.parent().unwrap().display());
    assert!(
        maps.contains("/libcudnn_adv") && mapped.iter().all(|it| it.contains(&start)),
        "{mapped:#?}"
    );
}

#[test]
fn a_convolution_reports_the_shape_of_its_result() {
    let ((filter, convolution), [mut n, mut c, mut h, mut w]) = (convolution(), [0; 4]);
    let images = tensor(SHAPES[0]);
    unsafe {
        cudnnGetConvolution2dForwardOutputDim(
            convolution,
            images,
            filter,
            &mut n,
            &mut c,
            &mut h,
            &mut w,
        )
    }
    .check();
    assert_eq!([n, c, h, w].map(|it| it as usize), SHAPES[2]);
}

#[test]
fn a_function_that_the_release_lacks_returns_a_status() {
    let library = cudnn::load().unwrap();
    let has_it = library.version().unwrap().minor >= 22;
    assert_eq!(library.has("cudnnSubquadraticOpsVersionCheck"), has_it);
    // On Windows, cuDNN itself reports that this function is not supported.
    let expected = if has_it && cfg!(unix) {
        cudnnStatus_t::CUDNN_STATUS_SUCCESS
    } else {
        cudnnStatus_t::CUDNN_STATUS_NOT_SUPPORTED
    };
    assert_eq!(unsafe { cudnnSubquadraticOpsVersionCheck() }, expected);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_convolution_and_its_gradients_agree_with_the_cpu() {
    // The third tensor is the gradient of the result.
    let given = [0, 1, 2].map(|it| random_values(SHAPES[it].iter().product(), it as u64));
    let mut expected = given.each_ref().map(|it| vec![0.0; it.len()]);
    for [x, w, y] in products() {
        expected[0][x] += given[1][w] * given[2][y];
        expected[1][w] += given[0][x] * given[2][y];
        expected[2][y] += given[0][x] * given[1][w];
    }
    let (buffers, workspace) =
        (given.each_ref().map(|it| Buffer::from(it)), Buffer::from(&[0u8; 1 << 20]));
    let [x, w, dy] = buffers.each_ref().map(|it| it.pointer.cast());
    let (handle, (filter, how), room) =
        (made(cudnnCreate), convolution(), workspace.pointer.cast());
    let (images, result) = (tensor(SHAPES[0]), tensor(SHAPES[2]));
    let forward = cudnnConvolutionFwdAlgo_t::CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM;
    let to_data = cudnnConvolutionBwdDataAlgo_t::CUDNN_CONVOLUTION_BWD_DATA_ALGO_0;
    let to_filter = cudnnConvolutionBwdFilterAlgo_t::CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0;
    unsafe {
        assert_output(&expected[2], |y| {
            cudnnConvolutionForward(
                handle,
                ONE,
                images,
                x,
                filter,
                w,
                how,
                forward,
                room,
                1 << 20,
                ZERO,
                result,
                y,
            )
        });
        assert_output(&expected[0], |dx| {
            cudnnConvolutionBackwardData(
                handle,
                ONE,
                filter,
                w,
                result,
                dy,
                how,
                to_data,
                room,
                1 << 20,
                ZERO,
                images,
                dx,
            )
        });
        assert_output(&expected[1], |dw| {
            cudnnConvolutionBackwardFilter(
                handle,
                ONE,
                images,
                x,
                result,
                dy,
                how,
                to_filter,
                room,
                1 << 20,
                ZERO,
                filter,
                dw,
            )
        });
        cudnnDestroy(handle).check();
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn pooling_and_softmax_agree_with_the_cpu() {
    let values = random_values(2 * 3 * 4 * 2, 7);
    let (buffer, handle, pooling) =
        (Buffer::from(&values), made(cudnnCreate), made(cudnnCreatePoolingDescriptor));
    let (x, images) = (buffer.pointer.cast(), tensor([2, 3, 4, 2]));
    // A window of 2 × 2 is two whole rows.
    let maxima =
        Vec::from_iter(values.chunks(4).map(|it| it.iter().copied().fold(f32::MIN, f32::max)));
    let shares = values.chunks(values.len() / 2).flat_map(|image| {
        let sum: f32 = image.iter().map(|it| it.exp()).sum();
        image.iter().map(move |it| it.exp() / sum)
    });
    let (maximum, nan) =
        (cudnnPoolingMode_t::CUDNN_POOLING_MAX, cudnnNanPropagation_t::CUDNN_PROPAGATE_NAN);
    let (accurate, each) = (
        cudnnSoftmaxAlgorithm_t::CUDNN_SOFTMAX_ACCURATE,
        cudnnSoftmaxMode_t::CUDNN_SOFTMAX_MODE_INSTANCE,
    );
    unsafe {
        cudnnSetPooling2dDescriptor(pooling, maximum, nan, 2, 2, 0, 0, 2, 2).check();
        assert_output(&maxima, |y| {
            cudnnPoolingForward(handle, pooling, ONE, images, x, ZERO, tensor([2, 3, 2, 1]), y)
        });
        assert_output(&Vec::from_iter(shares), |y| {
            cudnnSoftmaxForward(handle, accurate, each, ONE, images, x, ZERO, images, y)
        });
        cudnnDestroy(handle).check();
    }
}
