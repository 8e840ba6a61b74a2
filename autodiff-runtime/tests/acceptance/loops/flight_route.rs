//! Great-circle length of a route through free waypoints, with a turning penalty.

use autodiff_runtime::prelude::*;

const EARTH_RADIUS_KM: f64 = 6371.0;
const ORIGIN: (f64, f64) = (51.47, -0.45);
const DESTINATION: (f64, f64) = (40.64, -73.78);

#[differentiable]
fn leg(from: (f64, f64), to: (f64, f64), km: &mut f64, bearing: &mut f64) {
    let (lat1, lat2) = (from.0.to_radians(), to.0.to_radians());
    let dlon = (to.1 - from.1).to_radians();
    let h = ((lat2 - lat1) / 2.0).sin().powi(2) + lat1.cos() * lat2.cos() * (dlon / 2.0).sin().powi(2);
    *km += 2.0 * EARTH_RADIUS_KM * h.sqrt().min(1.0).asin();
    let north = lat1.cos() * lat2.tan() - lat1.sin() * dlon.cos();
    *bearing = f64::atan2(dlon.sin(), north).to_degrees().rem_euclid(360.0);
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let stops = [ORIGIN, (p[0], p[1]), (p[2], p[3]), DESTINATION];
    let (mut km, mut bearing, mut turning) = (0.0, 0.0, 0.0);
    for i in 1..stops.len() {
        let previous = bearing;
        leg(stops[i - 1], stops[i], &mut km, &mut bearing);
        if i > 1 {
            turning += (bearing - previous).abs();
        }
    }
    println!("{km:.0} km, {:.1} degrees of turning", turning);
    km / 100.0 + 0.05 * turning
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[57.0, -18.0, 52.0, -48.0]);
}
