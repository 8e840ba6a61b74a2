//! The link-time table: what each crate submits to it, and how a call finds its derivative there.

pub mod link;
pub mod submit;
pub mod survey;
pub mod table;
pub mod verify;

use crate::shadow::tag::Callee;
use crate::tape::run::Mode;
use std::fmt;
use std::panic::Location;
use submit::{Erased, Parameter};

/// The record of one derivative.
///
/// ```
/// use autodiff_runtime::witness::{self, Mode, Origin};
///
/// let witness = witness::named("atan2")?.witness(Mode::Reverse);
/// assert_eq!((witness.name(), witness.origin()), ("cmath::atan2", Origin::BuiltIn));
/// assert_eq!(witness.wrt().collect::<Vec<_>>(), ["y", "x"]);
/// assert_eq!(witness.modes(), [Mode::Reverse, Mode::Forward]);
/// assert_eq!(witness.signature(), "fn(f64, f64) -> f64");
/// println!("defined at {}", witness.location());
/// # Ok::<(), witness::LookupError>(())
/// ```
pub struct Witness {
    pub(crate) callee: Callee,
    name: String,
    origin: Origin,
    modes: &'static [Mode],
    pub(crate) parameters: &'static [Parameter],
    /// The module that submitted it.
    module: &'static str,
    location: &'static Location<'static>,
    pub(crate) entry: Erased,
}

/// Where a derivative comes from. One that is earlier in this order wins over a later one.
///
/// ```
/// use autodiff_runtime::witness::{self, Origin};
///
/// assert!(witness::all().iter().any(|witness| witness.origin() == Origin::BuiltIn));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// A `#[derivative]` rule.
    Custom,
    /// A `#[differentiable]` function.
    Generated,
    /// A rule of this crate's.
    BuiltIn,
}

impl Witness {
    /// The path of the function that this is a derivative of. The C math library's begin with `cmath::`.
    ///
    /// ```
    /// # use autodiff_runtime::witness::{self, Mode};
    /// let witness = witness::named("atan2")?.witness(Mode::Reverse);
    /// assert_eq!(witness.name(), "cmath::atan2");
    /// # Ok::<(), witness::LookupError>(())
    /// ```
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The parameters that it has a derivative with respect to.
    ///
    /// ```
    /// # use autodiff_runtime::witness::{self, Mode};
    /// let witness = witness::named("atan2")?.witness(Mode::Reverse);
    /// assert!(witness.wrt().eq(["y", "x"]));
    /// # Ok::<(), witness::LookupError>(())
    /// ```
    pub fn wrt(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.parameters.iter().filter(|parameter| parameter.is_wrt).map(|parameter| parameter.name)
    }

    /// The modes that it was written for. A rule for one mode also serves the other, at a higher cost.
    ///
    /// ```
    /// # use autodiff_runtime::witness::{self, Mode};
    /// let witness = witness::named("atan2")?.witness(Mode::Reverse);
    /// assert!(witness.modes().contains(&Mode::Forward));
    /// # Ok::<(), witness::LookupError>(())
    /// ```
    pub fn modes(&self) -> &'static [Mode] {
        self.modes
    }

    /// Whether it was generated, written by a user, or built in.
    ///
    /// ```
    /// # use autodiff_runtime::witness::{self, Mode};
    /// let witness = witness::named("atan2")?.witness(Mode::Reverse);
    /// assert_eq!(witness.origin(), witness::Origin::BuiltIn);
    /// # Ok::<(), witness::LookupError>(())
    /// ```
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// Where it is defined.
    ///
    /// ```
    /// # use autodiff_runtime::witness::{self, Mode};
    /// let witness = witness::named("atan2")?.witness(Mode::Reverse);
    /// assert!(witness.location().file().ends_with(".rs"));
    /// # Ok::<(), witness::LookupError>(())
    /// ```
    pub fn location(&self) -> &'static Location<'static> {
        self.location
    }

    /// The function's type, for people to read.
    ///
    /// ```
    /// # use autodiff_runtime::witness::{self, Mode};
    /// let witness = witness::named("atan2")?.witness(Mode::Reverse);
    /// assert_eq!(witness.signature(), "fn(f64, f64) -> f64");
    /// # Ok::<(), witness::LookupError>(())
    /// ```
    pub fn signature(&self) -> String {
        self.entry.signature.to_string()
    }
}

fn crate_of(module: &str) -> &str {
    module.split_once("::").map_or(module, |(name, _)| name)
}

/// The path of a function as it would be written, without the segment that rustc gives an `extern` block.
fn path_of(callee: Callee) -> String {
    callee.name.replace("{{extern}}::", "")
}

impl fmt::Debug for Witness {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Witness")
            .field("name", &self.name())
            .field("wrt", &self.wrt().collect::<Vec<_>>())
            .field("modes", &self.modes)
            .field("origin", &self.origin)
            .field("location", &format_args!("{}", self.location))
            .finish_non_exhaustive()
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Custom => "custom",
            Self::Generated => "generated",
            Self::BuiltIn => "built-in",
        })
    }
}
