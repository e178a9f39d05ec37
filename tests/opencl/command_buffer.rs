//! `cl_khr_command_buffer`, whose signatures have changed between revisions.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use gpu_compute_sys::opencl::*;

use crate::Outcome;
use crate::offers::{require, require_revision};
use crate::support::{Session, check, create};

const COUNT: usize = 64;

/// A command buffer, and the queue that it runs on.
struct Recording {
    table: cl_khr_command_buffer,
    queue: cl_command_queue,
    commands: cl_command_buffer_khr,
}

impl Recording {
    fn new(session: &Session, flags: cl_command_buffer_flags_khr) -> Result<Self, crate::Skip> {
        let device = session.device;
        device.require("cl_khr_command_buffer")?;
        let table = require_revision(unsafe { cl_khr_command_buffer::try_load(device.platform) })?;
        let needed = device.info(CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR);
        // The session's queue has profiling enabled, which a command buffer need not support.
        let queue = create(|status| unsafe {
            clCreateCommandQueue(session.context, device.id, needed, status)
        });
        let properties = [CL_COMMAND_BUFFER_FLAGS_KHR, flags, 0];
        let commands = create(|status| unsafe {
            table.clCreateCommandBufferKHR.unwrap()(1, &queue, properties.as_ptr(), status)
        });
        Ok(Recording { table, queue, commands })
    }

    /// Records a kernel that adds `step` to each number of `buffer`.
    fn add(
        &self,
        session: &Session,
        (buffer, step): (cl_mem, cl_int),
        after: &[cl_sync_point_khr],
        handle: *mut cl_mutable_command_khr,
    ) {
        let source = c"kernel void run(global int *x, int step) { x[get_global_id(0)] += step; }";
        let kernel = session.build(source).unwrap();
        unsafe {
            check(clSetKernelArg(kernel, 0, size_of_val(&buffer), (&raw const buffer).cast()));
            check(clSetKernelArg(kernel, 1, size_of_val(&step), (&raw const step).cast()));
            check(self.table.clCommandNDRangeKernelKHR.unwrap()(
                self.commands,
                null_mut(),
                null(),
                kernel,
                1,
                null(),
                &COUNT,
                null(),
                after.len() as cl_uint,
                if after.is_empty() { null() } else { after.as_ptr() },
                null_mut(),
                handle,
            ));
        }
    }

    fn finalize(&self) {
        check(unsafe { self.table.clFinalizeCommandBufferKHR.unwrap()(self.commands) });
    }

    fn run(&self) {
        let enqueue = self.table.clEnqueueCommandBufferKHR.unwrap();
        check(unsafe { enqueue(0, null_mut(), self.commands, 0, null(), null_mut()) });
        check(unsafe { clFinish(self.queue) });
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        unsafe {
            self.table.clReleaseCommandBufferKHR.unwrap()(self.commands);
            clReleaseCommandQueue(self.queue);
        }
    }
}

/// Filling and copying are among the functions that gained a parameter in revision 0.9.5.
pub fn a_recorded_command_buffer_runs_twice(session: &Session) -> Outcome {
    let recording = Recording::new(session, 0)?;
    let Recording { table, commands, .. } = recording;
    let mut numbers: [cl_int; COUNT] = [1; COUNT];
    let (scratch, sums) = (session.buffer(&numbers), session.buffer(&numbers));
    let (pattern, mut filled, mut copied): (cl_int, _, _) = (100, 0, 0);
    let (size, half) = (size_of_val(&numbers), size_of_val(&numbers) / 2);
    #[rustfmt::skip]
    unsafe {
        check(table.clCommandFillBufferKHR.unwrap()(
            commands, null_mut(), null(), scratch, (&raw const pattern).cast(), 4, 0, size,
            0, null(), &mut filled, null_mut(),
        ));
        check(table.clCommandCopyBufferKHR.unwrap()(
            commands, null_mut(), null(), scratch, sums, 0, half, half,
            1, &filled, &mut copied, null_mut(),
        ));
    };
    recording.add(session, (sums, 7), &[copied], null_mut());
    recording.finalize();
    recording.run();
    recording.run();
    unsafe { session.take(sums, &mut numbers) };
    assert_eq!(numbers[..], [[15; COUNT / 2], [107; COUNT / 2]].concat());
    Ok(())
}

pub fn a_recorded_kernel_takes_a_new_size(session: &Session) -> Outcome {
    let device = session.device;
    device.require("cl_khr_command_buffer_mutable_dispatch")?;
    let fields: cl_mutable_dispatch_fields_khr =
        device.info(CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR);
    require(fields & CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR != 0, "a work size that can be changed")?;
    let table = require_revision(unsafe {
        cl_khr_command_buffer_mutable_dispatch::try_load(device.platform)
    })?;
    let recording = Recording::new(session, CL_COMMAND_BUFFER_MUTABLE_KHR)?;
    let (mut numbers, mut command): ([cl_int; COUNT], _) = ([0; COUNT], null_mut());
    let sums = session.buffer(&numbers);
    recording.add(session, (sums, 1), &[], &mut command);
    recording.finalize();
    recording.run();

    let change = cl_mutable_dispatch_config_khr {
        command,
        work_dim: 1,
        global_work_size: &(COUNT / 2),
        ..Default::default()
    };
    let mut changes: [*const c_void; 1] = [(&raw const change).cast()];
    let (update, kind) =
        (table.clUpdateMutableCommandsKHR.unwrap(), CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR);
    check(unsafe { update(recording.commands, 1, &kind, changes.as_mut_ptr()) });
    recording.run();
    unsafe { session.take(sums, &mut numbers) };
    assert_eq!(numbers[..], [[2; COUNT / 2], [1; COUNT / 2]].concat());
    Ok(())
}
