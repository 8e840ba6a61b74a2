//! Everything that generated code names, and nothing else. None of it is stable, and none of it is for hand-written
//! code: it relies on invariants that only the macros keep.

// A `#![no_std]` crate has no name for it.
pub use ::std;

pub use autodiff_macros::made_items;

// Shadows, and the steps from a place to its parts.
pub use crate::resolve::subscript::{IndexMutRule, subscript, subscript_mut};
pub use crate::shadow::adjust::{
    Beyond, Erases, Step, assign, bind, borrow, borrow_exactly, borrow_new, coerce, load, pass,
};
pub use crate::shadow::owner::{Owner, overwriting};
pub use crate::shadow::project::{
    Field, Member, Pointer, Scope, Structured, Subscript, Unknown, array_repeat, assemble, between,
    constant_place, field, from_end, from_start, packed_size, put, put_from, range, referent,
};
pub use crate::shadow::sealed::Hiding;
pub use crate::shadow::tag::{Callee, Never, Tag, tag_of, tags};
pub use crate::shadow::{Dual, Place, Shadow, Slot, storage::with_shadow};

// A marked `Deref`.
pub use crate::resolve::newtype::{
    Autoderef, Derived, Lending, LendsMutably, Loan, PutNoDerivativeOnDerefOrMarkDerefMut,
    PutNoDerivativeOnTheDerefOfATypeWithIndex, Reaching, expect_newtype, steps as newtype,
};

// Parameters and closures.
pub use crate::shadow::closure::{
    Arguments, Callable, Called, Ticket, apply, callable_shadow, captures_vary, capturing_shadow,
    closure_shadow, lend_callable, parameters_of, pass_callable, point_to_callable,
};
pub use crate::shadow::parameter::{
    Behind, Fixed, FixedDual, Items, PlaceMut, Scratch, ScratchDual, adapt, argument, constant,
    constant_receiver, expect_constant, receiver, varying_argument,
};

// Derived types and trait objects.
pub use crate::differentiable::derived::{Checked, Content, FunctionPointer, HasTangent, OwnTangent, zeroed};
pub use crate::differentiable::discrete::{Discrete, Informative};
pub use crate::differentiable::dynamic::{DynDifferentiable, Object};
pub use crate::differentiable::traverse::Visitor;
pub use crate::tangent::shape::{Comparison, mismatch, within};
pub use crate::{Differentiable, Scalar, differentiable_dyn};

// How a call finds its derivative.
pub use crate::no_companion;
pub use crate::resolve::call::{
    Certainly, Companion, Discarded, Followed, Function, HasRule, IfReached, Ignored, Key, Method, Possibly,
    Rule, as_discrete, expect_discrete_place, handle, site,
};
pub use crate::resolve::dispatch::{Dispatches, Erased, Receiving};
pub use crate::resolve::gate::{Lent, Missing, Question, expect_unchanged};

/// For a call of a float's method that a trait has too.
pub mod inherent {
    pub use crate::resolve::gate::inherent::{OfFloat as _, OfOther as _};
    pub use crate::rules::float::BareRules as _;
}

/// How a method takes its receiver.
pub mod mode {
    pub use crate::resolve::gate::mode::{Answer, Elsewhere, Reads, Writes, fallbacks, mode_and_receiver};
}

// The link-time table.
pub use crate::resolve::witness::Origin;
pub use crate::resolve::witness::link::{ByLink, Entry, replacement};
pub use crate::resolve::witness::submit::{
    GenericRule, Parameter, Reach, Spelling, Submission, module_of_companion, witness,
};
pub use crate::resolve::witness::survey::{Probe, Spelled, Unresolved};
pub use crate::resolve::witness::table::{is_any_replaced, is_contested, is_flagged};
pub use inventory::submit;

// What enforces the macros' assumptions.
pub use crate::assumptions::checks::{
    VaryingValueNeedsWithoutDerivative, answered, expect_constant_bits, expect_constant_item,
    expect_constants, expect_declared, expect_marked, expect_named, expect_stateless, first, output_of,
    second, unreached,
};
pub use crate::assumptions::hiding::{
    OfAnyOrigin, Origins, Unless, expect_our_without_derivative, the_macros_that_a_derivative_follows,
};
pub use crate::assumptions::lending::{expect_followed, inspected, lend_constant};
pub use crate::assumptions::namesakes::{
    Decoy, Found, Hidden, IsSo, Named, OfSlice, expect_decoy, inherent, walk,
};
pub use crate::assumptions::validity::{IsInvalid, IsValid, unsendable};

