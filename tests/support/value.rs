//! Whether a library's answer has the size of a type.

pub trait Value {
    fn fits(size: usize) -> bool;
}

impl<T> Value for T {
    fn fits(size: usize) -> bool {
        size == size_of::<T>()
    }
}

impl<T> Value for [T] {
    fn fits(size: usize) -> bool {
        size % size_of::<T>() == 0
    }
}

impl Value for std::ffi::CStr {
    fn fits(size: usize) -> bool {
        size > 0
    }
}
