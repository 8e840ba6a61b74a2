//! Degree-day mass balance of a glacier's elevation bands, over three years.

use autodiff_runtime::prelude::*;

const BANDS: usize = 3;
const TEMPERATURE: [f32; 6] = [-6.0, -1.5, 5.0, 9.5, 4.0, -3.0];

#[differentiable]
fn split(temperature: f64, precipitation: f64, snow: &mut f64, rain: &mut f64) {
    let frozen = 1.0 / (1.0 + temperature.exp());
    *snow += frozen * precipitation;
    *rain = (1.0 - frozen) * precipitation;
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let mut store = [[0.0; 2]; BANDS];
    let mut year = 0;
    let runoff = 'years: loop {
        let mut runoff = 0.0;
        for month in 0..TEMPERATURE.len() {
            'bands: for band in (0..BANDS).rev() {
                let t = TEMPERATURE[month] as f64 - p[0] * band as f64;
                let mut rain = 0.0;
                split(t, p[1], &mut store[band][0], &mut rain);
                if t < -4.0 {
                    continue 'bands;
                }
                let melt = store[band][0] * (1.0 - (-p[2] * t.exp().ln_1p()).exp());
                store[band][0] -= melt;
                store[band][1] += melt + rain;
                let released;
                if band > 0 {
                    released = p[3] * store[band][1];
                    store[band - 1][1] += released;
                } else {
                    released = 0.9 * store[0][1];
                    runoff += released;
                }
                store[band][1] -= released;
            }
            if year == 2 && month == 4 {
                break 'years runoff;
            }
        }
        year += 1;
    };
    runoff + store[BANDS - 1][0]
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[1.7, 0.8, 0.15, 0.6]);
}