// Operators, conversions, `?` and the macros that make collections.
pub use crate::interop::literal::slicing;
pub use crate::rules::by_type::{
    Conversion, MaybeFloat, MaybeOpaque, num_cast, of_assigning, of_binary, of_unary,
};
pub use crate::rules::convert::{FromRule, IntoRule, TryFromRule, View, ViewMut};
pub use crate::rules::float::cast;
pub use crate::rules::operators::{
    Assigning, Binary, Unary, assigning, binary, op, real_assigning, ruled, unary,
};
pub use crate::rules::question_mark::{branch, from_failure};
pub use crate::rules::vec::{vec_from_array, vec_repeat};

// Iterators.
pub use crate::rules::iterator::{
    Borrowed, BorrowedState, ExtendItems, FromItems, Generator, IntoSource, OwnedState, Source, Total,
    Variation, items, track, tracked,
};

// `#[derivative]` rules.
pub use crate::rules::custom::{
    Candidates, Counterpart, Custom, Declared, Declares, DerivedSecond, GivenSecond, IsDeclared, IsMarked,
    NoSecond, Operator, Paired, ProbeNoRule, ProbeRule, Read, Returned, Undeclared, Written, ZeroSecond,
    rule_witness, seeded, with_differential, with_pullback,
};
pub use crate::tape::run::Mode;

/// What a rule finds out about its original and its parameters.
pub mod probes {
    pub use crate::rules::custom::probes::{
        Original, Plain, ProbeDifferentiable, ProbeForeign, ProbeLocal, ProbeOpaque, ProbeSafe, ProbeSend,
        Unwanted, expect_operator, unreported_write,
    };
}

// `gradient!` and the other entry points.
pub use crate::api::hook::hook_for;
pub use crate::api::operators::nested::Nested;
pub use crate::api::operators::{
    Directional, FirstOrder, Forward, Input, Patterned, Reverse, SecondOrder, auxiliary, directed,
    reborrowed, undirected,
};
pub use crate::api::root::root;

// What tells the checker where a fault is.
pub use crate::api::check::watch::{Watch, compared};

/// What `check::derivatives!` expands to.
pub mod check {
    pub use crate::api::check::compare::{compare, pulled_back, pushed_forward};
    pub use crate::api::check::point::{Floats, Given, HoldValue};
}

// Compiled loops.
pub use crate::real::{dot, partials};
pub use crate::tape::{Sweep, is_recording};

/// Compiled loops in reverse and forward mode.
pub mod kernel {
    pub use crate::kernel::grid::{Grid, Rows, RowsMut, Spacing, is_pair, spacing};
    pub use crate::kernel::playback::{Playback, vectorised};
    pub use crate::kernel::premises::{
        Made, are_decoys, fields, is_known, is_number, is_plain_real, is_real, is_real_vec, is_shared_real,
    };
    pub use crate::kernel::{
        Base, Found, Reduction, ZERO, add, all, are_finite, collected, from_real, hasty_dot, input,
        is_allowed, is_busy, is_integer, is_scalar, is_zero, loans::lend, output, real, recorder::Recorder,
        settle, whole,
    };
    pub use crate::real::times;
    pub use crate::shadow::tangents::{collected_with, masked};
    pub use crate::tape::records::Frame;
}

/// Compiled loops for `hvp!`. Their reverse loop is the first-order one, over the names of this module.
pub mod paired {
    pub use crate::kernel::paired::{Pairs, SlotTangents, ZERO, bends, is_paired, is_zero};
    pub use crate::real::curvatures;
    pub use crate::tape::paired::pair::{Pair as Reduction, add, times};
    pub use crate::tape::paired::set_tangents;
}

