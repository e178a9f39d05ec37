//! The manual. It has no items: its pages are those of `docs/`, and their examples are doctests.

/// The pages link to each other as files, which is right in the repository. In rustdoc each page
/// is a directory, and the repository's other files are not there.
macro_rules! fix_links {
    () => {
        r#"

<script>
for (const link of document.querySelectorAll(".docblock a[href]")) {
    const target = link.getAttribute("href");
    if (/^\w+\.md/.test(target)) link.href = "../" + target.replace(".md", "/index.html");
    else if (target.startsWith("../") && !target.includes(".html")) link.removeAttribute("href");
}
</script>"#
    };
}

macro_rules! pages {
    ($($page:ident)*) => {$(
        #[doc = concat!(include_str!(concat!("../docs/", stringify!($page), ".md")), fix_links!())]
        pub mod $page {}
    )*};
}

// The examples use the default features.
#[cfg(any(
    not(doctest),
    all(feature = "curand", feature = "cublas", feature = "opencl", feature = "std")
))]
pages!(getting_started installing linking kernels safety opencl support migrating benchmarks architecture testing);
