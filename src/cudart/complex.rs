//! Converts `cuComplex` and `cuDoubleComplex` to and from `[real, imaginary]`.

use super::{double2, float2};

macro_rules! as_array {
    ($complex:ident: $real:ty) => {
        impl From<[$real; 2]> for $complex {
            #[inline]
            fn from([x, y]: [$real; 2]) -> $complex {
                $complex { x, y }
            }
        }

        impl From<$complex> for [$real; 2] {
            #[inline]
            fn from(value: $complex) -> [$real; 2] {
                [value.x, value.y]
            }
        }
    };
}

as_array!(float2: f32);
as_array!(double2: f64);