// Compiled derivatives.
pub use crate::differentiable::layout::Layout;
pub use crate::resolve::gate::Unneeded;
pub use crate::rules::iterator::chain::{
    Accumulator, Collection, Filling, elements_for, expect_from_fn, expect_of_slices, indices, length,
    signature_of,
};
pub use crate::step::{
    Adjoint, Borrower, Concrete, Fusion, Indexed, Invocation, NO_ADJOINT, Part, Real, Slots, Way, ZERO,
    activate, activate_traced, adjoints, arguments, assemble_in, call_as, complete, convert, copy_referent,
    expect_no_exit, interpret, invoke, invoke_in, invoke_lent, last_operand, operand, operand_of, outcome,
    own_referent, retake, returning, rewind, route, route_within, spill, tie, trace, turn, unit,
};

/// The traits whose methods generated code calls. Every derivative imports them all.
pub mod methods {
    pub use crate::api::check::watch::{Seen as _, Unseen as _, UnseenMap as _};
    pub use crate::api::operators::nested::{OfOpaque as _, OfTangible as _};
    pub use crate::assumptions::checks::kinds::{
        KeyWithFloats as _, KeyWithoutFloats as _, LeftOfDiscrete as _, LeftOfNumbers as _, LeftOfOther as _,
        NameOfConstant as _, NameOfVariable as _, OfDiscrete as _, OfOther as _, ResultWithFields as _,
        ResultWithNeither as _, ResultWithTangent as _, SideOfNumber as _, SideOfOther as _,
    };
    pub use crate::assumptions::hiding::marks::{MarkedOrForeign as _, UnmarkedOwn as _};
    pub use crate::assumptions::lending::lendings::{
        HolderOfFloats as _, Lending as _, LendingOfBorrow as _, LendingOfClone as _, LendingOfGuard as _,
        LendingOfOther as _, LendingOfOwned as _, LendsNothing as _, NotVouching as _, OtherHolder as _,
        Vouching as _, WithDrop as _, WithoutDrop as _, WrittenDiscrete as _, WrittenFloats as _,
        WrittenOther as _,
    };
    pub use crate::assumptions::namesakes::Walked as _;
    pub use crate::assumptions::namesakes::lookups::{
        AmbiguousCall as _, Borrowed as _, BorrowedUnsized as _, ClearCall as _, Ended as _,
        HiddenByInherent as _, Lent as _, LentUnsized as _, Lost as _, NotHidden as _,
        PastBorrowOrArray as _, PastPointer as _, Taken as _, Unpeeled as _,
    };
    pub use crate::differentiable::dynamic::{KnownContents, UnknownContents};
    pub use crate::kernel::grid::{KnownGrid as _, OtherGrid as _, WritableGrid as _};
    pub use crate::kernel::premises::{
        FieldsBehindDeref as _, InnermostFields as _, KnownIterator as _, OwnFields as _,
        UnknownIterator as _,
    };
    pub use crate::kernel::stepped::{OfIterator as _, OfOther as _};
    pub use crate::kernel::{KnownBase as _, UnknownBase as _, loans::Lent as _};
    pub use crate::resolve::subscript::{Exclusive, MarkedIndexMut, UnmarkedIndexMut};
    pub use crate::rules::iterator::chain::{OfOther as _, OfSource as _};
    pub use crate::shadow::adjust::boxings::{OfData as _, OfIterator as _};
    pub use crate::shadow::closure::{
        CallData, CallFunction, CallOfBorrow as _, CallOfValue as _, NameOfData as _, NameOfFunction as _,
    };
    pub use crate::shadow::pin::Unpinned as _;
    pub use crate::shadow::project::{ProjectOpaque, ProjectStructured, ProjectUnknown};
    pub use crate::step::{
        ConcreteReferentKind as _, CopiedReferentKind as _, OfArray as _, OfConstructor as _,
        OfFunction as _, OfNoArray as _,
    };
    pub use crate::step::{ElementOfArray as _, ElementOfOther as _, FlatKind as _, OtherKind as _};
    pub use crate::step::{OfData as _, OfNoData as _, OfOtherReferent as _, OfSizedReferent as _};

    // Each of these modules holds only such traits.
    pub use crate::resolve::{call::tiers::*, dispatch::stops::*, gate::gates::*};
    pub use crate::{interop::methods::*, rules::methods::*};
}

/// The rules that only generic code imports. On `f64` itself they would tie with those of a user's own trait.
pub mod of_generic_code {
    #[cfg(feature = "num-traits")]
    pub use crate::interop::num_traits::{
        AsPrimitiveRules as _, FromPrimitiveRules as _, ToPrimitiveRules as _,
    };
}
