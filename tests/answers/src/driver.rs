//! Exercises the driver's structs that gained fields, and its functions that gained an argument.

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

use gpu_compute_sys::driver::*;

use crate::{numbers, ok, print_fields, print_result, written};

pub unsafe fn ask() {
    unsafe {
        let (image, version) = (cubin(), written(|it| cuDriverGetVersion(it)));
        print_result("version", version);
        contexts();
        look_ups();
        kernel_node(image);
        edges();
        capture();
        // Before these releases, the functions do not exist in any form.
        let later: [(i32, unsafe fn()); 3] =
            [(12020, any_node), (12040, resources), (12080, batch)];
        later.into_iter().filter(|(since, _)| version >= *since).for_each(|(_, ask)| ask());
    }
}

/// Builds a kernel that needs clusters of two blocks, and leaves the primary context current.
pub unsafe fn cubin() -> *const c_void {
    const PTX: &CStr = c".version 7.8\n.target sm_90\n.address_size 64\n\
        .visible .entry pair() .explicitcluster .reqnctapercluster 2, 1, 1 { ret; }";
    unsafe {
        ok(cuInit(0));
        ok(cuCtxSetCurrent(written(|it| cuDevicePrimaryCtxRetain(it, 0))));
        let link = written(|it| cuLinkCreate(0, null_mut(), null_mut(), it));
        let (kind, text, size) =
            (CUjitInputType::CU_JIT_INPUT_PTX, PTX.as_ptr(), PTX.count_bytes() + 1);
        ok(cuLinkAddData(link, kind, text as _, size, null(), 0, null_mut(), null_mut()));
        written(|it| cuLinkComplete(link, it, &mut 0))
    }
}

unsafe fn contexts() {
    unsafe {
        let (context, stream) =
            (written(|it| cuCtxGetCurrent(it)), written(|it| cuStreamCreate(it, 0)));
        let green = written(|green| {
            print_result(
                "stream's context",
                written(|it| cuStreamGetCtx_v2(stream, it, green)) == context,
            );
            CUresult::CUDA_SUCCESS
        });
        print_result("stream's green context", green);
        ok(cuCtxSetCurrent(null_mut()));
        print_result("context's device", written(|it| cuCtxGetDevice_v2(it, context)));
        print_result(
            "synchronised",
            [cuCtxSynchronize_v2(context), cuCtxSynchronize_v2(null_mut())],
        );
        print_result("current context", written(|it| cuCtxGetCurrent(it)));
        ok(cuCtxSetCurrent(context));
    }
}

unsafe fn look_ups() {
    for name in [c"cuInit", c"cuNothing"] {
        let mut address = std::ptr::dangling_mut();
        let result =
            unsafe { written(|it| cuGetProcAddress(name.as_ptr(), &mut address, 11080, 0, it)) };
        print_result(&format!("{name:?}"), (result, address.is_null()));
    }
}

unsafe fn kernel_node(image: *const c_void) {
    unsafe {
        let module = written(|it| cuModuleLoadData(it, image));
        let func = written(|it| cuModuleGetFunction(it, module, c"pair".as_ptr()));
        let given = CUDA_KERNEL_NODE_PARAMS {
            func,
            gridDimX: 2,
            gridDimY: 1,
            gridDimZ: 1,
            blockDimX: 3,
            blockDimY: 1,
            blockDimZ: 1,
            ..Default::default()
        };
        let graph = written(|it| cuGraphCreate(it, 0));
        let node = written(|it| cuGraphAddKernelNode(it, graph, null(), 0, &given));
        let found = written(|it| cuGraphKernelNodeGetParams(node, it));
        let context = written(|it| cuCtxGetCurrent(it));
        print_result(
            "kernel node",
            (found.func == func, found.gridDimX, found.blockDimX, found.kern),
        );
        print_result("kernel node's context", found.ctx.is_null() || found.ctx == context);
        let executable = written(|it| cuGraphInstantiateWithFlags(it, graph, 0));
        print_fields("update", written(|it| cuGraphExecUpdate(executable, graph, it)));
    }
}

