//! Contrastive loss of word vectors looked up by name in a hash map.

use autodiff_runtime::prelude::*;
use std::collections::HashMap;

const VOCABULARY: [&str; 4] = ["rain", "falls", "on", "hills"];

#[differentiable]
fn cosine(a: &[f64], b: &[f64]) -> f64 {
    let (ab, aa, bb) =
        a.iter().zip(b).fold((0.0, 0.0, 0.0), |(ab, aa, bb), (x, y)| (ab + x * y, aa + x * x, bb + y * y));
    ab / f64::sqrt(aa * bb)
}

#[differentiable]
fn sentence_loss(table: &HashMap<&str, Vec<f64>>, sentence: &str) -> Option<f64> {
    let vectors = sentence.split(' ').map(|word| table.get(word)).collect::<Option<Vec<_>>>()?;
    let mut loss = 0.0;
    for pair in vectors.windows(2) {
        let [centre, context] = pair else { continue };
        let rivals: f64 = VOCABULARY.iter().map(|word| cosine(centre, &table[word]).exp()).sum();
        loss += rivals.ln() - cosine(centre, context);
    }
    Some(loss)
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let table: HashMap<_, _> = VOCABULARY.into_iter().zip(p.chunks(2).map(|row| row.to_vec())).collect();
    ["rain falls on hills", "snow falls", "hills on hills"]
        .iter()
        .filter_map(|sentence| sentence_loss(&table, sentence))
        .sum()
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.5, -0.2, 0.1, 0.8, -0.6, 0.3, 0.4, 0.45]);
}
