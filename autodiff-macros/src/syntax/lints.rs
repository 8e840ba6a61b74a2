//! The lints that generated code allows. It is an error to allow one that the crate forbids.

use super::outline::crate_root;
use proc_macro2::TokenStream;
use quote::quote;
use std::sync::LazyLock;

static FORBIDDEN: LazyLock<Vec<String>> = LazyLock::new(|| {
    let source = crate_root().and_then(|root| std::fs::read_to_string(root).ok()).unwrap_or_default();
    let written = source.split("forbid(").skip(1).filter_map(|rest| rest.split(')').next());
    let written = written.flat_map(|list| list.split(',')).map(|lint| lint.trim().to_owned());
    // Cargo passes on its `[lints]` in this way.
    let arguments =
        std::env::args_os().filter_map(|it| Some(it.to_str()?.strip_prefix("--forbid=")?.to_owned()));
    // Some constants must have the names of methods. To allow a forbidden group is only a warning.
    written
        .chain(arguments)
        .map(|lint| lint.replace('-', "_"))
        .filter(|lint| lint != "nonstandard_style")
        .collect()
});

/// An attribute that allows these lints, which have spaces between them.
pub fn allowing(lints: &str) -> TokenStream {
    let lints = lints.split_whitespace().filter(|lint| !FORBIDDEN.iter().any(|it| covers(lint, it)));
    let list = Vec::from_iter(lints).join(",").parse::<TokenStream>().unwrap_or_default();
    quote!(#[allow(#list)])
}

/// Whether `lint` is the `other`, or a group that has it.
fn covers(lint: &str, other: &str) -> bool {
    const UNUSED: &str = "dead_code unreachable_code unreachable_patterns unused_assignments unused_imports unused_macros \
        unused_macro_rules unused_must_use unused_mut unused_parens unused_unsafe unused_variables";
    let members = match lint {
        "unused" => UNUSED,
        "nonstandard_style" => "non_camel_case_types non_snake_case non_upper_case_globals",
        "rust_2018_idioms" => "bare_trait_objects elided_lifetimes_in_paths unused_extern_crates",
        _ => "",
    };
    lint == other || members.split_whitespace().any(|it| it == other)
}
