//! Code that was written with no thought of derivatives. Central differences are the oracle.

#![deny(warnings)]

#[path = "../support/coverage.rs"]
mod coverage;

/// Tests both modes of each function of two floats, at two points that take different branches.
macro_rules! cases {
    ($($function:ident)*) => {
        mod agrees_with_differences {
            $(
                #[test]
                fn $function() {
                    for (x, y) in [(1.3, 0.7), (0.6, 1.1)] {
                        autodiff_runtime::check::derivatives!(super::$function, x, y).unwrap();
                    }
                }
            )*
        }
    };
}

mod blame;
mod conversions;
mod declared;
mod errors;
mod generic_traits;
mod harmless;
mod macros;
mod modules;
mod out_of_sight;
mod spellings;
mod state;
mod traits;
mod whole_file;
