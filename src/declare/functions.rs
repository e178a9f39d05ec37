//! Macros that expand a function declaration either for linking or for loading at run time. The
//! function has the same type in every expansion.
//!
//! A declaration may end in `=> |missing| result`, which sets what the function returns if the
//! library or the symbol is missing.

/// Selects the `function!` and `look_up!` macros for a generated module whose library is `$stem`.
///
/// `routed_function!` declares the functions that differ between releases. They go through the
/// `loader` module even if the library is a linked shared library, because the program may run with
/// a different release than it was built with.
macro_rules! functions_from {
    ($stem:tt in $module:ident) => {
        #[cfg(not(any(opened_at_run_time = $stem, old_constructors = $stem)))]
        use crate::declare::functions::extern_function as function;
        #[cfg(all(resolved_by_build = $stem, not(old_constructors = $stem)))]
        use crate::declare::functions::look_up_linked as look_up;
        #[cfg(old_constructors = $stem)]
        use crate::declare::functions::look_up_linked_with_ctors as look_up;
        #[cfg(any(opened_at_run_time = $stem, old_constructors = $stem))]
        use crate::declare::functions::routed_function as function;
        use crate::declare::functions::routed_function;
        #[cfg(not(resolved_by_build = $stem))]
        use crate::{declare::functions::look_up_lazily as look_up, $module::LOADER};
        use libc::FILE;
    };
}

macro_rules! extern_function {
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

/// Declares a function that calls the address that `look_up!` returns. A function that is never
/// called adds nothing to the binary.
macro_rules! routed_function {
    (
        $(#[$attribute:meta])*
        pub extern $abi:literal fn $name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)?
            $(=> |$missing:ident| $otherwise:expr)?;
    ) => {
        $(#[$attribute])*
        #[inline]
        pub unsafe extern $abi fn $name($($argument: $ty),*) $(-> $result)? {
            // SAFETY: the symbol has this signature. The rest is the caller's promise.
            unsafe {
                match look_up!($name, extern $abi fn($($ty),*) $(-> $result)?) {
                    Ok(function) => function($($argument),*),
                    Err(missing) => fall_back!(missing $(, $missing, $otherwise)?),
                }
            }
        }
    };
}

/// Declares a function whose body is `$code`. Within `$code`, the function's name refers to the
/// unwrapped function, which `$inner!` declares.
macro_rules! wrapped_function {
    (
        $inner:ident in $code:expr;
        $(#[$attribute:meta])*
        pub extern $abi:literal fn $name:ident($($argument:ident: $ty:ty),*) -> $result:ty
            $(=> |$missing:ident| $otherwise:expr)?;
    ) => {
        $(#[$attribute])*
        #[inline]
        pub unsafe extern $abi fn $name($($argument: $ty),*) -> $result {
            $inner! {
                pub extern $abi fn $name($($argument: $ty),*) -> $result $(=> |$missing| $otherwise)?;
            }
            // SAFETY: the caller's promise.
            unsafe { $code }
        }
    };
}

/// Evaluates to the result of a call that cannot be made: the declaration's `=> |missing|`
/// expression if it has one, and otherwise the result type's fallback value.
macro_rules! fall_back {
    ($reason:ident) => {
        $reason.report()
    };
    ($reason:ident, $missing:ident, $otherwise:expr) => {{
        let $missing: crate::missing::Missing = $reason;
        $otherwise
    }};
}

/// Looks up the symbol on the first call. Later calls cost one atomic load and a null check.
macro_rules! look_up_lazily {
    ($name:ident, $($signature:tt)*) => {{
        static SYMBOL: crate::symbol::Symbol = crate::symbol::Symbol::new();
        SYMBOL.get::<unsafe $($signature)*>(&LOADER, stringify!($name))
    }};
}

// Defines `as_linked!`, which the build script generates from the linked libraries' exports. It
// expands to `None` for a function that they lack, and otherwise to `linked_symbol!` with the
// function's symbol.
include!(concat!(env!("OUT_DIR"), "/as_linked.rs"));

macro_rules! look_up_linked {
    ($($function:tt)*) => {
        as_linked!($($function)*).ok_or(crate::missing::Missing::Function)
    };
}

macro_rules! linked_symbol {
    ($symbol:expr, extern $abi:literal fn($($ty:ty),*) $(-> $result:ty)?) => {{
        unsafe extern $abi {
            #[link_name = $symbol]
            fn symbol($(_: $ty),*) $(-> $result)?;
        }
        Some(symbol)
    }};
}

/// Like `look_up_linked!`, for an archive whose constructors this crate runs. A linker takes only
/// referenced objects from a `staticlib`, so each function references the code that runs them.
macro_rules! look_up_linked_with_ctors {
    ($($function:tt)*) => {{
        core::hint::black_box(&crate::constructors::AT_START);
        look_up_linked!($($function)*)
    }};
}

#[allow(unused_imports, reason = "the link mode picks some")]
pub(crate) use {
    extern_function, look_up_lazily, look_up_linked, look_up_linked_with_ctors, routed_function,
};
