//! Which symbol a function's name reaches. The loader asks at a first call, and the build script
//! for a library that is linked where there is no loader to ask.

/// The way of a name whose symbol or signature differs between releases.
pub struct Route {
    pub name: &'static str,
    /// The first that the library exports is called. Where a symbol changed its ABI, it comes with
    /// the major versions of CUDA in which it has the bound one.
    pub symbols: &'static [(&'static str, Option<&'static [u32]>)],
    /// The functions that its adapter calls, if it has one. Each release needs one of them.
    pub adapter_calls: &'static [&'static str],
}

include!("generated/routes.rs");

pub fn route(stem: &str, name: &str) -> Option<&'static Route> {
    routes(stem).iter().find(|route| route.name == name)
}

/// The symbols that would have the right ABI for `name`, best first.
pub fn symbols<'a>(
    stem: &str,
    name: &'a str,
    cuda_major: Option<u32>,
) -> impl Iterator<Item = &'a str> {
    let route: Option<&Route> = route(stem, name);
    let listed = route.map_or(&[][..], |route| route.symbols).iter();
    let fitting = listed.filter(move |(_, majors)| {
        majors.is_none_or(|majors| cuda_major.is_some_and(|major| majors.contains(&major)))
    });
    fitting.map(|(symbol, _)| *symbol).chain(route.is_none().then_some(name))
}
