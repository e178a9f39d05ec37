//! Links to NVIDIA's manuals. A library's file in `facts/` may specify the manual's address.
//! Otherwise the pages are derived from the Doxygen groups in its headers, and a link goes to the
//! current manual, or to an archived manual for an item that was removed.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};
use locate::catalog::{CUBLAS, CUBLAS_LT, CUDART, Entry};

use super::outline::{Place, outline};
use super::{Link, NVIDIA, cublas};
use crate::reference::summaries::{TABLES, file_of};
use crate::reference::table::plain_name;
use headers::model::Family;
use testkit::releases::{Pin, Release};
use testkit::setup::headers::fetch;

struct Manual {
    /// The stem of the library in the catalog.
    stem: &'static str,
    directory: &'static str,
    /// The subdirectory of `directory` that has the pages, since CUDA 13.4.
    subdir: &'static str,
    /// The Doxygen group for items that are in no other. Empty if the manual is one page.
    types: &'static str,
    has_one_group: bool,
}

static MANUALS: [Manual; 4] = [
    Manual {
        stem: "cudart",
        directory: "cuda-runtime-api",
        subdir: "cuda_runtime_api/",
        types: "CUDART_TYPES",
        has_one_group: false,
    },
    Manual {
        stem: "cuda",
        directory: "cuda-driver-api",
        subdir: "cuda_driver_api/",
        types: "CUDA_TYPES",
        has_one_group: false,
    },
    Manual {
        stem: "curand",
        directory: "curand",
        subdir: "curand/",
        types: "HOST",
        has_one_group: true,
    },
    Manual { stem: "nvrtc", directory: "nvrtc", subdir: "", types: "", has_one_group: true },
];

/// Types of the runtime that cuBLAS's manual describes.
const IN_CUBLAS: [&str; 5] = [
    "cudaDataType",
    "libraryPropertyType",
    "cudaEmulationStrategy",
    "cudaEmulationMantissaControl",
    "cudaEmulationSpecialValuesSupport",
];

/// The link of each name that a manual has.
#[derive(Default)]
pub struct Manuals(BTreeMap<String, Link>);

impl Manuals {
    pub fn read(family: Family) -> Result<Manuals> {
        let mut links: BTreeMap<String, Link> = BTreeMap::new();
        let has_address = |library: &Entry| TABLES[library.feature].address("").is_some();
        for library in family.libraries().filter(|it| !is_cublas(it) && !has_address(it)) {
            for release in Release::last_of_each_major().into_iter().rev() {
                let include_dir = fetch(Pin::Cuda(release))?.join("include");
                let archive: Option<Release> = (release != Release::newest()).then_some(release);
                let manual: &Manual = Manual::of(library)?;
                for header in library.modules.iter().flat_map(|module| module.headers) {
                    // An older release may lack this header.
                    let text: Vec<u8> = fs::read(include_dir.join(header)).unwrap_or_default();
                    let outer: Option<&str> = manual.has_one_group.then_some(manual.types);
                    for (name, place) in outline(&String::from_utf8_lossy(&text), outer) {
                        let link: Link = manual.link(&name, &place, archive);
                        links.entry(name).or_insert(link);
                    }
                }
            }
        }
        Ok(Manuals(links))
    }

    pub fn link(&self, library: &Entry, name: &str) -> Link {
        let (table, untyped) = (TABLES[library.feature], name.trim_end_matches("_t"));
        if let Some(address) = table.address(name) {
            let is_own = table.row_of_function(name).is_some()
                && !address.contains(":~:")
                && !address.contains('?');
            return if is_own { Link::Own } else { Link::Near }(
                address
                    .replace("{}", name)
                    .replace("{lower}", &name.to_lowercase().replace('_', "-")),
            );
        }
        if is_cublas(library) {
            return cublas::link(name);
        }
        if IN_CUBLAS.contains(&untyped) {
            return Link::Own(cublas::url(&format!("{untyped}_t")));
        }
        if *library == CUDART && name.ends_with("Complex") {
            return Link::Near(cublas::url("cuda-datatypes-reference"));
        }
        if matches!(name, "__half" | "__nv_bfloat16") {
            let page: String = escaped(name);
            return Link::Own(format!("{NVIDIA}/cuda-math-api/cuda_math_api/struct{page}.html"));
        }
        if let Some(link) = self.0.get(name).or(self.0.get(untyped)) {
            return link.clone();
        }
        // Link to a related item. The name is an older version of a function, a type nested in a
        // struct, or the struct behind a handle.
        let stems = name.rmatch_indices('_').map(|(at, _)| &name[..at]);
        let mut relatives = stems.flat_map(|stem| [stem.to_owned(), format!("{stem}_t")]);
        Link::Near(match relatives.find_map(|relative| self.0.get(&relative)) {
            Some(link) => link.url().to_owned(),
            None => {
                let manual: &Manual = Manual::of(library).expect("`read` found it");
                manual.url(&group_page(manual.types), None)
            }
        })
    }
}

