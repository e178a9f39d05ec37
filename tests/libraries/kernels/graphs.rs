//! Graphs, whose calls changed most between releases.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use gpu_compute_sys::{cudart::*, driver::*};

use super::setup::{AFFINE, argument, kernel, use_the_runtimes_context};
use crate::support::{Buffer, Status};

fn launch(affine: CUfunction, arguments: &mut [*mut c_void]) -> CUDA_KERNEL_NODE_PARAMS {
    let [gridDimX, gridDimY, gridDimZ, blockDimY, blockDimZ] = [1; 5];
    CUDA_KERNEL_NODE_PARAMS {
        func: affine,
        gridDimX,
        gridDimY,
        gridDimZ,
        blockDimX: 4,
        blockDimY,
        blockDimZ,
        kernelParams: arguments.as_mut_ptr(),
        ..Default::default()
    }
}

fn fill_with_ones(x: &Buffer<f32>) -> cudaMemsetParams {
    cudaMemsetParams {
        dst: x.pointer.cast(),
        pitch: 0,
        value: 1f32.to_bits(),
        elementSize: 4,
        width: 4,
        height: 1,
    }
}

/// Builds a graph that fills `x` with ones, scales it in a kernel, and copies it to `y`. The nodes
/// are added in reverse, so only the edges enforce that order.
fn graph(affine: CUfunction, x: &Buffer<f32>, y: &Buffer<f32>, scale: f32) -> cudaGraph_t {
    let (mut graph, mut nodes) = (null_mut(), [null_mut(); 3]);
    let mut arguments = [argument(&x.pointer), argument(&scale), argument(&0f32)];
    let (from, to) = (x.pointer.cast(), y.pointer.cast());
    unsafe {
        cudaGraphCreate(&mut graph, 0).check();
        cudaGraphAddMemcpyNode1D(
            &mut nodes[2],
            graph,
            null(),
            0,
            to,
            from,
            16,
            cudaMemcpyKind::cudaMemcpyDeviceToDevice,
        )
        .check();
        cuGraphAddKernelNode(&mut nodes[1], graph, null(), 0, &launch(affine, &mut arguments))
            .check();
        cudaGraphAddMemsetNode(&mut nodes[0], graph, null(), 0, &fill_with_ones(x)).check();
        cudaGraphAddDependencies(graph, &nodes[0], &nodes[1], null(), 1).check();
        cudaGraphAddDependencies(graph, &nodes[1], &nodes[2], &cudaGraphEdgeData::default(), 1)
            .check();
    }
    graph
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_graph_is_built_node_by_node_and_updated() {
    use_the_runtimes_context();
    let (affine, x, y) =
        (kernel(AFFINE, c"affine"), Buffer::from(&[0f32; 4]), Buffer::from(&[0f32; 4]));
    let graphs = [2.0, 5.0].map(|scale| graph(affine, &x, &y, scale));
    let (mut executable, mut roots) = (null_mut(), 0);
    let stale = std::ptr::dangling_mut();
    let result = cudaGraphExecUpdateResult::cudaGraphExecUpdateError;
    let mut update =
        cudaGraphExecUpdateResultInfo { result, errorNode: stale, errorFromNode: stale };
    unsafe {
        cudaGraphGetRootNodes(graphs[0], null_mut(), &mut roots).check();
        cudaGraphInstantiate(&mut executable, graphs[0], 0).check();
        cudaGraphLaunch(executable, null_mut()).check();
        assert_eq!((roots, y.to_vec()), (1, vec![2.0; 4]));

        cudaGraphExecUpdate(executable, graphs[1], &mut update).check();
        cudaGraphLaunch(executable, null_mut()).check();
        assert_eq!((update, y.to_vec()), (Default::default(), vec![5.0; 4]));

        cudaGraphExecDestroy(executable).check();
        graphs.into_iter().for_each(|graph| cudaGraphDestroy(graph).check());
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn an_update_to_another_kind_of_node_is_rejected() {
    use_the_runtimes_context();
    let x = Buffer::from(&[0f32; 4]);
    let (mut graphs, mut executable, mut node) = ([null_mut(); 2], null_mut(), null_mut());
    let mut update = cudaGraphExecUpdateResultInfo::default();
    let mut arguments = [argument(&x.pointer), argument(&1f32), argument(&0f32)];
    unsafe {
        graphs.iter_mut().for_each(|graph| cudaGraphCreate(graph, 0).check());
        let launch = launch(kernel(AFFINE, c"affine"), &mut arguments);
        cuGraphAddKernelNode(&mut null_mut(), graphs[0], null(), 0, &launch).check();
        cudaGraphAddMemsetNode(&mut node, graphs[1], null(), 0, &fill_with_ones(&x)).check();
        cudaGraphInstantiate(&mut executable, graphs[0], 0).check();
        let status = cudaGraphExecUpdate(executable, graphs[1], &mut update);
        assert_eq!([status, cudaGetLastError()], [cudaError::cudaErrorGraphExecUpdateFailure; 2]);
        cudaGraphExecDestroy(executable).check();
        graphs.into_iter().for_each(|graph| cudaGraphDestroy(graph).check());
    }
    let changed = cudaGraphExecUpdateResult::cudaGraphExecUpdateErrorNodeTypeChanged;
    assert_eq!((update.result, update.errorNode), (changed, node));
}
