//! Iterators.
//!
//! Every rule turns its iterator into [`Duals`], an iterator of `Dual<Item>`, with [`items`]. An adaptor
//! wraps its result in a [`Tracked`], which is a plain iterator again and so meets the user's bounds.
//!
//! | To | Use |
//! |---|---|
//! | take an iterator or a collection | a parameter `Dual<J, Items<J, impl Variation<J>>>`, and [`items`] |
//! | return an iterator | [`track`] any iterator of duals |
//! | iterate over a new collection | [`IntoSource`], with a [`Cursor`] such as [`Moved`] |
//! | collect into one | [`FromItems`] and [`ExtendItems`] |

mod collect;
mod cursor;
mod parameter;
mod slice;
mod source;
mod tracked;

pub use collect::{ExtendItems, FromItems};
pub use cursor::{Advance, Cursor, Moved};
pub use parameter::{Duals, Items, Variation, items, tracked};
pub use source::{IntoSource, Source};
pub use tracked::{Tracked, track};

/// The traits of rules.
pub mod methods {
    pub use super::slice::{
        ChunksExactMutRules, ChunksExactRules, IterMutRules, IterRules, RChunksExactMutRules,
        RChunksExactRules, SliceIteratorRules,
    };
}
