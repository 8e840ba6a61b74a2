//! The rules are linked, and found, however the program is optimised.

use std::path::Path;
use std::process::Command;

fn expect_fit(program: &mut Command) {
    let output = program.output().expect("the program starts");
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    for (function, origin) in [
        ("normal::log_cdf", "custom"),
        ("normal::log_density", "custom"),
        ("skew_model::log_likelihood", "generated"),
    ] {
        assert!(printed.lines().any(|line| line.starts_with(function) && line.contains(origin)), "{printed}");
    }
    // The root of the score equations, found by mpmath in 30 digits.
    assert!(printed.contains("location 4.807 cm, scale 1.324 cm, shape 3.403"), "{printed}");
    assert!(printed.contains("log likelihood -181.7879 for 150 irises"), "{printed}");
}

/// Both optimised builds share one folder, and so one build of the macros.
fn optimised(lto: &str) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet", "--release", "--package", "fit", "--target-dir"]);
    cargo.arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("profiles")).env("CARGO_PROFILE_RELEASE_LTO", lto);
    cargo
}

#[test]
fn in_debug() {
    expect_fit(&mut Command::new(env!("CARGO_BIN_EXE_fit")));
}

#[test]
fn in_release_and_with_fat_lto() {
    // One after the other, since they write the same executable.
    expect_fit(&mut optimised("false"));
    expect_fit(&mut optimised("fat"));
}
