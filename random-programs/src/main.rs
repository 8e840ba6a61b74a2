//! Runs the programs of a range of seeds, and counts what becomes of them.

use random_programs::batch::Batch;
use random_programs::library::{Library, Profile};
use random_programs::program::Float;
use random_programs::tree::Edits;
use random_programs::verdict::Verdict;
use random_programs::{campaign, generate, shrink::shrink};
use std::collections::BTreeMap;
use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;

const USAGE: &str = "usage: random-programs FIRST_SEED COUNT [--jobs N] [--size WORDS] [--runner COMMAND] \
                     [--release] [--f32] [--twice] [--surround] [--shrink] [--print]";

/// So many programs repay the time to optimise the macros.
const BULK: usize = 2000;

#[derive(Default)]
struct Options {
    seeds: Vec<u64>,
    jobs: usize,
    size: usize,
    runner: Vec<String>,
    is_release: bool,
    is_single: bool,
    is_twice: bool,
    is_surrounded: bool,
    shrinks: bool,
    prints: bool,
}

fn main() -> ExitCode {
    match options().and_then(run) {
        Ok(0) => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}

fn options() -> Result<Options, Box<dyn Error>> {
    let mut options = Options { jobs: 1, size: generate::USUAL_SIZE, ..Options::default() };
    let (mut arguments, mut numbers) = (std::env::args().skip(1), Vec::new());
    let positive =
        |text: Option<String>| text.and_then(|it| it.parse().ok()).filter(|&it| it > 0).ok_or(USAGE);
    while let Some(argument) = arguments.next() {
        match &argument[..] {
            "--jobs" => options.jobs = positive(arguments.next())?,
            "--size" => options.size = positive(arguments.next())?,
            "--runner" => {
                options.runner = arguments.next().ok_or(USAGE)?.split_whitespace().map(Into::into).collect()
            }
            "--release" => options.is_release = true,
            "--f32" => options.is_single = true,
            "--twice" => options.is_twice = true,
            "--surround" => options.is_surrounded = true,
            "--shrink" => options.shrinks = true,
            "--print" => options.prints = true,
            number => numbers.push(number.parse::<u64>().or(Err(USAGE))?),
        }
    }
    let [first, count] = numbers[..] else { return Err(USAGE.into()) };
    Ok(Options { seeds: (first..first.saturating_add(count)).collect(), ..options })
}

/// The number of failures.
fn run(options: Options) -> Result<usize, Box<dyn Error>> {
    let program = |seed| {
        let mut program = generate::program(seed, options.size);
        program.float = if options.is_single { Float::Single } else { program.float };
        program.is_twice |= options.is_twice;
        program.is_surrounded |= options.is_surrounded;
        program
    };
    let seeds = &options.seeds;
    let (themes, sources): (Vec<_>, Vec<_>) =
        seeds.iter().map(|&seed| program(seed)).map(|it| (it.theme, it.source(&Edits::new()))).unzip();
    let title = |i: usize| {
        let (float, edition) = (sources[i].float.convert("f64"), sources[i].edition);
        format!("seed {} ({}, {float}, edition {edition})", seeds[i], themes[i])
    };
    if options.prints {
        sources.iter().enumerate().for_each(|(i, source)| println!("// {}\n{}", title(i), source.text));
        return Ok(0);
    }

    let unoptimised = if seeds.len() < BULK { Profile::Quick } else { Profile::Bulk };
    let library = Library::build(if options.is_release { Profile::Release } else { unoptimised })?;
    let batch = Batch { library: &library, runner: &options.runner };
    let (start, mut tally, mut failures) = (Instant::now(), Tally::default(), Vec::new());
    let (mut by_theme, mut refusals) = (BTreeMap::<_, Tally>::new(), BTreeMap::<_, (usize, u64)>::new());
    campaign::judge(batch, &sources, options.jobs, |verdicts| {
        for (i, verdict) in verdicts {
            let is_failure = verdict.is_failure(sources[i].is_refusable);
            tally.add(&verdict, is_failure);
            by_theme.entry(themes[i]).or_default().add(&verdict, is_failure);
            if is_failure {
                println!("{}: {verdict}", title(i));
                failures.push((i, verdict));
            } else if let Verdict::Refused(why) = verdict {
                refusals.entry(kind_of_refusal(&why)).or_insert((0, seeds[i])).0 += 1;
            }
        }
        let done: usize = tally.0.values().sum();
        println!("[{done}/{} in {} s] {tally}", seeds.len(), start.elapsed().as_secs());
    })?;
    refusals
        .iter()
        .for_each(|(kind, (count, seed))| println!("{count} allowed, such as seed {seed}: {kind}"));
    by_theme.iter().for_each(|(theme, tally)| println!("{theme:>10}: {tally}"));
    println!("{:>10}: {tally}", "all");
    for (i, verdict) in failures.iter().filter(|_| options.shrinks) {
        println!("// {}, shrunk\n{}", title(*i), shrink(&batch, &program(seeds[*i]), verdict)?);
    }
    Ok(failures.len())
}

/// The start of its message, without what is quoted.
fn kind_of_refusal(why: &str) -> String {
    why.split('`')
        .step_by(2)
        .collect::<Vec<_>>()
        .join("_")
        .chars()
        .filter(|it| !it.is_numeric())
        .take(90)
        .collect()
}

#[derive(Default)]
struct Tally(BTreeMap<&'static str, usize>);

impl Tally {
    fn add(&mut self, verdict: &Verdict, is_failure: bool) {
        let is_undue = is_failure && matches!(verdict, Verdict::Refused(_));
        *self.0.entry(if is_undue { "wrongly refused" } else { verdict.label() }).or_default() += 1;
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let labels =
            ["agree", "inconclusive", "refused", "wrongly refused", "WRONG NUMBER", "crash", "invalid"];
        formatter.write_str(&labels.map(|it| format!("{} {it}", self.0.get(it).unwrap_or(&0))).join(", "))
    }
}
