//! The README's chart: each gradient's time over its function's.

use crate::measure::Measurements;
use crate::report::ratio;
use benchmarks::case::Kind;
use plotters::prelude::*;
use std::error::Error;

const BARS: [(Kind, &str, RGBColor); 3] = [
    (Kind::Hand, "by hand", RGBColor(170, 170, 170)),
    (Kind::Gradient, "autodiff", RGBColor(31, 119, 180)),
    (Kind::Tape, "a tape, where it was timed", RGBColor(255, 127, 14)),
];

/// Writes an SVG file.
pub fn draw(path: &str, results: &[(&str, Measurements)]) -> Result<(), Box<dyn Error>> {
    let canvas = SVGBackend::new(path, (720, 60 + 30 * results.len() as u32)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let cost = |measured, kind| ratio(measured, kind, Kind::Plain);
    let costs = results.iter().flat_map(|(_, measured)| BARS.map(|(kind, ..)| cost(measured, kind)));
    let mut chart = ChartBuilder::on(&canvas)
        .margin(10)
        .x_label_area_size(40)
        .y_label_area_size(140)
        .build_cartesian_2d(
            0.0..1.05 * costs.flatten().fold(1.0, f64::max),
            results.len() as f64 - 0.5..-0.5,
        )?;
    chart
        .configure_mesh()
        .disable_y_mesh()
        .max_light_lines(0)
        .y_labels(results.len() + 1)
        .y_label_formatter(&|row| results.get(row.round() as usize).map_or("", |it| it.0).to_owned())
        .x_label_formatter(&|cost| format!("{cost:.0}"))
        .x_desc("time of a gradient over the time of its function")
        .label_style(("sans-serif", 15))
        .draw()?;
    for (position, (kind, label, colour)) in BARS.into_iter().enumerate() {
        let bars = results.iter().enumerate().filter_map(|(row, (_, measured))| {
            let top = row as f64 + 0.27 * (position as f64 - 1.5);
            Some(Rectangle::new([(0.0, top), (cost(measured, kind)?, top + 0.27)], colour.filled()))
        });
        let swatch = move |(x, y)| Rectangle::new([(x, y - 4), (x + 14, y + 4)], colour.filled());
        chart.draw_series(bars)?.label(label).legend(swatch);
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::LowerRight)
        .label_font(("sans-serif", 15))
        .draw()?;
    Ok(canvas.present()?)
}
