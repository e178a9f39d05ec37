//! Exercises the runtime's structs that gained fields, and its functions that gained an argument.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{null, null_mut};

use gpu_compute_sys::cudart::{self, *};

use crate::{driver, numbers, ok, print_fields, print_result, written};

pub unsafe fn ask() {
    unsafe {
        let kernel = register(driver::cubin());
        let version = written(|it| cudaRuntimeGetVersion(it));
        print_result("version", version);
        device();
        print_fields("function", written(|it| cudaFuncGetAttributes(it, kernel)));
        look_ups();
        pointers();
        textures();
        edges();
        capture();
        // Before these releases, the functions do not exist in any form.
        let later: [(i32, unsafe fn()); 2] = [(12020, any_node), (12080, batch)];
        later.into_iter().filter(|(since, _)| version >= *since).for_each(|(_, ask)| ask());
        print_result("last error", cudaGetLastError());
    }
}

/// Registers a kernel as nvcc's generated code does, which is the only way before CUDA 12.8.
unsafe fn register(image: *const c_void) -> *const c_void {
    #[repr(C)]
    struct Wrapper([u32; 2], *const c_void, usize);
    type Begin = unsafe extern "C" fn(&Wrapper) -> usize;
    type Add = unsafe extern "C" fn(
        usize,
        &u8,
        *const c_char,
        *const c_char,
        c_int,
        usize,
        usize,
        usize,
        usize,
        usize,
    );
    type End = unsafe extern "C" fn(usize);
    static ADDRESS: u8 = 0;
    let name = c"pair".as_ptr();
    let wrapper = Box::leak(Box::new(Wrapper([0x466243B1, 1], image, 0)));
    unsafe {
        let handle = symbol::<Begin>("__cudaRegisterFatBinary")(wrapper);
        symbol::<Add>("__cudaRegisterFunction")(handle, &ADDRESS, name, name, -1, 0, 0, 0, 0, 0);
        symbol::<End>("__cudaRegisterFatBinaryEnd")(handle);
    }
    (&raw const ADDRESS).cast()
}

unsafe fn symbol<F>(name: &str) -> F {
    unsafe { std::mem::transmute_copy(&cudart::load().unwrap().symbol(name).unwrap()) }
}

unsafe fn device() {
    unsafe {
        let found = written(|it| cudaGetDeviceProperties(it, 0));
        print_result("name", CStr::from_ptr(found.name.as_ptr()));
        print_fields("device", cudaDeviceProp { name: [0; 256], reserved: [0; 56], ..found });
        print_result("chosen device", written(|it| cudaChooseDevice(it, &found)));
    }
}

unsafe fn look_ups() {
    for name in [c"cuInit", c"cuNothing"] {
        let (mut address, mut result) =
            (std::ptr::dangling_mut(), cudaDriverEntryPointQueryResult(9));
        let status =
            unsafe { cudaGetDriverEntryPoint(name.as_ptr(), &mut address, 0, &mut result) };
        print_result(&format!("{name:?}"), (status, result, address.is_null()));
    }
}

unsafe fn pointers() {
    unsafe {
        for (kind, pointer) in [
            ("device", written(|it| cudaMalloc(it, 1))),
            ("pinned", written(|it| cudaMallocHost(it, 1))),
            ("managed", written(|it| cudaMallocManaged(it, 1, cudaMemAttachGlobal))),
            ("plain", (&raw const *Box::leak(Box::new(0))).cast_mut().cast()),
        ] {
            let mut found = written(|it| cudaPointerGetAttributes(it, pointer));
            for view in [&mut found.devicePointer, &mut found.hostPointer] {
                *view = (*view == pointer) as usize as *mut c_void;
            }
            print_fields(&format!("{kind} pointer"), found);
            assert_ne!(*found.localityDomainOrdinal(), 0x55555555);
        }
    }
}

