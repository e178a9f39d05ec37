//! Runs fused attention through cuDNN's graph API, and checks the result on the CPU. Features: `cudnn`.
//!
//! It needs cuDNN 9.13.1 or later, and a GPU of compute capability 8.0 or later.

use std::error::Error;
use std::ffi::c_void;
use std::ptr::null_mut;

use gpu_compute_sys::cudart::*;
use gpu_compute_sys::cudnn::{self, *};
use gpu_compute_sys::status::Check;

use cudnnBackendAttributeName_t as Name;
use cudnnBackendAttributeType_t as Type;
use cudnnBackendDescriptorType_t as Kind;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;
type Descriptor = cudnnBackendDescriptor_t;

const BATCH: usize = 2;
const HEADS: usize = 4;
const LENGTH: usize = 64;
const HEAD_SIZE: usize = 32;
/// The shape of Q, K, V and the output O. K is not transposed.
const SHAPE: [usize; 4] = [BATCH, HEADS, LENGTH, HEAD_SIZE];
const COUNT: usize = BATCH * HEADS * LENGTH * HEAD_SIZE;

/// The IDs by which the graph and the variant pack know the tensors.
const IDS: [i64; 5] = [0, 1, 2, 3, 4];

/// Collects a descriptor's attributes. For brevity, this program never destroys a descriptor.
struct Builder(Descriptor);

impl Builder {
    fn new(kind: Kind) -> Outcome<Builder> {
        let mut descriptor = null_mut();
        unsafe { cudnnBackendCreateDescriptor(kind, &mut descriptor) }.result()?;
        Ok(Builder(descriptor))
    }

    /// `T` must be the Rust type of `ty`.
    unsafe fn set<T>(self, name: Name, ty: Type, values: &[T]) -> Outcome<Builder> {
        let status = unsafe {
            cudnnBackendSetAttribute(self.0, name, ty, values.len() as i64, values.as_ptr().cast())
        };
        status.result().map_err(|status| format!("{name:?}: {status}"))?;
        Ok(self)
    }

    fn numbers(self, name: Name, values: &[i64]) -> Outcome<Builder> {
        unsafe { self.set(name, Type::CUDNN_TYPE_INT64, values) }
    }

    unsafe fn descriptor(self, name: Name, other: Descriptor) -> Outcome<Builder> {
        unsafe { self.set(name, Type::CUDNN_TYPE_BACKEND_DESCRIPTOR, &[other]) }
    }

    fn finish(self) -> Outcome<Descriptor> {
        unsafe { cudnnBackendFinalize(self.0) }.result()?;
        Ok(self.0)
    }
}

/// Fills `values`, and returns how many elements the attribute has.
unsafe fn get<T>(descriptor: Descriptor, name: Name, ty: Type, values: &mut [T]) -> Outcome<usize> {
    let (mut count, capacity) = (0, values.len() as i64);
    unsafe {
        cudnnBackendGetAttribute(
            descriptor,
            name,
            ty,
            capacity,
            &mut count,
            values.as_mut_ptr().cast(),
        )
    }
    .result()?;
    Ok(count as usize)
}

fn tensor(id: i64, ty: cudnnDataType_t, shape: [usize; 4]) -> Outcome<Builder> {
    let shape @ [_, heads, rows, columns] = shape.map(|it| it as i64);
    let builder = Builder::new(Kind::CUDNN_BACKEND_TENSOR_DESCRIPTOR)?;
    unsafe { builder.set(Name::CUDNN_ATTR_TENSOR_DATA_TYPE, Type::CUDNN_TYPE_DATA_TYPE, &[ty]) }?
        .numbers(Name::CUDNN_ATTR_TENSOR_DIMENSIONS, &shape)?
        .numbers(
            Name::CUDNN_ATTR_TENSOR_STRIDES,
            &[heads * rows * columns, rows * columns, columns, 1],
        )?
        .numbers(Name::CUDNN_ATTR_TENSOR_UNIQUE_ID, &[id])?
        .numbers(Name::CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, &[16])
}

unsafe fn graph(handle: cudnnHandle_t) -> Outcome<Descriptor> {
    let [q, k, v, o, scale] = IDS;
    let matrices = |id: i64| tensor(id, cudnnDataType_t::CUDNN_DATA_BFLOAT16, SHAPE)?.finish();
    unsafe {
        let scale = tensor(scale, cudnnDataType_t::CUDNN_DATA_FLOAT, [1; 4])?
            .set(Name::CUDNN_ATTR_TENSOR_IS_BY_VALUE, Type::CUDNN_TYPE_BOOLEAN, &[true])?
            .finish()?;
        let attention = Builder::new(Kind::CUDNN_BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR)?
            .descriptor(Name::CUDNN_ATTR_OPERATION_SDPA_FWD_QDESC, matrices(q)?)?
            .descriptor(Name::CUDNN_ATTR_OPERATION_SDPA_FWD_KDESC, matrices(k)?)?
            .descriptor(Name::CUDNN_ATTR_OPERATION_SDPA_FWD_VDESC, matrices(v)?)?
            .descriptor(Name::CUDNN_ATTR_OPERATION_SDPA_FWD_ODESC, matrices(o)?)?
            .descriptor(Name::CUDNN_ATTR_OPERATION_SDPA_FWD_SCALEDESC, scale)?
            .finish()?;
        Builder::new(Kind::CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)?
            .set(Name::CUDNN_ATTR_OPERATIONGRAPH_HANDLE, Type::CUDNN_TYPE_HANDLE, &[handle])?
            .descriptor(Name::CUDNN_ATTR_OPERATIONGRAPH_OPS, attention)?
            .finish()
    }
}

