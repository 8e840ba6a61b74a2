//! Deals programs into batches, and judges several batches at once.

use crate::batch::Batch;
use crate::program::Source;
use crate::verdict::Verdict;
use std::collections::BTreeMap;
use std::sync::{Mutex, mpsc};
use std::{io, thread};

/// More would spread a crate's fixed cost further, but one refusal has the whole crate checked again.
const PROGRAMS_IN_A_CRATE: usize = 100;

/// Hands `report` each batch as it ends: the programs' positions, and their verdicts.
pub fn judge(
    batch: Batch,
    programs: &[Source],
    jobs: usize,
    mut report: impl FnMut(Vec<(usize, Verdict)>),
) -> io::Result<()> {
    let queue = Mutex::new(deal(programs).into_iter());
    let (sender, receiver) = mpsc::channel();
    thread::scope(|scope| {
        for sender in vec![sender; jobs] {
            let next = || queue.lock().expect("no thread panics with it").next();
            scope.spawn(move || {
                while let Some(hand) = next() {
                    let sources: Vec<_> = hand.iter().map(|&i| programs[i].clone()).collect();
                    let verdicts = batch.judge(&sources).map(|it| hand.into_iter().zip(it).collect());
                    if sender.send(verdicts).is_err() {
                        break;
                    }
                }
            });
        }
        receiver.into_iter().try_for_each(|verdicts| verdicts.map(&mut report))
    })
}

/// The programs that may be refused are kept apart, so that the others are compiled once.
fn deal(programs: &[Source]) -> Vec<Vec<usize>> {
    let mut piles = BTreeMap::<_, Vec<_>>::new();
    for (i, program) in programs.iter().enumerate() {
        piles.entry((program.float, program.edition, program.is_refusable)).or_default().push(i);
    }
    let hands = piles.values().flat_map(|pile| pile.chunks(PROGRAMS_IN_A_CRATE));
    let mut hands: Vec<_> = hands.map(<[_]>::to_vec).collect();
    hands.sort();
    hands
}
