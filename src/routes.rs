//! Which symbol a function's name reaches. The loader asks at a first call, and the build script
//! for a library that is linked where there is no loader to ask.

use std::vec;
use std::vec::Vec;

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

pub fn route(routes: &'static [Route], name: &str) -> Option<&'static Route> {
    routes.iter().find(|route| route.name == name)
}

/// The symbols that would have the right ABI for `name`, best first.
pub fn symbols<'a>(
    routes: &'static [Route],
    name: &'a str,
    cuda_major: Option<u32>,
) -> Vec<&'a str> {
    let Some(route) = route(routes, name) else { return vec![name] };
    let mut fitting: Vec<&str> = Vec::new();
    for (symbol, majors) in route.symbols {
        if majors.is_none_or(|majors| cuda_major.is_some_and(|major| majors.contains(&major))) {
            fitting.push(symbol);
        }
    }
    fitting
}
