//! Log loss of Elo ratings that are updated game by game in a map.

use autodiff_runtime::prelude::*;
use std::collections::{BTreeMap, HashMap};

const GAMES: &str = "ada-bo 1;bo-cy 0.5;cy-ada 0;di-ada 1;bo-di 0";

fn parse(game: &str) -> Option<(&str, &str, f64)> {
    let (players, score) = game.split_once(' ')?;
    let (white, black) = players.split_once('-')?;
    Some((white, black, score.parse().ok()?))
}

#[differentiable]
fn season(start: f64, step: f64, edge: f64) -> Option<(f64, BTreeMap<&'static str, f64>)> {
    let mut ratings = BTreeMap::from([("ada", start)]);
    let mut losses: HashMap<String, Vec<f64>> = HashMap::new();
    for game in GAMES.split(';') {
        let (white, black, score) = parse(game)?;
        let [w, b] = [white, black].map(|name| ratings.get(name).copied().unwrap_or(0.0));
        let expected = 1.0 / (1.0 + 10f64.powf(b - w - edge));
        losses.entry(white.to_owned()).or_default().push((score - expected).powi(2));
        let change = step * (score - expected);
        *ratings.entry(white).or_insert(0.0) += change;
        ratings.entry(black).and_modify(|r| *r -= change).or_insert_with(|| -change);
    }
    let mut totals: Vec<_> = losses.into_iter().map(|(name, l)| (name, l.into_iter().sum::<f64>())).collect();
    totals.sort_by(|a, b| a.0.cmp(&b.0));
    Some((totals.iter().map(|(_, total)| total).sum(), ratings))
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let &[start, step, edge] = p else { panic!("three parameters") };
    let (loss, mut ratings) = season(start, step, edge).expect("well-formed games");
    ratings.retain(|name, _| *name != "cy");
    let best = ratings.values().copied().fold(f64::NEG_INFINITY, f64::max);
    loss + best * ratings["bo"]
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.9, 0.3, 0.1]);
}
