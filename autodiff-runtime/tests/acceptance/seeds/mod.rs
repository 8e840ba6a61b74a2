//! The situations that the project was founded on.

mod c_math_functions;
mod class_property_forward_mode;
mod nested_vectors_under_branches;
mod pullbacks_dropped_once;
mod rule_for_the_underlying_symbol;
mod sequential_modules;
mod unconstrained_identity;
