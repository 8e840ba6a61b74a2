//! What a compiled derivative stands on.
//!
//! The macro writes one body, which runs in any [`Way`], and its reverse beside it. In reverse mode a value with a
//! [`Kind`] that has no pointers keeps its adjoint in a variable of that reverse code: it is *in registers*, and its
//! shadow only tells which of its floats vary. Every other value keeps slots, as it does in code that is not compiled.
//!
//! Each function here that a body calls has a counterpart on [`Back`] that the reverse calls. The two choose their
//! branches by the same constants, so that pops mirror pushes.

#[cfg(any(feature = "glam", feature = "nalgebra"))]
pub mod block;
mod flow;
mod formula;
mod fusion;
mod invocation;
mod kind;
#[cfg(any(feature = "rand", feature = "statrs"))]
pub mod linear;
mod loan;
mod pair;
mod primitive;
mod referent;
mod route;
mod spread;
mod store;
mod transfer;
mod unit;

pub use crate::tape::records::Back;
use crate::tape::records::Cursor;
pub use flow::expect_no_exit;
pub use formula::{Role, Terms, operand_of};
pub use fusion::{Fusion, OfData, OfNoData, OfOtherReferent, OfSizedReferent, rewind};
pub(crate) use invocation::has_few_rows;
pub use invocation::{
    Invocation, adjoints, complete, interpret, invoke, invoke_in, operand, outcome, returning, trace,
};
pub use kind::{
    Adjoint, FlatKind, Kind, NO_ADJOINT, OfArray, OfConstructor, OfFunction, OfNoArray, OtherKind, Real,
    Slots, ZERO, tie,
};
pub use loan::{Borrower, call_as, invoke_lent, last_operand};
pub use pair::Pair;
pub use primitive::{Form, InPlace, Primitive};
pub use referent::{
    Concrete, ConcreteReferentKind, CopiedReferentKind, Referent, copy_referent, own_referent,
};
pub use route::{ElementOfArray, ElementOfOther, Indexed, Part, assemble_in, route, route_within};
pub use store::Store;
pub use transfer::{convert, retake, spill};
pub use unit::{activate, activate_traced, arguments, turn, unit};

/// How a body carries derivatives. It is a constant wherever the body is inlined, which leaves one way's code.
#[derive(Clone, Copy)]
pub enum Way<'c> {
    /// Each operation asks the thread what is running. It serves traces, and code that is not compiled.
    Dynamic,
    /// The same in the trace of a Jacobian, which records a whole formula at once.
    Traced(&'c Terms),
    Forward,
    Reverse(&'c Cursor),
}

impl Way<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_dynamic(self) -> bool {
        matches!(self, Self::Dynamic | Self::Traced(_))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_watched(self) -> bool {
        self.is_dynamic() && crate::tape::run::is_watched() && !self.is_recording()
    }

    /// Whether shadows hold slots, and not tangents.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_recording(self) -> bool {
        match self {
            Self::Dynamic => crate::tape::is_recording(),
            Self::Forward => false,
            Self::Traced(_) | Self::Reverse(_) => true,
        }
    }
}

/// A function with these parameters, which is simplified by itself before the optimiser weighs inlining it.
///
/// rustc inlines what looks short, before the code that it calls has been inlined into it. A pointer hides it.
macro_rules! apart {
    ($function:expr, $($parameter:ty),*) => {
        (const { $function as fn($($parameter),*) -> _ })
    };
}
pub(crate) use apart;

/// A function that is always inlined, but only once it has been simplified by itself.
macro_rules! late {
    ($function:expr, $($parameter:ty),*) => {
        $crate::step::hidden($crate::step::apart!($function, $($parameter),*))
    };
}
use late;

/// Hides a callee from the optimiser until its first inlining, of all that must be inlined, is over.
#[cfg_attr(not(debug_assertions), inline(always))]
fn hidden<F>(function: F) -> F {
    #[inline]
    fn same<F>(function: F) -> F {
        function
    }
    apart!(same, _)(function)
}
