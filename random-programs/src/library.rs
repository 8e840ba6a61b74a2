//! Builds what all batches share: the crates under test, the helpers, and the driver with its operators.

use crate::program::Float;
use crate::translate::to_dual_numbers;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// These are compiled over dual numbers too.
const TWINNED: &[&str] = &[
    include_str!("../template/driver.rs"),
    include_str!("../template/helpers/types.rs"),
    include_str!("../template/helpers/borrows.rs"),
    include_str!("../template/helpers/state.rs"),
    include_str!("../template/helpers/originals.rs"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    /// Nothing is optimised, so it starts soonest.
    Quick,
    /// The macros and the harness are optimised.
    Bulk,
    /// So are the programs.
    Release,
}

pub struct Library {
    profile: Profile,
    artifacts: PathBuf,
}

impl Library {
    pub fn build(profile: Profile) -> io::Result<Self> {
        let name = match profile {
            Profile::Quick => "quick",
            Profile::Bulk => "bulk",
            Profile::Release => "release",
        };
        let directory = scratch().join("library");
        let manifest = include_str!("../template/Cargo.toml.in").replace("ROOT", &root().to_string_lossy());
        write_if_changed(&directory.join("Cargo.toml"), &manifest)?;
        write_if_changed(
            &directory.join("src/lib.rs"),
            "#![allow(warnings)]\npub mod double;\npub mod single;\n",
        )?;
        fs::copy(root().join("Cargo.lock"), directory.join("Cargo.lock"))?;
        for float in [Float::Double, Float::Single] {
            let twinned = TWINNED.concat();
            let subject = float.convert(&(twinned.clone() + include_str!("../template/helpers/rules.rs")));
            let modes = float.convert(include_str!("../template/modes.rs")).replace("FLOAT", float.module());
            let text = modes.replace("// SUBJECT", &subject).replace("// ORACLE", &to_dual_numbers(&twinned));
            write_if_changed(&directory.join(format!("src/{}.rs", float.module())), &text)?;
        }
        let output = Command::new(env!("CARGO"))
            .args(["build", "--quiet", "--offline", "--package=library", "--package=autodiff-runtime"])
            .args(["--profile", name, "--target-dir"])
            .arg(scratch().join("target"))
            .current_dir(directory)
            .output()?;
        if !output.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&output.stderr)));
        }
        Ok(Self { profile, artifacts: scratch().join("target").join(name) })
    }

    /// A compiler that links it. Cargo would let only one batch be built at a time.
    pub fn rustc(&self, edition: u16) -> Command {
        let beside_cargo =
            Path::new(env!("CARGO")).with_file_name("rustc").with_extension(env::consts::EXE_EXTENSION);
        let mut command = Command::new(env::var_os("RUSTC").unwrap_or(beside_cargo.into()));
        command.arg(format!("--edition={edition}"));
        command.args(["--cap-lints=allow", "--error-format=short", "--color=never"]);
        command.args([
            "-Ccodegen-units=1",
            "-Cembed-bitcode=no",
            "-Cdebug-assertions=off",
            "-Coverflow-checks=on",
        ]);
        command.args((self.profile == Profile::Release).then_some("-Copt-level=3"));
        let artifacts = self.artifacts.display();
        command.arg(format!("-Ldependency={artifacts}/deps"));
        command.args(
            ["library", "autodiff_runtime"].map(|it| format!("--extern={it}={artifacts}/lib{it}.rlib")),
        );
        command
    }
}

/// Cargo goes by the time of writing.
fn write_if_changed(path: &Path, text: &str) -> io::Result<()> {
    if fs::read_to_string(path).is_ok_and(|old| old == text) {
        return Ok(());
    }
    fs::create_dir_all(path.parent().expect("a file is in a directory"))?;
    fs::write(path, text)
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("a workspace member has a parent")
}

pub fn scratch() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into())).join("random-programs")
}