unsafe fn textures() {
    unsafe {
        let format =
            cudaCreateChannelDesc(32, 0, 0, 0, cudaChannelFormatKind::cudaChannelFormatKindFloat);
        let mut resource = cudaResourceDesc::default();
        resource.res.array.array =
            written(|it| cudaMallocArray(it, &format, 8, 8, cudaArraySurfaceLoadStore));
        let view = cudaResourceViewDesc {
            format: cudaResourceViewFormat::cudaResViewFormatFloat1,
            width: 8,
            height: 8,
            ..Default::default()
        };
        let sampling = cudaTextureDesc { disableTrilinearOptimization: 1, ..Default::default() };
        let texture = written(|it| cudaCreateTextureObject(it, &resource, &sampling, &view));
        let surface = written(|it| cudaCreateSurfaceObject(it, &resource));
        for (name, found) in [
            ("texture", written(|it| cudaGetTextureObjectResourceDesc(it, texture))),
            ("surface", written(|it| cudaGetSurfaceObjectResourceDesc(it, surface))),
        ] {
            print_result(
                name,
                (found.resType, found.res.array.array == resource.res.array.array, found.flags),
            );
        }
        print_fields("view", written(|it| cudaGetTextureObjectResourceViewDesc(it, texture)));
        print_fields("sampling", written(|it| cudaGetTextureObjectTextureDesc(it, texture)));
        for axis in 0..3 {
            let mut sampling = cudaTextureDesc { borderColor: [0.5; 4], ..sampling };
            sampling.addressMode[axis] = cudaTextureAddressMode::cudaAddressModeBorder;
            let texture = written(|it| cudaCreateTextureObject(it, &resource, &sampling, null()));
            let found = written(|it| cudaGetTextureObjectTextureDesc(it, texture));
            print_result(&format!("border {axis}"), (found.addressMode, found.borderColor));
        }
    }
}

unsafe fn edges() {
    unsafe {
        let (graph, plain) =
            (written(|it| cudaGraphCreate(it, 0)), [cudaGraphEdgeData::default(); 2]);
        let nodes = [(); 3].map(|()| written(|it| cudaGraphAddEmptyNode(it, graph, null(), 0)));
        ok(cudaGraphAddDependencies(graph, nodes.as_ptr(), &nodes[1], plain.as_ptr(), 2));
        ok(cudaGraphRemoveDependencies(graph, &nodes[0], &nodes[1], plain.as_ptr(), 1));
        let ([mut from, mut to], mut count) = ([[nodes[0]; 2]; 2], 2);
        let data: [cudaGraphEdgeData; 2] =
            written(|it| cudaGraphGetEdges(graph, &mut from[0], &mut to[0], it as _, &mut count));
        print_result("edges", (count, numbers(&from, &nodes), numbers(&to, &nodes), data == plain));
        let data =
            written(|it| cudaGraphNodeGetDependencies(nodes[2], &mut from[0], it, &mut count));
        print_result("dependencies", (count, numbers(&from[..1], &nodes), data));
        let data =
            written(|it| cudaGraphNodeGetDependentNodes(nodes[1], &mut to[0], it, &mut count));
        print_result("dependents", (count, numbers(&to[..1], &nodes), data));
    }
}

unsafe fn capture() {
    unsafe {
        let stream = written(|it| cudaStreamCreate(it));
        ok(cudaStreamBeginCapture(stream, cudaStreamCaptureMode::cudaStreamCaptureModeRelaxed));
        let (mut graph, mut nodes, mut data, mut count) = (null_mut(), null(), null(), 9);
        let state = written(|it| {
            cudaStreamGetCaptureInfo_v2(stream, it, null_mut(), &mut graph, &mut nodes, &mut count)
        });
        print_result("empty capture", (state, count));
        let mut node = written(|it| cudaGraphAddEmptyNode(it, graph, null(), 0));
        ok(cudaStreamUpdateCaptureDependencies(stream, &mut node, &Default::default(), 1, 0));
        let state = written(|it| {
            cudaStreamGetCaptureInfo(
                stream,
                it,
                null_mut(),
                &mut graph,
                &mut nodes,
                &mut data,
                &mut count,
            )
        });
        print_result("capture", (state, count, *nodes == node, *data));
        ok(cudaStreamEndCapture(stream, &mut graph));
    }
}

unsafe fn any_node() {
    unsafe {
        let graph = written(|it| cudaGraphCreate(it, 0));
        let first = written(|it| cudaGraphAddEmptyNode(it, graph, null(), 0));
        let mut empty = cudaGraphNodeParams {
            type_: cudaGraphNodeType::cudaGraphNodeTypeEmpty,
            ..Default::default()
        };
        let node =
            written(|it| cudaGraphAddNode(it, graph, &first, &Default::default(), 1, &mut empty));
        print_result(
            "added node",
            written(|it| cudaGraphNodeGetDependencies(node, it, null_mut(), &mut 1)) == first,
        );
    }
}

unsafe fn batch() {
    unsafe {
        let (to, stream) =
            (written(|it| cudaMallocHost(it, 8)), written(|it| cudaStreamCreate(it)));
        to.cast::<[u32; 2]>().write([0, 7]);
        let mut how = cudaMemcpyAttributes {
            srcAccessOrder: cudaMemcpySrcAccessOrder::cudaMemcpySrcAccessOrderStream,
            ..Default::default()
        };
        ok(cudaMemcpyBatchAsync(&to, &to.add(4).cast_const(), &4, 1, &mut how, &mut 0, 1, stream));
        ok(cudaStreamSynchronize(stream));
        print_result("copied", *to.cast::<u32>());
    }
}
