//! Kinds of wrong answer that other differentiation systems have shipped.

mod accumulator_starts_constant;
mod break_mid_iteration;
mod constant_parameter_reassigned;
mod constant_scratch_buffer;
mod custom_rule_accumulates;
mod custom_rule_in_other_module;
mod discarded_singular_value;
mod enum_payload_in_loop;
mod functions_named_like_operators;
mod gradients_on_many_threads;
mod long_chain_no_stack_overflow;
mod methods_named_like_std;
mod overlapping_slice_arguments;
mod own_methods_on_std_types;
mod power_of_nonpositive_base;
mod pullback_called_twice;
mod quotient_rule_overflow;
mod same_name_in_two_modules;
mod shadowing_and_name_collisions;
mod side_effect_runs_once;
mod sliding_windows_both_modes;
mod subset_of_wrt_parameters;
mod tie_counted_once;
mod unused_vector_gets_zeros;
mod usable_after_a_panic;