/// Makes a plan from the first engine that cuDNN suggests and that can run the graph.
unsafe fn plan(handle: cudnnHandle_t, graph: Descriptor) -> Outcome<Descriptor> {
    let empty = |_| Ok(Builder::new(Kind::CUDNN_BACKEND_ENGINECFG_DESCRIPTOR)?.0);
    let mut engines = (0..16).map(empty).collect::<Outcome<Vec<Descriptor>>>()?;
    unsafe {
        let heuristics = Builder::new(Kind::CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)?
            .descriptor(Name::CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)?
            .set(
                Name::CUDNN_ATTR_ENGINEHEUR_MODE,
                Type::CUDNN_TYPE_HEUR_MODE,
                &[cudnnBackendHeurMode_t::CUDNN_HEUR_MODE_A],
            )?
            .finish()?;
        let count = get(
            heuristics,
            Name::CUDNN_ATTR_ENGINEHEUR_RESULTS,
            Type::CUDNN_TYPE_BACKEND_DESCRIPTOR,
            &mut engines,
        )?;
        let with = |engine: &Descriptor| {
            Builder::new(Kind::CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR)?
                .set(Name::CUDNN_ATTR_EXECUTION_PLAN_HANDLE, Type::CUDNN_TYPE_HANDLE, &[handle])?
                .descriptor(Name::CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, *engine)?
                .finish()
        };
        Ok(engines
            .iter()
            .take(count)
            .find_map(|it| with(it).ok())
            .ok_or("no engine can run the graph")?)
    }
}

fn on_gpu(inputs: &[Vec<f32>; 3], mut scale: f32) -> Outcome<Vec<f32>> {
    let (mut handle, mut size, mut workspace) = (null_mut(), [0i64], null_mut());
    let (bytes, any) = (COUNT * size_of::<u16>(), cudaMemcpyKind::cudaMemcpyDefault);
    // The scale is passed by value, so its pointer is to host memory.
    let mut memory: [*mut c_void; 5] = [(&raw mut scale).cast(); 5];
    let mut output = vec![0u16; COUNT];
    unsafe {
        cudnnCreate(&mut handle).result()?;
        let plan = plan(handle, graph(handle)?)?;
        get(
            plan,
            Name::CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE,
            Type::CUDNN_TYPE_INT64,
            &mut size,
        )?;
        cudaMalloc(&mut workspace, size[0] as usize).result()?;
        for address in &mut memory[..4] {
            cudaMalloc(address, bytes).result()?;
        }
        for (address, values) in memory.iter().zip(inputs) {
            // A bfloat16 is the upper half of an `f32`.
            let halves: Vec<u16> = values.iter().map(|it| (it.to_bits() >> 16) as u16).collect();
            cudaMemcpy(*address, halves.as_ptr().cast(), bytes, any).result()?;
        }
        let pack = Builder::new(Kind::CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)?
            .numbers(Name::CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, &IDS)?
            .set(Name::CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, Type::CUDNN_TYPE_VOID_PTR, &memory)?
            .set(Name::CUDNN_ATTR_VARIANT_PACK_WORKSPACE, Type::CUDNN_TYPE_VOID_PTR, &[workspace])?
            .finish()?;
        cudnnBackendExecute(handle, plan, pack).result()?;
        cudaMemcpy(output.as_mut_ptr().cast(), memory[3], bytes, any).result()?;
        cudnnDestroy(handle).result()?;
    }
    Ok(output.iter().map(|half| f32::from_bits(u32::from(*half) << 16)).collect())
}

/// Computes `softmax(scale * Q * transpose(K)) * V` for each head.
fn on_cpu([q, k, v]: &[Vec<f32>; 3], scale: f32) -> Vec<f32> {
    let mut output = Vec::new();
    for (row, query) in q.chunks(HEAD_SIZE).enumerate() {
        let head = row / LENGTH * LENGTH * HEAD_SIZE;
        let score = |key: &[f32]| query.iter().zip(key).map(|(a, b)| a * b).sum::<f32>() * scale;
        let keys = k[head..].chunks(HEAD_SIZE).take(LENGTH);
        let weights: Vec<f32> = keys.map(|key| score(key).exp()).collect();
        let total: f32 = weights.iter().sum();
        for column in 0..HEAD_SIZE {
            let values = v[head + column..].iter().step_by(HEAD_SIZE);
            output.push(weights.iter().zip(values).map(|(a, b)| a * b).sum::<f32>() / total);
        }
    }
    output
}

fn main() -> Outcome {
    println!("using {}", cudnn::load()?.path().display());
    // Multiples of 1/8 between -2 and 2, which a bfloat16 holds exactly.
    let mut state: u32 = 1;
    let mut random = || {
        state = state.wrapping_mul(1664525).wrapping_add(1013904223);
        (state >> 27) as f32 / 8.0 - 2.0
    };
    let inputs: [Vec<f32>; 3] = [(); 3].map(|()| (0..COUNT).map(|_| random()).collect());
    let scale = 1.0 / (HEAD_SIZE as f32).sqrt();
    let (result, expected) = (on_gpu(&inputs, scale)?, on_cpu(&inputs, scale));
    for (index, (value, expected)) in result.iter().zip(&expected).enumerate() {
        // A bfloat16 has 8 significant bits.
        assert!((value - expected).abs() < 0.02, "element {index} is {value}, and not {expected}");
    }
    println!("all {COUNT} values agree with the CPU's");
    Ok(())
}
