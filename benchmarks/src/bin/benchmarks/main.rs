//! Checks that the gradients of each workload agree, then times them.

mod chart;
mod heap;
mod measure;
mod report;

use benchmarks::workloads::{BENCHMARKS, Benchmark};
use std::process::ExitCode;

const USAGE: &str = "\
usage: cargo run --release -p benchmarks -- [--quick] [--large] [--chart FILE] [FILTER]...

  FILTER   run only the workloads whose names contain one of these, such as gmm or d=20
  --quick  two rounds instead of ten
  --large  add the large sizes; a filter that matches nothing else, such as d=64, finds them too
  --chart  draw the times in this SVG file

workloads:";

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), String> {
    let (mut rounds, mut with_large, mut chart, mut filters) = (10, false, None, Vec::new());
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--quick" => rounds = 2,
            "--large" => with_large = true,
            "--chart" => chart = Some(arguments.next().ok_or("`--chart` needs the name of a file")?),
            "--help" | "-h" => {
                println!("{USAGE}");
                for Benchmark { name, is_large, .. } in BENCHMARKS {
                    println!("  {name}{}", if *is_large { " (large)" } else { "" });
                }
                return Ok(());
            }
            option if option.starts_with('-') => {
                return Err(format!("unknown option `{option}`; try --help"));
            }
            _ => filters.push(argument),
        }
    }
    let selected = select(&filters, with_large)?;
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build, so the times mean little; pass --release to cargo");
    }

    report::print_times_heading();
    let mut results = Vec::new();
    for Benchmark { name, build, .. } in selected {
        let case = build();
        case.check().map_err(|reason| format!("the programs of `{name}` disagree. {reason}"))?;
        let measured = measure::measure(&case, rounds);
        report::print_times(name, &measured);
        results.push((*name, measured));
    }
    report::print_summary(&results);
    chart.map_or(Ok(()), |path| {
        chart::draw(&path, &results).map_err(|error| format!("cannot draw `{path}`: {error}"))
    })
}

fn select(filters: &[String], with_large: bool) -> Result<Vec<&'static Benchmark>, String> {
    let matching =
        |filter: &str| -> Vec<_> { BENCHMARKS.iter().filter(|it| it.name.contains(filter)).collect() };
    if let Some(filter) = filters.iter().find(|filter| matching(filter).is_empty()) {
        return Err(format!("no workload's name contains `{filter}`; --help lists them"));
    }
    let is_wanted = |benchmark: &&Benchmark| {
        let is_allowed = with_large || !benchmark.is_large;
        let is_named = |filter: &String| {
            benchmark.name.contains(filter) && (is_allowed || matching(filter).iter().all(|it| it.is_large))
        };
        if filters.is_empty() { is_allowed } else { filters.iter().any(is_named) }
    };
    Ok(BENCHMARKS.iter().filter(is_wanted).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(filter: &str, with_large: bool) -> Result<Vec<&'static str>, String> {
        Ok(select(&[filter.into()], with_large)?.iter().map(|benchmark| benchmark.name).collect())
    }

    #[test]
    fn large_sizes_run_only_on_request() {
        assert_eq!(names("lse", false).unwrap(), ["lse n=640000"]);
        assert_eq!(names("lse", true).unwrap(), ["lse n=640000", "lse n=6400000"]);
        assert_eq!(names("d=64", false).unwrap(), ["gmm d=64 k=100"]);
        assert!(select(&[], false).unwrap().iter().all(|benchmark| !benchmark.is_large));
    }

    #[test]
    fn a_filter_that_matches_nothing_is_an_error() {
        assert!(names("gmn", false).unwrap_err().contains("`gmn`"));
    }
}
