//! One Newton step of k-means clustering. Points and centroids are rows of `d` reals.

use crate::case::{Case, Kind};
use crate::random::Random;
use autodiff_runtime::{gradient_and_hvp, prelude::*};
use std::sync::Arc;

#[differentiable(twice, wrt(centroids))]
pub fn cost(centroids: &[f64], points: &[f64], d: usize) -> f64 {
    let mut total = 0.0;
    for i in 0..points.len() / d {
        let mut least = f64::INFINITY;
        for j in 0..centroids.len() / d {
            let mut squared_distance = 0.0;
            for axis in 0..d {
                let offset = points[i * d + axis] - centroids[j * d + axis];
                squared_distance += offset * offset;
            }
            // A tie goes to the first centroid, where `min` would share it.
            if squared_distance < least {
                least = squared_distance;
            }
        }
        total += least;
    }
    total
}

/// The gradient over the Hessian. That is diagonal, so its product with ones is its diagonal.
pub fn direction(centroids: &[f64], points: &[f64], d: usize) -> Vec<f64> {
    let (slopes, curvatures) = gradient_and_hvp!(cost, centroids => vec![1.0; centroids.len()], points, d);
    slopes.iter().zip(curvatures).map(|(slope, curvature)| slope / curvature).collect()
}

/// The cost, and the direction: each centroid minus the mean of the points that are nearest to it.
fn closed_form(centroids: &[f64], points: &[f64], d: usize) -> (f64, Vec<f64>) {
    let (mut total, mut sums, mut counts) = (0.0, vec![0.0; centroids.len()], vec![0.0; centroids.len() / d]);
    for point in points.chunks(d) {
        let distance =
            |centroid: &[f64]| centroid.iter().zip(point).map(|(c, p)| (c - p).powi(2)).sum::<f64>();
        let distances = centroids.chunks(d).map(distance).enumerate();
        let (nearest, least) = distances.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a centroid");
        total += least;
        counts[nearest] += 1.0;
        sums[nearest * d..].iter_mut().zip(point).for_each(|(sum, p)| *sum += p);
    }
    (total, (0..sums.len()).map(|i| centroids[i] - sums[i] / counts[i / d]).collect())
}

/// The centroids are the last `k` of the `n` points, so that no cluster is empty.
pub fn case(k: usize, n: usize, d: usize) -> Case {
    let points: Arc<[f64]> = Random::new(1).uniform(n * d).into();
    let (copy, first) = (points.clone(), (n - k) * d);
    let (mut case, (total, step)) = (Case::default(), closed_form(&points[first..], &points, d));
    case.add(Kind::Plain, vec![total], move || cost(&copy[first..], &copy, d));
    case.add(Kind::Gradient, step, move || direction(&points[first..], &points, d));
    case
}

#[test]
fn the_step_leads_to_the_means() {
    case(3, 20, 2).check().unwrap();
}
