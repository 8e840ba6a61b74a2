//! Free functions over floats, slices, arrays and `Vec`, with all of Rust's control flow.

mod american_binomial;
mod black_scholes;
mod conv1d_classifier;
mod drug_dosing;
mod fft_filter_design;
mod flight_route;
mod gp_cholesky;
mod hmm_forward;
mod kalman_tracker;
mod kepler_radial_velocity;
mod lennard_jones;
mod poisson_relaxation;
mod principal_stresses;
mod sir_epidemic;
mod softmax_regression;
mod texture_alignment;
