//! OpenCL tests that need no device. The others are in the test program `opencl`.

use gpu_compute_sys::opencl::*;

#[test]
fn vectors_index_and_convert_like_their_arrays() {
    let mut vector = cl_float4::from([1.0, 2.0, 3.0, 4.0]);
    vector[0] = vector[3];
    vector[1..3].fill(0.5);
    assert_eq!(<[f32; 4]>::from(vector), [4.0, 0.5, 0.5, 4.0]);
    assert_eq!(cl_int3::from([1, 2, 3]), cl_int4 { s: [1, 2, 3, 0] });
    assert_eq!(cl_uchar16::from([7; 16])[15], 7);
}

#[test]
#[should_panic = "out of bounds"]
fn an_index_past_a_vectors_end_panics() {
    let _ = cl_double2::default()[2];
}
