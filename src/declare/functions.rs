//! One list of functions, expanded for linking or for loading. All forms have the same types.
//!
//! A declaration may end in `=> |missing| result`, for what it gives when the call cannot be made.

/// Picks the forms of a generated module's functions, whose library is `$stem`.
///
/// `routed_function!` is for those that differ between releases. They ask the loader even if the
/// library is linked, since the program may start with another release than it was built with.
macro_rules! functions_from {
    ($stem:tt in $module:ident) => {
        #[cfg(not(any(opened_at_run_time = $stem, old_constructors = $stem)))]
        use crate::declare::functions::extern_function as function;
        #[cfg(any(opened_at_run_time = $stem, old_constructors = $stem))]
        use crate::declare::functions::routed_function as function;
        use crate::declare::functions::routed_function;
        #[cfg(old_constructors = $stem)]
        use crate::declare::functions::when_constructed as look_up;
        #[cfg(all(resolved_by_build = $stem, not(old_constructors = $stem)))]
        use crate::declare::functions::when_linking as look_up;
        #[cfg(not(resolved_by_build = $stem))]
        use crate::{declare::functions::when_called as look_up, $module::LOADER};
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

/// Calls what `look_up!` gives. A function that is never called leaves no trace in the program.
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

/// Runs `$code`, in which the function's own name is the bare call that `$inner!` declares.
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

/// The declaration's own result for a call that cannot be made, or else the usual one.
macro_rules! fall_back {
    ($reason:ident) => {
        $reason.report()
    };
    ($reason:ident, $missing:ident, $otherwise:expr) => {{
        let $missing: crate::missing::Missing = $reason;
        $otherwise
    }};
}

/// Asks the loader at the first call. Later ones cost a load and a null check.
macro_rules! when_called {
    ($name:ident, $($signature:tt)*) => {{
        static SYMBOL: crate::symbol::Symbol = crate::symbol::Symbol::new();
        SYMBOL.get::<unsafe $($signature)*>(&LOADER, stringify!($name))
    }};
}

// `as_linked!`, which the build script writes from the linked libraries' exports. It gives `None`
// for a function that they lack, and passes the right symbol of any other on to `linked_symbol!`.
include!(concat!(env!("OUT_DIR"), "/as_linked.rs"));

macro_rules! when_linking {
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

/// For an archive whose constructors this crate runs. A linker takes from a `staticlib` only what
/// is referred to, so each function refers to the code that runs them.
macro_rules! when_constructed {
    ($($function:tt)*) => {{
        core::hint::black_box(&crate::constructors::AT_START);
        when_linking!($($function)*)
    }};
}

#[allow(unused_imports, reason = "the link mode picks some")]
pub(crate) use {extern_function, routed_function, when_called, when_constructed, when_linking};