unsafe fn edges() {
    unsafe {
        let (graph, plain) = (written(|it| cuGraphCreate(it, 0)), [CUgraphEdgeData::default(); 2]);
        let nodes = [(); 3].map(|()| written(|it| cuGraphAddEmptyNode(it, graph, null(), 0)));
        ok(cuGraphAddDependencies(graph, nodes.as_ptr(), &nodes[1], plain.as_ptr(), 2));
        ok(cuGraphRemoveDependencies(graph, &nodes[0], &nodes[1], plain.as_ptr(), 1));
        let ([mut from, mut to], mut count) = ([[nodes[0]; 2]; 2], 2);
        let data: [CUgraphEdgeData; 2] =
            written(|it| cuGraphGetEdges(graph, &mut from[0], &mut to[0], it as _, &mut count));
        print_result("edges", (count, numbers(&from, &nodes), numbers(&to, &nodes), data == plain));
        let data = written(|it| cuGraphNodeGetDependencies(nodes[2], &mut from[0], it, &mut count));
        print_result("dependencies", (count, numbers(&from[..1], &nodes), data));
        let data = written(|it| cuGraphNodeGetDependentNodes(nodes[1], &mut to[0], it, &mut count));
        print_result("dependents", (count, numbers(&to[..1], &nodes), data));
    }
}

unsafe fn capture() {
    unsafe extern "C" fn nothing(_: *mut c_void) {}
    unsafe {
        let stream = written(|it| cuStreamCreate(it, 0));
        ok(cuStreamBeginCapture(stream, CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED));
        let (mut graph, mut nodes, mut data, mut count) = (null_mut(), null(), null(), 9);
        written(|it| {
            cuStreamGetCaptureInfo(
                stream,
                it,
                null_mut(),
                &mut graph,
                null_mut(),
                null_mut(),
                null_mut(),
            )
        });
        ok(cuLaunchHostFunc_v2(stream, Some(nothing), null_mut(), 0));
        let mut node = written(|it| cuGraphAddEmptyNode(it, graph, null(), 0));
        ok(cuStreamUpdateCaptureDependencies(stream, &mut node, &Default::default(), 1, 0));
        let state = written(|it| {
            cuStreamGetCaptureInfo(
                stream,
                it,
                null_mut(),
                &mut graph,
                &mut nodes,
                &mut data,
                &mut count,
            )
        });
        print_result(
            "capture",
            (state, count, *nodes.add(1) == node, data.cast::<[CUgraphEdgeData; 2]>().read()),
        );
        ok(cuStreamEndCapture(stream, &mut graph));
    }
}

unsafe fn any_node() {
    unsafe {
        let graph = written(|it| cuGraphCreate(it, 0));
        let first = written(|it| cuGraphAddEmptyNode(it, graph, null(), 0));
        let mut empty = CUgraphNodeParams {
            type_: CUgraphNodeType::CU_GRAPH_NODE_TYPE_EMPTY,
            ..Default::default()
        };
        let node =
            written(|it| cuGraphAddNode(it, graph, &first, &Default::default(), 1, &mut empty));
        print_result(
            "added node",
            written(|it| cuGraphNodeGetDependencies(node, it, null_mut(), &mut 1)) == first,
        );
    }
}

unsafe fn resources() {
    let say_all = |name: &str, it: CUdevResource| {
        // `localityDomainId` is meaningful only when a flag is set, so it is not compared.
        print_fields(name, CUdevSmResource { localityDomainId: 0, ..unsafe { it.anonymous.sm } });
        print_result(&format!("{name}'s next"), it.nextResource);
    };
    let kind = CUdevResourceType::CU_DEV_RESOURCE_TYPE_SM;
    unsafe {
        let (all, context) =
            (written(|it| cuDeviceGetDevResource(0, it, kind)), written(|it| cuCtxGetCurrent(it)));
        say_all("device", all);
        say_all("context", written(|it| cuCtxGetDevResource(context, it, kind)));
        let [mut group, rest] = written(|it: *mut [CUdevResource; 2]| {
            cuDevSmResourceSplitByCount(&mut (*it)[0], &mut 1, &all, &mut (*it)[1], 0, 17)
        });
        say_all("group", group);
        say_all("rest", rest);
        let description = written(|it| cuDevResourceGenerateDesc(it, &mut group, 1));
        let green = written(|it| cuGreenCtxCreate(it, description, 0, 1));
        say_all("green context", written(|it| cuGreenCtxGetDevResource(green, it, kind)));
    }
}

unsafe fn batch() {
    unsafe {
        let (mut from, stream) =
            (written(|it| cuMemAlloc(it, 8)), written(|it| cuStreamCreate(it, 0)));
        ok(cuMemsetD32(from, 7, 1));
        let mut how = CUmemcpyAttributes {
            srcAccessOrder: CUmemcpySrcAccessOrder::CU_MEMCPY_SRC_ACCESS_ORDER_STREAM,
            ..Default::default()
        };
        ok(cuMemcpyBatchAsync(&mut (from + 4), &mut from, &mut 4, 1, &mut how, &mut 0, 1, stream));
        ok(cuStreamSynchronize(stream));
        print_result("copied", written(|it: *mut u32| cuMemcpyDtoH(it.cast(), from + 4, 4)));
    }
}
