//! Compactness of the convex hull of a point cloud, by the monotone chain.

use autodiff_runtime::prelude::*;

#[derive(Clone, Copy, Differentiable)]
struct Point {
    x: f64,
    y: f64,
}

fn turns_left(a: Point, b: Point, c: Point) -> bool {
    (b.x - a.x) * (c.y - a.y) > (b.y - a.y) * (c.x - a.x)
}

#[differentiable]
fn half_hull<'a>(points: impl IntoIterator<Item = &'a Point>) -> Vec<Point> {
    let mut chain: Vec<Point> = Vec::new();
    for &point in points {
        while let [.., a, b] = chain[..] {
            if turns_left(a, b, point) {
                break;
            }
            chain.pop();
        }
        chain.push(point);
    }
    chain.truncate(chain.len() - 1);
    chain
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let mut points: Vec<_> = p.chunks_exact(2).map(|c| Point { x: c[0], y: c[1] }).collect();
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull = half_hull(&points);
    hull.extend(half_hull(points.iter().rev()));
    let (cross, lengths): (Vec<f64>, Vec<f64>) = hull
        .iter()
        .zip(hull.iter().cycle().skip(1))
        .map(|(a, b)| (a.x * b.y - b.x * a.y, (b.x - a.x).hypot(b.y - a.y)))
        .unzip();
    lengths.iter().sum::<f64>().powi(2) / (0.5 * cross.iter().sum::<f64>())
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.0, 0.3, 2.0, -0.4, 1.2, 1.8, 3.1, 1.0, -0.7, 1.4, 2.4, 2.3]);
}
