//! The compiled reverse must retrace whatever the body did. Central differences are the oracle.

#![deny(warnings)]
#![allow(
    clippy::assign_op_pattern,
    clippy::manual_is_multiple_of,
    clippy::needless_range_loop,
    clippy::type_complexity,
    clippy::unnecessary_literal_unwrap,
    clippy::useless_vec,
    reason = "these spellings are what is tested"
)]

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

mod arrays;
mod chains;
mod closures;
mod exits;
mod idleness;
mod items;
mod loans;
mod plane;
mod pointers;
mod reborrows;
mod referents;
mod registers;
mod replay;
