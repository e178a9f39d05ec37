//! One list of functions, expanded for linking or for loading. All forms have the same types.
//!
//! A declaration may end in `=> |missing| result`, for what it gives when the call cannot be made.

/// Picks the forms of a generated module's functions, whose library is `$stem`.
///
/// `routed_function!` is for those that differ between releases. They ask the loader even if the
/// library is linked, since the program may start with another release than it was built with.
macro_rules! functions_from {
    ($stem:tt in $module:ident) => {
        #[cfg(not(any(loaded = $stem, old_constructors = $stem)))]
        use crate::declare::functions::linked_function as function;
        #[cfg(loaded = $stem)]
        use crate::declare::functions::loaded_function as function;
        #[cfg(any(not(feature = "std"), archived = $stem))]
        use crate::declare::functions::preselected_function as routed_function;
        use crate::missing::{Fallback, Missing};
        #[cfg(old_constructors = $stem)]
        use crate::{declare::functions::constructed_function as function, $module::constructors};
        #[cfg(all(feature = "std", not(archived = $stem)))]
        use crate::{
            declare::functions::loaded_function as routed_function, loader::Symbol, $module::LOADER,
        };
        use {core::mem::transmute, core::ptr::NonNull, libc::FILE};
    };
}

macro_rules! linked_function {
    (
        $(#[$attribute:meta])*
        pub extern $abi:literal fn $name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)?
            $(=> |$missing:ident| $otherwise:expr)?;
    ) => {
        unsafe extern $abi {
            $(#[$attribute])*
            pub fn $name($($argument: $ty),*) $(-> $result)?;
        }
    };
}

/// A linked function of an archive whose constructors this crate runs. A linker takes from a
/// `staticlib` only what is referred to, so the function refers to the code that runs them.
macro_rules! constructed_function {
    (
        $(#[$attribute:meta])*
        pub extern $abi:literal fn $name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)?;
    ) => {
        $(#[$attribute])*
        #[inline]
        pub unsafe extern $abi fn $name($($argument: $ty),*) $(-> $result)? {
            unsafe extern $abi {
                fn $name($($argument: $ty),*) $(-> $result)?;
            }
            core::hint::black_box(&constructors::AT_START);
            // SAFETY: the caller's promise.
            unsafe { $name($($argument),*) }
        }
    };
}

/// Calls through a pointer that starts out at a stub, which looks the symbol up. So a call costs
/// one load and no branch, and a function that is never called leaves no trace in the program.
macro_rules! loaded_function {
    (
        $(#[$attribute:meta])*
        pub extern $abi:literal fn $name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)?
            $(=> |$missing:ident| $otherwise:expr)?;
    ) => {
        $(#[$attribute])*
        #[inline]
        pub unsafe extern $abi fn $name($($argument: $ty),*) $(-> $result)? {
            type Pointer = unsafe extern $abi fn($($ty),*) $(-> $result)?;
            static SYMBOL: Symbol = Symbol::new(stub as *mut c_void, &LOADER, stringify!($name));
            unsafe extern $abi fn stub($($argument: $ty),*) $(-> $result)? {
                // SAFETY: the symbol has this signature. The rest is the caller's promise.
                unsafe {
                    match SYMBOL.resolve() {
                        Some(found) => transmute::<NonNull<c_void>, Pointer>(found)($($argument),*),
                        None => fall_back!(SYMBOL.fall_back() $(, $missing = SYMBOL.missing(), $otherwise)?),
                    }
                }
            }
            // SAFETY: the address is that of `stub` or of the symbol, and both have this
            // signature. The rest is the caller's promise.
            unsafe { transmute::<*mut c_void, Pointer>(SYMBOL.address())($($argument),*) }
        }
    };
}

/// A function that the linked library lacks.
macro_rules! absent_function {
    (
        $(#[$attribute:meta])*
        pub extern $abi:literal fn $name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)?
            $(=> |$missing:ident| $otherwise:expr)?;
    ) => {
        $(#[$attribute])*
        #[inline]
        #[allow(unused_variables, unused_unsafe, reason = "only an adapter does anything")]
        pub unsafe extern $abi fn $name($($argument: $ty),*) $(-> $result)? {
            // SAFETY: an adapter has the function's own contract.
            unsafe {
                fall_back!(Fallback::for_missing(Missing::Function) $(, $missing = Missing::Function, $otherwise)?)
            }
        }
    };
}

// `as_linked!`, which the build script writes from the linked libraries' exports. It passes each
// declaration on to `linked_function!`, with the symbol's name, or to `absent_function!`.
include!(concat!(env!("OUT_DIR"), "/as_linked.rs"));

macro_rules! preselected_function {
    ($(#[$attribute:meta])* pub extern $abi:literal fn $name:ident $($rest:tt)*) => {
        as_linked! { $name: $(#[$attribute])* pub extern $abi fn $name $($rest)* }
    };
}

/// The declaration's own result for a call that cannot be made, or else the usual one.
macro_rules! fall_back {
    ($usual:expr) => {
        $usual
    };
    ($usual:expr, $missing:ident = $reason:expr, $otherwise:expr) => {{
        let $missing: Missing = $reason;
        $otherwise
    }};
}

#[allow(unused_imports, reason = "the link mode picks some")]
pub(crate) use {constructed_function, linked_function, loaded_function, preselected_function};
