//! Compiles many programs of one float and edition as one crate, and runs them. One that fails does not take the others with it.

use crate::library::{Library, scratch};
use crate::program::Source;
use crate::surroundings::UNIQUE;
use crate::translate::to_dual_numbers;
use crate::verdict::Verdict;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, io};

/// By the programs' positions.
type Verdicts = BTreeMap<usize, Verdict>;

#[derive(Clone, Copy)]
pub struct Batch<'l> {
    pub library: &'l Library,
    /// A command and its arguments that run the executable, or nothing.
    pub runner: &'l [String],
}

impl Batch<'_> {
    pub fn judge(&self, programs: &[Source]) -> io::Result<Vec<Verdict>> {
        let directory = new_directory();
        for (i, Source { text, plain, float, .. }) in programs.iter().enumerate() {
            let subject = float.convert(text).replace(UNIQUE, &i.to_string());
            for (side, text) in [("subject", subject), ("oracle", to_dual_numbers(plain))] {
                fs::create_dir_all(directory.join(side))?;
                fs::write(
                    directory.join(format!("{side}/program_{i}.rs")),
                    format!("use super::*;\n{text}"),
                )?;
            }
        }
        let mut verdicts = Verdicts::new();
        let mut groups = vec![(0..programs.len()).collect::<Vec<_>>()];
        while let Some(mut group) = groups.pop() {
            group.retain(|i| !verdicts.contains_key(i));
            if group.is_empty() {
                continue;
            }
            let Some(errors) = self.build(&directory, programs, &group)? else {
                verdicts.extend(self.run(&directory, &group)?);
                continue;
            };
            let blamed = blame(&errors);
            if group.iter().any(|i| blamed.contains_key(i)) {
                // Two programs may each give `f64` a marked trait with the same method, which is then ambiguous.
                let may_collide = |verdict: &Verdict| {
                    group.len() > 1
                        && matches!(verdict, Verdict::Refused(it) if it.contains("annotations needed"))
                };
                let (apart, judged): (Verdicts, Verdicts) =
                    blamed.into_iter().partition(|it| may_collide(&it.1));
                verdicts.extend(judged);
                group.retain(|i| !apart.contains_key(i));
                groups.extend(apart.into_keys().map(|i| vec![i]).chain([group]));
            } else if let [only] = group[..] {
                verdicts.insert(only, Verdict::Crashed(format!("rustc: {}", excerpt(&errors))));
            } else {
                groups.extend(group.chunks(group.len().div_ceil(2)).map(<[_]>::to_vec));
            }
        }
        fs::remove_dir_all(directory)?;
        Ok(verdicts.into_values().collect())
    }

    /// The compiler's errors, if it fails.
    fn build(&self, directory: &Path, programs: &[Source], group: &[usize]) -> io::Result<Option<String>> {
        let Source { float, edition, .. } = programs[group[0]];
        let modules: String = group.iter().map(|i| format!("mod program_{i};\n")).collect();
        let arm = |&i: &usize| format!("{i} => program_{i}::{},\n", programs[i].call());
        let side = include_str!("../template/side.rs")
            .replace("// MODULES", &modules)
            .replace("// ARMS", &group.iter().map(arm).collect::<String>());
        for (name, text) in [("subject", float.convert(&side)), ("oracle", to_dual_numbers(&side))] {
            let imports = format!("use library::{}::{name}::*;\n", float.module());
            fs::write(directory.join(name).join("mod.rs"), imports + &text)?;
        }
        fs::write(
            directory.join("main.rs"),
            include_str!("../template/main.rs").replace("FLOAT", float.module()),
        )?;
        let output =
            self.library.rustc(edition).args(["main.rs", "-o", "batch"]).current_dir(directory).output()?;
        Ok((!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned()))
    }

    /// One process runs them all. If it dies, the next starts after the program that it had reached.
    fn run(&self, directory: &Path, mut group: &[usize]) -> io::Result<Verdicts> {
        let mut verdicts = Verdicts::new();
        while !group.is_empty() {
            let mut words = self.runner.iter().map(PathBuf::from).chain([directory.join("batch")]);
            let mut command = Command::new(words.next().expect("the executable is last"));
            let output = command.args(words).args(group.iter().map(usize::to_string)).output()?;
            let mut found: Vec<_> =
                String::from_utf8_lossy(&output.stdout).lines().filter_map(Verdict::parse).collect();
            if !output.status.success() || found.is_empty() {
                // A runner that objects only at the end is taken to mean the last program.
                found.truncate(group.len() - 1);
                let log = excerpt(&String::from_utf8_lossy(&output.stderr));
                found.push(Verdict::Crashed(format!("{} {log}", output.status)));
            }
            let (done, rest) = group.split_at(found.len());
            verdicts.extend(done.iter().copied().zip(found));
            group = rest;
        }
        Ok(verdicts)
    }
}

/// The first error in each program's files. A note there counts for the error before it.
fn blame(errors: &str) -> Verdicts {
    let (mut verdicts, mut error) = (Verdicts::new(), "");
    for line in errors.lines() {
        error = line.find("error").map_or(error, |start| &line[start..]);
        let Some((side, rest)) = line.split_once("/program_") else { continue };
        let Some(program) = rest.split_once(".rs:").and_then(|it| it.0.parse().ok()) else { continue };
        match (side, verdicts.get(&program)) {
            ("subject", None) => verdicts.insert(program, Verdict::Refused(error.into())),
            ("oracle", None | Some(Verdict::Refused(_))) => {
                verdicts.insert(program, Verdict::Invalid(error.into()))
            }
            _ => None,
        };
    }
    verdicts
}

fn excerpt(log: &str) -> String {
    log.lines().take(8).collect::<Vec<_>>().join(" | ")
}

/// One that no other batch has, in this process or another.
fn new_directory() -> PathBuf {
    static BATCHES: AtomicUsize = AtomicUsize::new(0);
    scratch().join(format!("batch-{}-{}", process::id(), BATCHES.fetch_add(1, Ordering::Relaxed)))
}
