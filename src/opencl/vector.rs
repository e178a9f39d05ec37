//! Indexing for the vector types, and conversions from and to arrays.

use core::ops::{Index, IndexMut};
use core::slice::SliceIndex;

use super::*;

macro_rules! vectors {
    ($($scalar:ident: $two:ident $four:ident $eight:ident $sixteen:ident;)*) => {$(
        vectors!($scalar, $two 2, $four 4, $eight 8, $sixteen 16);

        /// A three-element vector is stored as a four-element vector. The last element is set to 0.
        impl From<[$scalar; 3]> for $four {
            #[inline]
            fn from([x, y, z]: [$scalar; 3]) -> Self {
                Self { s: [x, y, z, Default::default()] }
            }
        }
    )*};
    ($scalar:ident, $($vector:ident $length:literal),*) => {$(
        impl<I: SliceIndex<[$scalar]>> Index<I> for $vector {
            type Output = I::Output;

            #[track_caller]
            fn index(&self, index: I) -> &I::Output {
                &self.s.as_slice()[index]
            }
        }

        impl<I: SliceIndex<[$scalar]>> IndexMut<I> for $vector {
            #[track_caller]
            fn index_mut(&mut self, index: I) -> &mut I::Output {
                &mut self.s.as_mut_slice()[index]
            }
        }

        impl From<[$scalar; $length]> for $vector {
            #[inline]
            fn from(s: [$scalar; $length]) -> Self {
                Self { s }
            }
        }

        impl From<$vector> for [$scalar; $length] {
            #[inline]
            fn from(vector: $vector) -> Self {
                vector.s
            }
        }
    )*};
}

vectors! {
    cl_char: cl_char2 cl_char4 cl_char8 cl_char16;
    cl_uchar: cl_uchar2 cl_uchar4 cl_uchar8 cl_uchar16;
    cl_short: cl_short2 cl_short4 cl_short8 cl_short16;
    cl_ushort: cl_ushort2 cl_ushort4 cl_ushort8 cl_ushort16;
    cl_int: cl_int2 cl_int4 cl_int8 cl_int16;
    cl_uint: cl_uint2 cl_uint4 cl_uint8 cl_uint16;
    cl_long: cl_long2 cl_long4 cl_long8 cl_long16;
    cl_ulong: cl_ulong2 cl_ulong4 cl_ulong8 cl_ulong16;
    cl_half: cl_half2 cl_half4 cl_half8 cl_half16;
    cl_float: cl_float2 cl_float4 cl_float8 cl_float16;
    cl_double: cl_double2 cl_double4 cl_double8 cl_double16;
}
