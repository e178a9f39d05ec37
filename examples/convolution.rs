//! Convolves images through cuDNN's graph API, and checks the result on the CPU. Features: `cudnn`.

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

/// The images, the filter and the result, each as N, C, H, W. Their indices here are their ids.
const SHAPES: [[i64; 4]; 3] = [[2, 8, 12, 12], [16, 8, 3, 3], [2, 16, 10, 10]];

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

unsafe fn graph(handle: cudnnHandle_t) -> Outcome<Descriptor> {
    let (float, mode) =
        ([cudnnDataType_t::CUDNN_DATA_FLOAT], [cudnnConvolutionMode_t::CUDNN_CROSS_CORRELATION]);
    unsafe {
        let tensor = |id: usize| {
            let [_, c, h, w] = SHAPES[id];
            Builder::new(Kind::CUDNN_BACKEND_TENSOR_DESCRIPTOR)?
                .set(Name::CUDNN_ATTR_TENSOR_DATA_TYPE, Type::CUDNN_TYPE_DATA_TYPE, &float)?
                .numbers(Name::CUDNN_ATTR_TENSOR_DIMENSIONS, &SHAPES[id])?
                .numbers(Name::CUDNN_ATTR_TENSOR_STRIDES, &[c * h * w, h * w, w, 1])?
                .numbers(Name::CUDNN_ATTR_TENSOR_UNIQUE_ID, &[id as i64])?
                .numbers(Name::CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, &[16])?
                .finish()
        };
        let convolution = Builder::new(Kind::CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)?
            .set(Name::CUDNN_ATTR_CONVOLUTION_COMP_TYPE, Type::CUDNN_TYPE_DATA_TYPE, &float)?
            .set(Name::CUDNN_ATTR_CONVOLUTION_CONV_MODE, Type::CUDNN_TYPE_CONVOLUTION_MODE, &mode)?
            .numbers(Name::CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, &[2])?
            .numbers(Name::CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, &[0, 0])?
            .numbers(Name::CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, &[0, 0])?
            .numbers(Name::CUDNN_ATTR_CONVOLUTION_DILATIONS, &[1, 1])?
            .numbers(Name::CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, &[1, 1])?
            .finish()?;
        let operation = Builder::new(Kind::CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR)?
            .descriptor(Name::CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC, convolution)?
            .descriptor(Name::CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, tensor(0)?)?
            .descriptor(Name::CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W, tensor(1)?)?
            .descriptor(Name::CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, tensor(2)?)?
            .set(
                Name::CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
                Type::CUDNN_TYPE_FLOAT,
                &[1f32],
            )?
            .set(
                Name::CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA,
                Type::CUDNN_TYPE_FLOAT,
                &[0f32],
            )?
            .finish()?;
        Builder::new(Kind::CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)?
            .set(Name::CUDNN_ATTR_OPERATIONGRAPH_HANDLE, Type::CUDNN_TYPE_HANDLE, &[handle])?
            .descriptor(Name::CUDNN_ATTR_OPERATIONGRAPH_OPS, operation)?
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

fn on_gpu(tensors: &mut [Vec<f32>; 3]) -> Outcome {
    let (mut handle, mut size, mut workspace) = (null_mut(), [0i64], null_mut());
    let (mut memory, any) = ([null_mut::<c_void>(); 3], cudaMemcpyKind::cudaMemcpyDefault);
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
        for (address, values) in memory.iter_mut().zip(&*tensors) {
            cudaMalloc(address, size_of_val(&**values)).result()?;
            cudaMemcpy(*address, values.as_ptr().cast(), size_of_val(&**values), any).result()?;
        }
        let pack = Builder::new(Kind::CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)?
            .numbers(Name::CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, &[0, 1, 2])?
            .set(Name::CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, Type::CUDNN_TYPE_VOID_PTR, &memory)?
            .set(Name::CUDNN_ATTR_VARIANT_PACK_WORKSPACE, Type::CUDNN_TYPE_VOID_PTR, &[workspace])?
            .finish()?;
        cudnnBackendExecute(handle, plan, pack).result()?;
        cudaMemcpy(tensors[2].as_mut_ptr().cast(), memory[2], size_of_val(&*tensors[2]), any)
            .result()?;
        Ok(cudnnDestroy(handle).result()?)
    }
}

/// Computes one element of the result.
fn on_cpu(images: &[f32], filters: &[f32], index: usize) -> f32 {
    let [[_, channels, height, width], [count, _, tall, wide], [.., rows, columns]] =
        SHAPES.map(|it| it.map(|size| size as usize));
    let (plane, row, column) = (index / (rows * columns), index / columns % rows, index % columns);
    let image = &images[plane / count * channels * height * width..];
    let filter = filters.chunks(channels * tall * wide).nth(plane % count).unwrap_or_default();
    let pixel = |at: usize| {
        image[(at / (tall * wide) * height + row + at / wide % tall) * width + column + at % wide]
    };
    filter.iter().enumerate().map(|(at, weight)| weight * pixel(at)).sum()
}

fn main() -> Outcome {
    println!("using {}", cudnn::load()?.path().display());
    // Small whole numbers stay exact on tensor cores.
    let fill = |shape: [i64; 4]| {
        (0..shape.iter().product()).map(|at: i64| (at * at % 11 - 5) as f32).collect()
    };
    let mut tensors = SHAPES.map(fill);
    on_gpu(&mut tensors)?;
    let [images, filters, result] = &tensors;
    for (index, value) in result.iter().enumerate() {
        assert!(
            (value - on_cpu(images, filters, index)).abs() < 0.01,
            "element {index} is {value}"
        );
    }
    println!("all {} values agree with the CPU's", result.len());
    Ok(())
}
