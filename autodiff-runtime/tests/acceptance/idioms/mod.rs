//! Iterators, closures, collections, `Option`, `Result` and recursion.

mod adaptive_quadrature;
mod causal_attention;
mod convex_hull;
mod cox_survival;
mod curve_bootstrap;
mod decision_tree;
mod gaussian_elimination;
mod gaussian_mixture;
mod haar_denoising;
mod rk4_closure;
mod rosenbrock_suite;
mod rpn_calculator;
mod soft_dtw;
mod supply_chain;
mod wave_equation;
mod word_embeddings;
