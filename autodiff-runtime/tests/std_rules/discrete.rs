use autodiff_runtime::prelude::*;
use std::cmp::Ordering;

/// Its discrete fields look varying, as its float does.
#[derive(Differentiable)]
struct Mixed {
    x: f64,
    count: usize,
    offset: i32,
    letter: char,
    name: String,
}

#[differentiable]
fn mixed(x: f64) -> Mixed {
    Mixed { x, count: 6, offset: -7, letter: 'b', name: " a=2.5 ".to_owned() }
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Differentiable)]
struct Ordered(f64);

impl Eq for Ordered {}

impl Ord for Ordered {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

cases! {
    unsigned(p) -> f64 { let m = mixed(p[0]); m.x * (m.count.pow(2).div_ceil(5).next_power_of_two() + m.count.saturating_sub(9) + m.count.abs_diff(8)) as f64 }
    signed(p) -> f64 { let m = mixed(p[0]); m.x * (m.offset.abs() + m.offset.rem_euclid(4) * m.offset.signum()) as f64 * p[m.offset.unsigned_abs() as usize] }
    checked(p) -> f64 { let m = mixed(p[0]); m.count.checked_sub(7).or(m.count.checked_add_signed(-1)).map_or(0.0, |i| p[i]) }
    extrema(p) -> f64 { let m = mixed(p[0]); p[m.count.min(3)] * p[m.count.max(7)] + p[m.count.clamp(1, 2)] }
    ordered_floats(p) -> [f64; 3] { let [a, b, c] = [p[0], p[1], p[2]].map(|x| Ordered(x)); [a.max(b).0, a.min(b).0, c.clamp(b, a).0] }
    comparisons(p) -> f64 { if p[0].lt(&p[2]) && p[0].ge(&p[1]) && p[..2].ne(&p[2..4]) && p[0].partial_cmp(&p[1]).is_some_and(Ordering::is_gt) { p[0] } else { 0.0 } }
    orderings(p) -> f64 { let m = mixed(p[0]); if m.count.cmp(&6).then_with(|| m.x.total_cmp(&p[1])).reverse().is_lt() { m.x } else { 0.0 } }
    then(p) -> [Option<f64>; 2] { [p[0], p[1]].map(|x| x.is_sign_positive().then(|| x * p[2])) }
    ranges(p) -> f64 { if (p[1]..p[2]).contains(&p[0]) && !(0.0..=1.0).contains(&p[2]) { p[0] } else { 0.0 } }
    characters(p) -> f64 { let m = mixed(p[0]); m.x * f64::from(m.letter.to_ascii_uppercase().to_digit(16).unwrap()) }
    parsing(p) -> f64 { let m = mixed(p[0]); m.x * m.name.trim().split_once('=').unwrap().1.parse::<f64>().unwrap() }
    searching(p) -> f64 { let m = mixed(p[0]); if m.name.contains("a=") && m.name.as_str().starts_with(' ') { p[m.name.find('2').unwrap()] } else { 0.0 } }
    editing(p) -> f64 { let mut m = mixed(p[0]); m.name.push_str(&m.count.to_string()); m.x * m.name.to_uppercase().len() as f64 }
    splitting(p) -> f64 { let m = mixed(p[0]); m.name.split('=').map(|part| m.x * part.len() as f64).sum::<f64>() + m.x * m.name.chars().count() as f64 }
}
