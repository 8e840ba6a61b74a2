//! The results, as Markdown tables.

use crate::measure::Measurements;
use benchmarks::case::Kind::{self, Gradient, Hand, Hvp, IteratedGradient, IteratedPlain, Jvp, Plain, Tape};

const ABSENT: &str = "-";

pub fn print_times_heading() {
    println!(
        "Time of one call, and in brackets its ratio to the plain function. The tape is echidna's, replayed.\n"
    );
    print_heading(&["plain", "gradient", "jvp", "hand", "tape", "gradient/hand", "tape/gradient"]);
}

pub fn print_times(name: &str, measured: &Measurements) {
    let mut cells = vec![duration(measured[&Plain].seconds)];
    cells.extend([Gradient, Jvp, Hand, Tape].map(|kind| time_beside(measured, kind, Plain)));
    cells.extend([(Gradient, Hand), (Tape, Gradient)].map(|(kind, base)| {
        ratio(measured, kind, base).map_or(ABSENT.into(), |ratio| format!("{ratio:.2}"))
    }));
    print_row(name, &cells);
}

/// Everything that follows the table of times.
pub fn print_summary(results: &[(&str, Measurements)]) {
    let logarithms = results.iter().filter_map(|(_, measured)| ratio(measured, Gradient, Hand)).map(f64::ln);
    println!(
        "\nGeometric mean of gradient/hand: {:.2}",
        (logarithms.sum::<f64>() / results.len() as f64).exp()
    );

    let iterated: Vec<_> =
        results.iter().filter(|(_, measured)| measured.contains_key(&IteratedPlain)).collect();
    if !iterated.is_empty() {
        println!("\nWritten with iterators, and in brackets the ratio to index loops.\n");
        print_heading(&["plain", "gradient"]);
        for (name, measured) in iterated {
            let pairs = [(IteratedPlain, Plain), (IteratedGradient, Gradient)];
            print_row(name, &pairs.map(|(kind, base)| time_beside(measured, kind, base)));
        }
    }

    let curved: Vec<_> = results.iter().filter(|(_, measured)| measured.contains_key(&Hvp)).collect();
    if !curved.is_empty() {
        println!("\nA Hessian-vector product, and in brackets its ratio to the gradient.\n");
        print_heading(&["hvp", "peak memory"]);
        for (name, measured) in curved {
            print_row(name, &[time_beside(measured, Hvp, Gradient), size(measured[&Hvp].peak_bytes)]);
        }
    }

    println!("\nPeak heap memory of a thread's first call, its result included.\n");
    print_heading(&["plain", "gradient", "jvp", "hand", "tape"]);
    for (name, measured) in results {
        let peak = |kind| measured.get(&kind).map_or(ABSENT.into(), |found| size(found.peak_bytes));
        print_row(name, &[Plain, Gradient, Jvp, Hand, Tape].map(peak));
    }
}

pub fn ratio(measured: &Measurements, kind: Kind, base: Kind) -> Option<f64> {
    Some(measured.get(&kind)?.seconds / measured.get(&base)?.seconds)
}

fn time_beside(measured: &Measurements, kind: Kind, base: Kind) -> String {
    ratio(measured, kind, base).map_or(ABSENT.into(), |ratio| {
        format!("{} ({})", duration(measured[&kind].seconds), three_digits(ratio))
    })
}

fn print_heading(titles: &[&str]) {
    print_row("workload", titles);
    print_row(&"-".repeat(21), &vec![format!("{:->14}", ":"); titles.len()]);
}

fn print_row(name: &str, cells: &[impl AsRef<str>]) {
    let cells: Vec<_> = cells.iter().map(|cell| format!("{:>14}", cell.as_ref())).collect();
    println!("| {name:<21} | {} |", cells.join(" | "));
}

fn duration(seconds: f64) -> String {
    in_units(seconds * 1e9, ["ns", "µs", "ms", "s"])
}

fn size(bytes: usize) -> String {
    if bytes < 1000 { format!("{bytes} B") } else { in_units(bytes as f64, ["B", "kB", "MB", "GB"]) }
}

/// `amount` of the first of `units`, each of which is a thousand of the one before.
fn in_units(amount: f64, units: [&str; 4]) -> String {
    let power = (1..4).take_while(|&power| amount >= 1000_f64.powi(power)).count();
    format!("{} {}", three_digits(amount / 1000_f64.powi(power as i32)), units[power])
}

fn three_digits(number: f64) -> String {
    let decimals = usize::from(number < 9.995) + usize::from(number < 99.95);
    format!("{number:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_have_three_digits_and_a_unit() {
        assert_eq!([4.2e-9, 1.234e-5, 0.25, 3.0].map(duration), ["4.20 ns", "12.3 µs", "250 ms", "3.00 s"]);
        assert_eq!([0, 999, 5_120_000].map(size), ["0 B", "999 B", "5.12 MB"]);
    }
}
