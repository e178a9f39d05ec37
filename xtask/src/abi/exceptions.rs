//! Every place where the check asks for less than equality, and why.

#[derive(Clone, Copy, PartialEq)]
pub enum Rule {
    /// Rust's size or value may exceed C's.
    AtLeast,
    /// Compared only with the headers that it was taken from.
    OwnHeaders,
    /// Declared in C, and left out on purpose.
    Unbound,
    /// The same in size and alignment, but not the same type.
    LayoutOnly,
    /// Left alone on all but the newest headers.
    NewestOnly,
}

pub struct Exception {
    /// Names or documentation, with `*` at either end for any text.
    pub names: &'static [&'static str],
    pub rule: Rule,
    pub reason: &'static str,
}

pub const ALL: &[Exception] = &[
    Exception {
        names: &["*Opaque_t", "*_END"],
        rule: Rule::AtLeast,
        reason: "they grow between releases, and the bindings have the largest",
    },
    Exception {
        names: &["CUBLAS_VER*", "CURAND_VER*", "CUDART_VERSION"],
        rule: Rule::OwnHeaders,
        reason: "the checked-in version macros are the newest release's",
    },
    Exception {
        names: &["cuda*"],
        rule: Rule::Unbound,
        reason: "the runtime is a listed subset, and cudaDevAttrMax is a count and no attribute",
    },
    Exception {
        names: &[
            "CL_API_*",
            "CL_CALLBACK",
            "CL_HAS_*",
            "CL_PROGRAM_STRING_DEBUG_INFO",
            "CL_TARGET_OPENCL_VERSION",
            "CL_VERSION_1_*",
            "CL_VERSION_2_*",
            "CL_VERSION_3_*",
        ],
        rule: Rule::Unbound,
        reason: "they steer the C compiler, and are not values of the API",
    },
    Exception {
        names: &["D3DFORMAT", "DXGI_FORMAT"],
        rule: Rule::LayoutOnly,
        reason: "Direct3D's enums are bound as plain integers",
    },
    Exception {
        names: &["*provisional revision*"],
        rule: Rule::NewestOnly,
        reason: "a provisional extension changes between headers, and the newest revision is bound",
    },
    Exception {
        names: &[
            "CL_COMMAND_BUFFER_CAPABILITY_OUT_OF_ORDER_KHR",
            "CL_COMMAND_BUFFER_STATE_INVALID_KHR",
            "CL_CONTEXT_OFFLINE_DEVICES_AMD",
            "CL_DEVICE_HANDLE_LIST_*",
            "CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT",
            "CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD",
            "CL_EXTERNAL_MEMORY_HANDLE_D3D1*",
            "CL_MEM_USE_PERSISTENT_MEM_AMD",
            "CL_MUTABLE_DISPATCH_PROPERTIES_ARRAY_KHR",
            "CL_STRUCTURE_TYPE_MUTABLE_BASE_CONFIG_KHR",
        ],
        rule: Rule::NewestOnly,
        reason: "Debian's headers have them, and Khronos's newest do not",
    },
];

pub fn applies(rule: Rule, name: &str) -> bool {
    let matches = |pattern: &&str| match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, true) => name.contains(pattern.trim_matches('*')),
        (true, false) => name.ends_with(&pattern[1..]),
        (false, true) => name.starts_with(pattern.trim_end_matches('*')),
        (false, false) => name == *pattern,
    };
    ALL.iter().any(|exception| exception.rule == rule && exception.names.iter().any(matches))
}
