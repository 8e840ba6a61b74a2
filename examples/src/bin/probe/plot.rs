//! Draws flights side by side.

use crate::flight::{Mission, Plan, Planet};
use crate::vector::Vector;
use plotters::prelude::*;
use std::error::Error;
use std::f64::consts::TAU;

const PATH: RGBColor = RGBColor(31, 119, 180);
const THRUST: RGBColor = RGBColor(255, 127, 14);
const PLANET: RGBColor = RGBColor(170, 170, 170);
const TARGET: RGBColor = RGBColor(44, 160, 44);

/// An SVG with a titled panel for each plan: the path, a plume for each burn, the planets and the target.
pub fn draw(
    mission: &Mission,
    planets: &[Planet],
    plans: [(&str, &Plan); 2],
) -> Result<String, Box<dyn Error>> {
    let point = |vector: Vector| (vector.x, vector.y);
    let mut svg = String::new();
    let canvas = SVGBackend::with_string(&mut svg, (1200, 480)).into_drawing_area();
    canvas.fill(&WHITE)?;
    for (panel, (title, plan)) in canvas.split_evenly((1, 2)).into_iter().zip(plans) {
        let mut chart = ChartBuilder::on(&panel)
            .caption(format!("{title}: cost {:.3}", plan.cost(mission)), ("sans-serif", 22))
            .margin(12)
            .set_left_and_bottom_label_area_size(32)
            .build_cartesian_2d(-1.0..11.0, -4.35..4.35)?;
        chart.configure_mesh().disable_mesh().draw()?;

        chart.draw_series(planets.iter().map(|planet| {
            let rim = (0..64).map(|i| (TAU * f64::from(i) / 64.0).sin_cos());
            let rim = rim.map(|(y, x)| point(planet.centre + Vector { x, y } * planet.radius));
            Polygon::new(rim.collect::<Vec<_>>(), PLANET)
        }))?;
        chart.draw_series([Circle::new(point(mission.target), 8, TARGET.stroke_width(2))])?;

        let path: Vec<Vector> = plan.fly(mission).iter().map(|probe| probe.position).collect();
        let plumes = path.iter().step_by(path.len() / plan.burns.len()).zip(&plan.burns);
        chart.draw_series(plumes.map(|(&start, &thrust)| {
            PathElement::new([point(start), point(start - thrust * 2.0)], THRUST.stroke_width(2))
        }))?;
        chart.draw_series(LineSeries::new(path.into_iter().map(point), PATH.stroke_width(2)))?;
    }
    canvas.present()?;
    drop(canvas);
    Ok(svg)
}
