use random_programs::batch::Batch;
use random_programs::generate::{self, USUAL_SIZE};
use random_programs::library::{Library, Profile};
use random_programs::program::{Float, Source};
use random_programs::tree::Edits;
use random_programs::{campaign, verdict::Verdict};
use std::fs;
use std::sync::LazyLock;

static LIBRARY: LazyLock<Library> = LazyLock::new(|| Library::build(Profile::Quick).unwrap());

fn batch() -> Batch<'static> {
    Batch { library: &LIBRARY, runner: &[] }
}

fn source(text: String) -> Source {
    Source { plain: text.clone(), text, float: Float::Double, edition: 2024, is_refusable: false }
}

#[test]
fn the_first_seeds_and_all_past_failures_agree_with_dual_numbers() {
    let seeded = (0..30)
        .map(|seed| (format!("seed {seed}"), generate::program(seed, USUAL_SIZE).source(&Edits::new())));
    let kept = fs::read_dir("regressions").unwrap().map(|entry| {
        let path = entry.unwrap().path();
        let text =
            fs::read_to_string(&path).unwrap().replace("#[differentiable]", "#[differentiable(twice)]");
        (path.display().to_string(), source(text))
    });
    let (names, programs): (Vec<_>, Vec<_>) = seeded.chain(kept).unzip();

    let mut verdicts = Vec::new();
    campaign::judge(batch(), &programs, 1, |some| verdicts.extend(some)).unwrap();
    assert_eq!(verdicts.len(), programs.len());
    verdicts.retain(|(i, verdict)| {
        verdict.is_failure(programs[*i].is_refusable) || *verdict == Verdict::Inconclusive
    });
    let failures: Vec<_> = verdicts.iter().map(|(i, verdict)| format!("{}: {verdict}", names[*i])).collect();
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn each_outcome_is_told_apart_and_costs_no_other_program() {
    // The twin's text has no `f64`, so it keeps the derivative that the program drops.
    let drops_derivative = "if \"f64\".len() == 3 { without_derivative(x) } else { x }";
    let cases = [
        ("if n == 4 { std::process::abort() } x", "crash"),
        ("x * x", "agree"),
        ("std::cell::Cell::new(x).get()", "refused"),
        (drops_derivative, "WRONG NUMBER"),
        ("x / 0.0", "inconclusive"),
        ("n", "invalid"),
        ("x.sin()", "agree"),
    ];
    let programs = cases
        .map(|(body, _)| source(format!("#[differentiable] pub fn f(x: f64, n: usize) -> f64 {{ {body} }}")));
    let verdicts = batch().judge(&programs).unwrap();
    assert_eq!(
        verdicts.iter().map(Verdict::label).collect::<Vec<_>>(),
        cases.map(|it| it.1),
        "{verdicts:#?}"
    );
}
