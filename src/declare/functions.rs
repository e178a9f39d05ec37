//! One list of functions, expanded for linking or for loading. Both give the same types.

#![allow(unused_macros, reason = "the link mode picks one of the two")]

macro_rules! linked_functions {
    ($abi:literal {$(
        #[$doc:meta]
        pub fn $name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)?
            $(=> $report:ident($out:ident))?;
    )*}) => {
        unsafe extern $abi {$(
            #[$doc]
            pub fn $name($($argument: $ty),*) $(-> $result)?;
        )*}
    };
}

/// Each function calls through a pointer of its own, which starts out at a stub that looks the
/// symbol up. So a call costs one load and no branch, and an unused function leaves no trace.
macro_rules! loaded_functions {
    ($abi:literal {$(
        #[$doc:meta]
        pub fn $name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)?
            $(=> $report:ident($out:ident))?;
    )*}) => {
        use crate::loader::{Symbol, fallback::Fallback};
        use core::mem::transmute;
        $(
            #[$doc]
            #[inline]
            pub unsafe extern $abi fn $name($($argument: $ty),*) $(-> $result)? {
                type Pointer = unsafe extern $abi fn($($ty),*) $(-> $result)?;
                static SYMBOL: Symbol = Symbol::new(concat!(stringify!($name), "\0"), stub as _);
                unsafe extern $abi fn stub($($argument: $ty),*) $(-> $result)? {
                    match SYMBOL.resolve(&LOADER) {
                        // SAFETY: the symbol has this signature; the rest is the caller's promise.
                        None => unsafe {
                            transmute::<*mut c_void, Pointer>(SYMBOL.address())($($argument),*)
                        },
                        Some(missing) => {
                            // SAFETY: the caller passes null or a pointer that C may write to.
                            $(return unsafe { crate::loader::fallback::$report(missing, $out) };)?
                            #[allow(unreachable_code)]
                            Fallback::for_missing(missing)
                        }
                    }
                }
                // SAFETY: the address is that of `stub` or of the symbol, and both have this
                // signature; the rest is the caller's promise.
                unsafe { transmute::<*mut c_void, Pointer>(SYMBOL.address())($($argument),*) }
            }
        )*
    };
}
