//! Each program in `ui/` must fail to compile, with the errors in the `.stderr` file beside it.
//!
//! `TRYBUILD=overwrite cargo test -p ui-tests` rewrites those files. Read the difference as a newcomer would.

#[test]
fn refused_programs_are_told_why() {
    trybuild::TestCases::new().compile_fail("tests/ui/*/*.rs");
}
