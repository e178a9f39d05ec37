//! Each item's documentation: where it first appears, and a link to the vendor's reference.

use std::collections::BTreeMap;

use super::api::{Api, Family, Kind};
use super::opencl::revision_constant;
use super::opencl_outline::Origin;

const NVIDIA: &str = "https://docs.nvidia.com/cuda";
const KHRONOS: &str = "https://registry.khronos.org/OpenCL";

/// `availability` words the releases that have an item, or one of its enumerators.
pub fn document_cuda(api: &mut Api, availability: &dyn Fn(&str, Option<&str>) -> String) {
    for (name, item) in &mut api.items {
        item.doc = format!("{}. [Reference]({})", availability(name, None), cuda_link(name));
        if let Kind::Enum(enumerators) = &mut item.kind {
            for each in enumerators {
                each.doc = format!("{}.", availability(name, Some(&each.name)));
            }
        }
    }
}

fn cuda_link(name: &str) -> String {
    match Family::Cuda.module_of(name) {
        "cudart" => format!("{NVIDIA}/cuda-runtime-api/index.html"),
        "curand" => format!("{NVIDIA}/curand/group__HOST.html#:~:text={name}"),
        _ => format!("{NVIDIA}/cublas/index.html#{}", cublas_anchor(name)),
    }
}

/// The manual has one section for all precisions and variants, such as `cublas<t>gemm`.
fn cublas_anchor(name: &str) -> String {
    let name = name.trim_end_matches("_internal").trim_end_matches("_64").trim_end_matches("_v2");
    let family = if name.starts_with("cublasXt") { "cublasXt" } else { "cublas" };
    let rest = name.strip_prefix(family).unwrap_or_default();
    const UNTYPED: [&str; 5] = ["Context", "Create", "Destroy", "Device", "Set"];
    let is_typed = rest.starts_with(['S', 'D', 'C', 'Z', 'H', 'T'])
        && !UNTYPED.iter().any(|start| rest.starts_with(start))
        && !rest.ends_with("_t")
        && !rest.ends_with("Ex");
    let anchor = match rest {
        _ if rest.ends_with("amax") || rest.ends_with("amin") => {
            format!("cublasI-t-{}", &rest[2..])
        }
        _ if is_typed => {
            // These have a second type letter, or a last one for conjugation.
            const MIXED: [&str; 6] = ["asum", "nrm2", "scal", "dot", "ger", "rot"];
            let routine = rest[1..].trim_start_matches(char::is_uppercase);
            let is_it =
                |it: &&str| routine.ends_with(it) || routine.strip_suffix(['u', 'c']) == Some(it);
            format!("{family}-t-{}", MIXED.into_iter().find(is_it).unwrap_or(routine))
        }
        _ => name.to_owned(),
    };
    anchor.to_lowercase().replace('_', "-")
}

pub(super) fn document_opencl(api: &mut Api, origins: &BTreeMap<&str, Origin>) {
    let describe = |name: &String| {
        let specification = format!("{KHRONOS}/specs/3.0-unified/html/OpenCL_API.html");
        match origins.get(&**name).copied().unwrap_or(Origin::Core("1_0")) {
            Origin::Core(version) => {
                let version = version.replace('_', ".");
                format!("OpenCL {version} and later. [Reference]({specification}#{name})")
            }
            Origin::Extension(extension) => {
                let link = match extension.split('_').nth(1) {
                    Some("khr") => format!("{specification}#{extension}"),
                    _ => format!("{KHRONOS}/#:~:text={extension}"),
                };
                let revision = provisional_revision(api, extension).unwrap_or_default();
                format!("Extension `{extension}`{revision}. [Reference]({link})")
            }
        }
    };
    let docs: Vec<String> = api.items.keys().map(describe).collect();
    for (item, doc) in api.items.values_mut().zip(docs) {
        item.doc = doc;
    }
}

/// Revisions below 1.0 are provisional; 0.0.0 means that the extension has no numbering.
fn provisional_revision(api: &Api, extension: &str) -> Option<String> {
    let version = api.number(&revision_constant(extension))?;
    let (major, minor, patch) = (version >> 22, version >> 12, version & 0xFFF);
    (major == 0 && version != 0).then(|| format!(", provisional revision 0.{minor}.{patch}"))
}
