//! Faster forms for code of a certain shape. Each speculates on types, and has the general derivative to fall back on.
//!
//! | Pass | Is for | and gives |
//! |---|---|---|
//! | [`accessors`] | one-line methods, in the loops of their impl | loops that index the fields themselves |
//! | [`arrays`] | loops over the items of arrays | loops over their indices, which are replayed |
//! | [`closures`] | local closures that are only called | their bodies, at each call |
//! | [`fusion`] | loops that carry one float | records that are swept and dropped as the loop runs |
//! | [`grids`] | `Index` impls of matrices in rows | sequences that a kernel can go through |
//! | [`kernel`] | loop nests over floats | a second version of the loop, which records less |
//! | [`owners`] | `Vec`s that are dropped | shadows that are used again |
//! | [`registers`] | variables without pointers, and small referents | adjoints in the reverse code, and no slots |

pub mod accessors;
pub mod arrays;
pub mod chains;
pub mod closures;
pub mod fusion;
pub mod grids;
pub mod kernel;
mod named;
pub mod owners;
pub mod registers;
pub mod replay;