fn is_cublas(library: &Entry) -> bool {
    [&CUBLAS, &CUBLAS_LT].contains(&library)
}

impl Manual {
    fn of(library: &Entry) -> Result<&'static Manual> {
        MANUALS.iter().find(|manual| manual.stem == library.stem).with_context(|| {
            let (title, file) = (library.title, file_of(library.feature));
            format!("{title} has no manual to link to; start {file} with `@ <its address>`")
        })
    }

    fn link(&self, name: &str, place: &Place, archive: Option<Release>) -> Link {
        let page = |group: &str| self.url(&group_page(group), archive);
        match place {
            Place::Record(record) => Link::Own(self.url(record, archive)),
            // Archived manuals use different anchors.
            Place::Macro(group) if archive.is_none() => {
                Link::Own(format!("{}#c.{name}", page(group)))
            }
            // A text fragment makes the browser search the page for the name.
            Place::Macro(group) | Place::Group(group) => {
                Link::Near(format!("{}#:~:text={}", page(group), plain_name(name)))
            }
        }
    }

    fn url(&self, page: &str, archive: Option<Release>) -> String {
        let (Manual { directory, subdir, .. }, page) = (self, escaped(page));
        let Some(release) = archive else {
            return format!("{NVIDIA}/{directory}/{subdir}{page}.html");
        };
        let subdir: &str = if release.number() < (13, 4) { "" } else { subdir };
        format!("{NVIDIA}/archive/{}/{directory}/{subdir}{page}.html", release.patch_name())
    }
}

fn group_page(group: &str) -> String {
    if group.is_empty() { "index".to_owned() } else { format!("group_{group}") }
}

/// Escapes a page's name as Doxygen does in file names.
fn escaped(page: &str) -> String {
    page.replace('_', "__")
}

#[cfg(test)]
mod tests {
    use locate::catalog::NCCL;

    use super::*;

    /// The expected addresses are taken from existing links into NVIDIA's manuals.
    #[test]
    fn links_are_those_of_the_manuals() {
        let manuals = Manuals::read(Family::Cuda).unwrap();
        let link = |name| manuals.link(Family::Cuda.owner(name).0, name);
        let runtime = "cuda-runtime-api/cuda_runtime_api";
        for (name, path) in [
            ("cudaDeviceProp", format!("{runtime}/structcudaDeviceProp.html")),
            ("CUdevprop_st", "cuda-driver-api/cuda_driver_api/structCUdevprop__v1.html".into()),
        ] {
            assert_eq!(link(name), Link::Own(format!("{NVIDIA}/{path}")));
        }
        let page = format!("{NVIDIA}/{runtime}/group__CUDART__MEMORY.html#:~:text=cudaMemGetInfo");
        assert_eq!(link("cudaMemGetInfo"), Link::Near(page));
        assert!(link("cudaRuntimeGetVersion").url().contains("__CUDART____VERSION.html#"));
        assert!(link("cudaBindTexture").url().contains("/archive/11.8.0/"));
        assert!(link("cuCtxCreate_v2").url().contains("/archive/12."));
    }

    #[test]
    fn a_new_library_needs_a_manual() {
        let error = Manual::of(&NCCL).err().unwrap().to_string();
        assert!(error.contains("NCCL") && error.contains("facts/nccl.txt with `@ "), "{error}");
    }
}
