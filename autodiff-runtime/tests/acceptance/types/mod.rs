//! Structs, enums, methods, operators, traits, generics, `dyn` and `Rc`.

mod audio_effects;
mod camera_reprojection;
mod csg_shapes;
mod expression_tree;
mod force_field;
mod pid_tuning;
mod predator_prey;
mod projectile_drag;
mod quaternion_attitude;
mod rational_fit;
mod reactor_units;
mod robust_mixture;
mod sharpe_backtest;
mod supertraits;
mod swap_shared_curve;
mod unmarked_methods;
mod variable_projection;
mod vasicek_monte_carlo;
