//! Each program in `ui/` must fail to compile, with the errors in the `.stderr` file beside it.
//!
//! `TRYBUILD=overwrite cargo test -p ui-tests` rewrites those files. Read the difference as a newcomer would.

#[test]
fn refused_programs_are_told_why() {
    trybuild::TestCases::new().compile_fail("tests/ui/*/*.rs");
}

#[test]
fn no_error_shows_the_names_of_generated_code() {
    let entries =
        |folder: std::path::PathBuf| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let snapshots = entries("tests/ui".into()).flat_map(entries);
    for snapshot in snapshots.filter(|file| file.extension().is_some_and(|it| it == "stderr")) {
        let errors = std::fs::read_to_string(&snapshot).unwrap();
        for word in ["Dual", "__", "companion"] {
            assert!(!errors.contains(word), "{} names `{word}`", snapshot.display());
        }
    }
}
