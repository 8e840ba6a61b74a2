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

/// The program in release, with these flags. Its libraries hold both machine code and bitcode, and so are built once.
fn optimised(flags: &[&str]) -> Command {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("profiles");
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["rustc", "--quiet", "--release", "--package", "fit", "--bin", "fit", "--target-dir"])
        .arg(&target);
    assert!(cargo.arg("--").args(flags).env("RUSTFLAGS", "-Cembed-bitcode=yes").status().unwrap().success());
    Command::new(target.join("release/fit"))
}

#[test]
fn in_debug() {
    expect_fit(&mut Command::new(env!("CARGO_BIN_EXE_fit")));
}

#[test]
fn in_release_and_with_fat_lto() {
    // One after the other, since they write the same executable.
    expect_fit(&mut optimised(&[]));
    expect_fit(&mut optimised(&["-Clto=fat"]));
}
