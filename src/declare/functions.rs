//! One list of functions, expanded for linking or for loading. All forms have the same types.

#![allow(unused_macros, reason = "the link mode picks one")]

macro_rules! linked_function {
    (
        #[$doc:meta]
        pub extern $abi:literal fn $name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)?
            $(=> $report:ident($out:ident))?;
    ) => {
        unsafe extern $abi {
            #[$doc]
            pub fn $name($($argument: $ty),*) $(-> $result)?;
        }
    };
}

/// Calls through a pointer that starts out at a stub, which looks the symbol up. So a call costs
/// one load and no branch, and a function that is never called leaves no trace in the program.
#[cfg(not(debug_assertions))]
macro_rules! loaded_function {
    (
        #[$doc:meta]
        pub extern $abi:literal fn $name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)?
            $(=> $report:ident($out:ident))?;
    ) => {
        #[$doc]
        #[inline]
        pub unsafe extern $abi fn $name($($argument: $ty),*) $(-> $result)? {
            type Pointer = unsafe extern $abi fn($($ty),*) $(-> $result)?;
            static SYMBOL: Symbol = Symbol::new(stub as *mut c_void);
            unsafe extern $abi fn stub($($argument: $ty),*) $(-> $result)? {
                call_or_fall_back!(
                    SYMBOL.resolve(&LOADER, concat!(stringify!($name), "\0")),
                    Pointer, ($($argument),*) $(, $report($out))?
                )
            }
            // SAFETY: the address is that of `stub` or of the symbol, and both have this
            // signature. The rest is the caller's promise.
            unsafe { transmute::<*mut c_void, Pointer>(SYMBOL.address())($($argument),*) }
        }
    };
}

/// Stubs and statics are compiled whether or not they are used, which takes a third of this
/// crate's build time. So debug builds look the function up in a table instead.
#[cfg(debug_assertions)]
macro_rules! loaded_function {
    (
        #[$doc:meta]
        pub extern $abi:literal fn $name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)?
            $(=> $report:ident($out:ident))?;
    ) => {
        #[$doc]
        #[inline]
        pub unsafe extern $abi fn $name($($argument: $ty),*) $(-> $result)? {
            call_or_fall_back!(
                Symbol::look_up(&LOADER, concat!(stringify!($name), "\0")),
                unsafe extern $abi fn($($ty),*) $(-> $result)?, ($($argument),*) $(, $report($out))?
            )
        }
    };
}

macro_rules! call_or_fall_back {
    ($lookup:expr, $pointer:ty, $arguments:tt) => {
        match $lookup {
            // SAFETY: the symbol has this signature. The rest is the caller's promise.
            Ok(address) => unsafe { transmute::<*mut c_void, $pointer>(address) $arguments },
            Err(missing) => Fallback::for_missing(missing),
        }
    };
    ($lookup:expr, $pointer:ty, $arguments:tt, $report:ident($out:ident)) => {
        // SAFETY: as above, and the caller passes null or a pointer that C may write to.
        unsafe {
            match $lookup {
                Ok(address) => transmute::<*mut c_void, $pointer>(address) $arguments,
                Err(missing) => crate::loader::fallback::$report(missing, $out),
            }
        }
    };
}

#[allow(unused_imports, reason = "the link mode picks one")]
pub(crate) use {linked_function, loaded_function};
