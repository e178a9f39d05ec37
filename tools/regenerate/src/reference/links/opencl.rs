//! Khronos's specification has an anchor for nearly every function, constant and struct, and one
//! for each of its extensions. Vendors' extensions are files in the registry.

use super::Link;
use crate::reference::table::Table;

const KHRONOS: &str = "https://registry.khronos.org/OpenCL";

const CLOSEST: Table = Table(include_str!("../../../facts/opencl_sections.txt"));
const FILES: Table = Table(include_str!("../../../facts/opencl_files.txt"));

/// Items of Khronos's extensions that have no anchor, and one extension that has no item anchors.
const UNDESCRIBED: [&str; 7] = [
    "clCreateFromGLTexture2D",
    "clCreateFromGLTexture3D",
    "CL_COMMAND_BUFFER_STATE_PENDING_KHR",
    "CL_ICD2_TAG_KHR",
    "cl_icd_dispatch",
    "cl_name_version_khr",
    "cl_khr_unified_svm",
];

/// Returns the link of an OpenCL item. `extension` is `None` for a core item.
pub fn link(name: &str, extension: Option<&str>, is_struct: bool) -> Link {
    // A struct's tag starts with `_`, and a function's pointer type ends in `_fn`.
    let item: &str = name.trim_start_matches('_').trim_end_matches("_fn");
    match extension {
        Some(extension) => extension_link(item, extension, is_struct),
        // Of the structs, only vectors lack an anchor.
        None if is_struct && !item.ends_with(char::is_numeric) => Link::Own(specification(item)),
        None => match CLOSEST.text(item) {
            Some(anchor) => Link::Near(specification(anchor)),
            None => Link::Own(specification(item)),
        },
    }
}

fn extension_link(item: &str, extension: &str, is_struct: bool) -> Link {
    let vendor: &str = extension.split('_').nth(1).unwrap_or_default();
    if let Some(file) = FILES.text(extension) {
        let file: String =
            if file.contains('.') { file.to_owned() } else { format!("{extension}.{file}") };
        return Link::Own(format!("{KHRONOS}/extensions/{vendor}/{file}"));
    }
    if !matches!(vendor, "khr" | "ext") {
        return Link::Near(format!("{KHRONOS}/"));
    }
    let is_function: bool = item.starts_with("cl") && !item.contains('_');
    let is_value: bool = item.starts_with("CL_") && !item.contains("_EXTENSION_");
    let is_described: bool = !UNDESCRIBED.contains(&item) && !UNDESCRIBED.contains(&extension);
    let has_anchor: bool = is_described && (is_function || is_value || is_struct);
    Link::Own(specification(if has_anchor { item } else { extension }))
}

fn specification(anchor: &str) -> String {
    format!("{KHRONOS}/specs/unified/html/OpenCL_API.html#{anchor}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_item_gets_its_own_anchor_or_the_closest() {
        let own = |anchor| Link::Own(specification(anchor));
        assert_eq!(link("clFinish", None, false), own("clFinish"));
        assert_eq!(link("_cl_image_desc", None, true), own("cl_image_desc"));
        assert_eq!(link("cl_float4", None, true), Link::Near(specification("vector-data-types")));
        assert_eq!(link("cl_mem_info", None, false).url(), specification("clGetMemObjectInfo"));
        let semaphore = Some("cl_khr_semaphore");
        assert_eq!(link("clRetainSemaphoreKHR_fn", semaphore, false), own("clRetainSemaphoreKHR"));
        assert_eq!(link("cl_semaphore_info_khr", semaphore, false), own("cl_khr_semaphore"));
    }

    #[test]
    fn a_vendors_extension_gets_its_file() {
        let file = |extension| link("X", Some(extension), false).url().replace(KHRONOS, "");
        assert_eq!(file("cl_arm_printf"), "/extensions/arm/cl_arm_printf.html");
        assert_eq!(file("cl_qcom_perf_hint"), "/extensions/qcom/cl_qcom_perf_hint.html");
        assert!(file("cl_khr_fp16").ends_with("#cl_khr_fp16"));
        assert_eq!(file("cl_arm_get_core_id"), "/extensions/arm/cl_arm_core_id.txt");
    }
}
