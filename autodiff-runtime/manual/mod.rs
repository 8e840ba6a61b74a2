//! The manual, arranged by what you want to do.
//!
//! Read the first page, and then whichever you need.
//!
//! 1. [Get a first gradient](guide)
//! 2. [Differentiate code that exists](existing_code)
//! 3. [Train a model](training)
//! 4. [Fit, sample and solve](fitting)
//! 5. [Write a rule](custom_derivatives)
//! 6. [Go to higher orders](higher_orders)
//! 7. [Find out why a derivative is wrong or refused](debugging)
//!
//! The other pages are for reference: [the language](functions), [types and tangents](types),
//! [the standard library](standard_library), [other crates](ecosystem), [rules in detail](rules), [limits],
//! [performance], and [Swift's names](swift).

/// The targets of the pages' links. A page defines its labels for a git host, but the first definition wins.
macro_rules! links {
    () => {
        "
[guide]: crate::manual::guide
[existing-code]: crate::manual::existing_code
[training]: crate::manual::training
[fitting]: crate::manual::fitting
[custom-derivatives]: crate::manual::custom_derivatives
[higher-orders]: crate::manual::higher_orders
[debugging]: crate::manual::debugging
[functions]: crate::manual::functions
[types]: crate::manual::types
[std]: crate::manual::standard_library
[ecosystem]: crate::manual::ecosystem
[rules]: crate::manual::rules
[limits]: crate::manual::limits
[performance]: crate::manual::performance
[swift]: crate::manual::swift
[solve]: crate::manual::fitting#differentiate-a-solution
[checkpoints]: crate::manual::fitting#differentiate-a-long-simulation
[math]: crate::manual::standard_library#math-libraries
[kinks]: crate::manual::functions#kinks-and-singular-points
[faults]: crate::manual::limits#known-faults
[sight]: crate::manual::limits#out-of-a-macros-sight
[`Tangent`]: crate::Tangent
[`Aux`]: crate::Aux
[`with_derivative`]: crate::with_derivative
[`jacobian!`]: crate::jacobian
[`at_root`]: crate::at_root
[`SparseMatrix`]: crate::SparseMatrix
[`checkpoint`]: crate::checkpoint
[`verify`]: crate::verify
[`witness`]: crate::witness
[checker]: crate::check::derivatives
[differentiable]: macro@crate::differentiable
[derive]: macro@crate::Differentiable
[trait]: trait@crate::Differentiable

"
    };
}

macro_rules! pages {
    ($($(#[$condition:meta])? $name:ident: $file:literal,)*) => {$(
        $(#[$condition])?
        #[doc = concat!(links!(), include_str!(concat!("pages/", $file)))]
        pub mod $name {}
    )*};
}

pages! {
    guide: "guide.md",
    existing_code: "existing-code.md",
    training: "training.md",
    fitting: "fitting.md",
    custom_derivatives: "custom-derivatives.md",
    higher_orders: "higher-orders.md",
    debugging: "debugging.md",
    functions: "functions.md",
    types: "types.md",
    standard_library: "std.md",
    // Its programs need the features, but the page is shown without them.
    #[cfg(any(not(doctest), all(feature = "nalgebra", feature = "rand", feature = "rayon")))]
    ecosystem: "ecosystem.md",
    rules: "rules.md",
    limits: "limits.md",
    performance: "performance.md",
    swift: "swift.md",
}
