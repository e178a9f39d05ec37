//! Compares every extension table with the extensions that the platform lists.

use std::collections::BTreeSet;

use gpu_compute_sys::opencl::*;

use crate::Outcome;
use crate::offers::require;
use crate::support::Session;

struct Table {
    name: &'static str,
    /// The table that `load` returned, as `Debug` prints it.
    loaded: String,
    tried: Result<String, ExtensionError>,
}

macro_rules! tables {
    ($platform:expr; $($table:ident)*) => {
        vec![$(Table {
            name: stringify!($table),
            loaded: format!("{:#?}", unsafe { $table::load($platform) }),
            tried: unsafe { $table::try_load($platform) }.map(|table| format!("{table:#?}")),
        }),*]
    };
}

fn all_tables(platform: cl_platform_id) -> Vec<Table> {
    let tables = tables! { platform;
        cl_APPLE_ContextLoggingFunctions cl_APPLE_SetMemObjectDestructor cl_arm_import_memory
        cl_arm_shared_virtual_memory cl_ext_buffer_device_address cl_ext_device_fission
        cl_ext_image_requirements_info cl_ext_migrate_memobject cl_img_cancel_command
        cl_img_generate_mipmap cl_img_use_gralloc_ptr cl_intel_accelerator
        cl_intel_create_buffer_with_properties cl_intel_dx9_media_sharing
        cl_intel_program_scope_host_pipe cl_intel_sharing_format_query_d3d10
        cl_intel_sharing_format_query_d3d11 cl_intel_sharing_format_query_dx9
        cl_intel_sharing_format_query_gl cl_intel_sharing_format_query_va_api
        cl_intel_unified_shared_memory cl_intel_va_api_media_sharing cl_khr_command_buffer
        cl_khr_command_buffer_multi_device cl_khr_command_buffer_mutable_dispatch
        cl_khr_create_command_queue cl_khr_d3d10_sharing cl_khr_d3d11_sharing
        cl_khr_dx9_media_sharing cl_khr_egl_event cl_khr_egl_image cl_khr_external_memory
        cl_khr_external_semaphore cl_khr_external_semaphore_sync_fd cl_khr_gl_event
        cl_khr_gl_sharing cl_khr_icd cl_khr_il_program cl_khr_semaphore cl_khr_subgroups
        cl_khr_suggested_local_work_size cl_khr_terminate_context cl_khr_unified_svm cl_loader_info
        cl_pocl_content_size cl_qcom_ext_host_ptr cl_qcom_perf_hint
    };
    let declared = include_str!("../../src/generated/opencl.rs").matches("pub table ").count();
    assert_eq!(tables.len(), declared, "the list above lacks a table");
    tables
}

impl Table {
    fn is_listed(&self, listed: &BTreeSet<String>) -> bool {
        let other_name = match self.name {
            "cl_khr_semaphore" => "cl_khr_external_semaphore",
            name if name.contains("sharing_format_query") => "cl_intel_sharing_format_query",
            name => name,
        };
        listed.contains(self.name) || listed.contains(other_name)
    }

    fn missing_functions(&self) -> Vec<&str> {
        self.loaded.lines().filter_map(|line| line.trim().strip_suffix(": None,")).collect()
    }

    fn is_empty(&self) -> bool {
        !self.loaded.contains("Some")
    }
}

pub fn each_listed_table_is_filled_or_refused_for_a_reason(session: &Session) -> Outcome {
    let listed = session.device.listed_on_platform();
    let mut tables = all_tables(session.device.platform);
    tables.retain(|table| table.is_listed(&listed));
    require(!tables.is_empty(), "an extension that has functions")?;
    for table in &tables {
        match &table.tried {
            Ok(tried) => {
                assert!(*tried == table.loaded && !table.is_empty(), "{tried}");
                match table.missing_functions().join(", ").as_str() {
                    "" => println!("  filled {}", table.name),
                    missing => println!("  filled {}, without {missing}", table.name),
                }
            }
            Err(reason) => {
                assert!(table.is_empty() && !reason.to_string().contains("not listed"), "{reason}");
                println!("  refused {reason}");
            }
        }
    }
    let filled = tables.iter().filter(|table| table.tried.is_ok()).count();
    println!("  {} extensions listed, {} with tables, {filled} filled", listed.len(), tables.len());
    Ok(())
}

/// ICD loaders return addresses even for some unlisted extensions, such as `cl_ext_device_fission`.
pub fn an_unlisted_table_stays_empty(session: &Session) -> Outcome {
    let listed = session.device.listed_on_platform();
    for table in all_tables(session.device.platform) {
        if !table.is_listed(&listed) && !table.name.starts_with("cl_loader_") {
            assert!(table.is_empty(), "{}", table.loaded);
            assert!(table.tried.unwrap_err().to_string().contains("not listed"));
        }
    }
    Ok(())
}
