//! What generated code needs. None of it is stable, and none of it is for hand-written code: it relies on
//! invariants that only the macros keep.

pub use crate::api::hook::hook_for;
pub use crate::assumptions::checks::*;
pub use crate::assumptions::hiding::*;
pub use crate::differentiable::derived::*;
pub use crate::differentiable::discrete::*;
pub use crate::differentiable::dynamic::*;
pub use crate::differentiable::traverse::*;
pub use crate::differentiable_dyn;
pub use crate::interop::literal::slicing;
pub use crate::kernel::paired;
pub use crate::resolve::call::*;
pub use crate::resolve::gate::*;
pub use crate::rules::custom::*;
pub mod kernel {
    pub use crate::kernel::*;
}
pub use crate::api::operators::*;
pub use crate::assumptions::lending::*;
pub use crate::assumptions::namesakes::{Decoy, Found, Hidden, IsSo, Named, expect_decoy, inherent, route};
pub use crate::assumptions::validity::*;
pub use crate::no_companion;
pub use crate::real::scale;
pub use crate::resolve::dispatch::{Erased, *};
pub use crate::resolve::subscript::*;
pub use crate::resolve::witness::link::*;
pub use crate::resolve::witness::submit::*;
pub use crate::resolve::witness::survey::*;
pub use crate::resolve::witness::table::{is_contested, is_flagged};
pub use crate::resolve::witness::{Origin, Witness};
pub use crate::rules::by_type::*;
pub use crate::rules::convert::{FromRule, IntoRule, TryFromRule, View, ViewMut};
pub use crate::rules::iterator::{
    Advance, BorrowedState, Cursor, Duals, ExtendItems, FromItems, Generator, IntoSource, Moved, OwnedState,
    Source, Total, Tracked, Variation, items, track, tracked,
};
pub use crate::rules::operators::*;
pub use crate::rules::question_mark::{branch, from_failure};
pub use crate::rules::vec::{vec_from_array, vec_repeat};
pub use crate::shadow::adjust::*;
pub use crate::shadow::chain;
pub use crate::shadow::closure::*;
pub use crate::shadow::parameter::*;
pub use crate::shadow::place::*;
pub use crate::shadow::project::*;
pub use crate::shadow::storage::*;
pub use crate::shadow::tag::*;
pub use crate::tangent::shape::{Comparison, mismatch, within};
pub use crate::tangent::tuple::*;
pub use crate::tape::run::Mode;
pub use crate::tape::{Sweep, defer, is_recording, new_slots};
pub use crate::{Differentiable, Scalar};

pub use crate::real::partials;

/// The traits that hold the rules for std's methods. Every derivative imports them all.
pub mod methods {
    pub use crate::assumptions::checks::kinds::{
        LeftOfDiscrete as _, LeftOfNumbers as _, LeftOfOther as _, NameOfConstant as _, NameOfVariable as _,
        OfDiscrete as _, OfOther as _, SideOfNumber as _, SideOfOther as _,
    };
    pub use crate::assumptions::hiding::marks::{MarkedOrForeign as _, UnmarkedOwn as _};
    pub use crate::assumptions::lending::lendings::{
        Lending as _, LendingOfBorrow as _, LendingOfClone as _, LendingOfGuard as _, LendingOfOther as _,
        LendingOfOwned as _, LendsNothing as _, WithDrop as _, WithoutDrop as _, WrittenDiscrete as _,
        WrittenFloats as _, WrittenOther as _,
    };
    pub use crate::assumptions::namesakes::lookups::{
        AmbiguousCall as _, Beyond as _, BeyondUnsized as _, Borrowed as _, BorrowedAtOnce as _,
        ClearCall as _, Copied as _, HiddenByInherent as _, NotHidden as _, TakenAtOnce as _, Unasked as _,
        Unpeeled as _, Unsized as _,
    };
    pub use crate::differentiable::dynamic::{KnownContents, UnknownContents};
    pub use crate::direct::{FindDirect, FindRefused};
    pub use crate::interop::methods::*;
    pub use crate::kernel::{
        FieldsBehindDeref as _, InnermostFields as _, KnownBase as _, KnownIterator as _, OwnFields as _,
        UnknownBase as _, UnknownIterator as _,
    };
    pub use crate::resolve::call::tiers::*;
    pub use crate::resolve::dispatch::stops::*;
    pub use crate::resolve::gate::gates::*;
    pub use crate::resolve::subscript::{Exclusive, MarkedIndexMut, UnmarkedIndexMut};
    pub use crate::rules::methods::*;
    pub use crate::shadow::adjust::boxings::{OfData as _, OfIterator as _};
    pub use crate::shadow::closure::{CallData, CallFunction};
    pub use crate::shadow::project::{ProjectOpaque, ProjectStructured, ProjectUnknown};
}

/// What direct derivatives stand on.
pub mod direct {
    pub use crate::differentiable::layout::Layout;
    pub use crate::direct::*;
}

/// What `check::derivatives!` expands to.
pub mod check {
    pub use crate::api::check::compare::*;
    pub use crate::api::check::point::*;
}
