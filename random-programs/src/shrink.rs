//! Cuts a failing program down. Many cuts are tried in each build, since builds take nearly all the time.

use crate::batch::Batch;
use crate::program::Program;
use crate::surroundings::MODULE;
use crate::tree::{Edits, Node, Replacement};
use crate::verdict::Verdict;
use std::io;
use std::mem::discriminant;

const CUTS_IN_A_BUILD: usize = 16;

/// A smaller program that fails as `program` does.
pub fn shrink(batch: &Batch, program: &Program, failure: &Verdict) -> io::Result<String> {
    let still_fail = |trials: &[Edits]| -> io::Result<Vec<bool>> {
        let sources: Vec<_> = trials.iter().map(|edits| program.source(edits)).collect();
        let is_alike = |it: &Verdict| match failure {
            Verdict::Refused(_) | Verdict::Invalid(_) => wording(it) == wording(failure),
            _ => discriminant(it) == discriminant(failure),
        };
        Ok(batch.judge(&sources)?.iter().map(is_alike).collect())
    };
    let (mut edits, mut cuts) = (Edits::new(), vec![(MODULE, Replacement::Plain)]);
    list_cuts(&program.body, &mut cuts);
    let mut pending = cuts.clone();
    let mut size_before_pass = program.source(&edits).text.len();
    loop {
        let size = program.source(&edits).text.len();
        let size_after = |cut| program.source(&extended(&edits, &[cut])).text.len();
        pending.retain(|&cut| size_after(cut) < size);
        pending.sort_by_cached_key(|&cut| size_after(cut));
        if pending.is_empty() {
            if size == size_before_pass {
                return Ok(program.source(&edits).text);
            }
            (pending, size_before_pass) = (cuts.clone(), size);
            continue;
        }
        let tried: Vec<_> = pending.drain(..CUTS_IN_A_BUILD.min(pending.len())).collect();
        let alone: Vec<_> = tried.iter().map(|&cut| extended(&edits, &[cut])).collect();
        let good: Vec<_> = tried.iter().zip(still_fail(&alone)?).filter(|it| it.1).map(|it| *it.0).collect();
        if !good.is_empty() {
            // Cuts that work alone mostly work together.
            let together = extended(&edits, &good);
            let is_joint = good.len() == 1 || still_fail(std::slice::from_ref(&together))?[0];
            edits = if is_joint { together } else { extended(&edits, &good[..1]) };
            pending.extend(&good[1..]);
        }
    }
}

/// Without its numbers, since a cut changes those of lines and macros.
fn wording(verdict: &Verdict) -> String {
    verdict.to_string().replace(char::is_numeric, "")
}

type Cut<'t> = (usize, Replacement<'t>);

/// Of two cuts of one node, the earlier wins.
fn extended<'t>(edits: &Edits<'t>, cuts: &[Cut<'t>]) -> Edits<'t> {
    edits.clone().into_iter().chain(cuts.iter().rev().copied()).collect()
}

fn list_cuts<'t>(node: &'t Node, cuts: &mut Vec<Cut<'t>>) {
    let (simplest, part) = match node.sort {
        "statement" | "loop" | "update" | "declaration" | "change" | "summand" => (Some(""), "block"),
        "real" => (Some("0.5_f64"), "real"),
        "test" => (Some("true"), "test"),
        _ => (None, ""),
    };
    cuts.extend(simplest.map(|text| (node.id, Replacement::Text(text))));
    cuts.push((node.id, Replacement::Plain));
    for child in node.children() {
        cuts.extend((child.sort == part).then_some((node.id, Replacement::Node(child))));
        list_cuts(child, cuts);
    }
}
