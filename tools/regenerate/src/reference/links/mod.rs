//! Links from each item to its description in the vendor's manual.

pub mod cublas;
pub mod nvidia;
pub mod opencl;
mod outline;

const NVIDIA: &str = "https://docs.nvidia.com/cuda";

#[derive(Clone, Debug, PartialEq)]
pub enum Link {
    /// A link to the item's own section, or else to the section of its family or extension.
    Own(String),
    /// A link to the closest page or section, because the item has no known anchor.
    Near(String),
}

impl Link {
    pub fn url(&self) -> &str {
        let (Link::Own(url) | Link::Near(url)) = self;
        url
    }
}
