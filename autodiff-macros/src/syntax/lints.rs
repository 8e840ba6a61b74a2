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
    // To allow a forbidden group is only a warning, and generated code may need it.
    let lints = written.chain(arguments).map(|lint| lint.replace('-', "_"));
    lints.filter(|lint| members(lint).is_empty()).collect()
});

/// An attribute that allows these lints, which have spaces between them.
pub fn allowing(lints: &str) -> TokenStream {
    let is_forbidden = |lint: &str| FORBIDDEN.iter().any(|it| it == lint);
    let parted = |lint| if members(lint).split_whitespace().any(is_forbidden) { members(lint) } else { lint };
    let lints =
        lints.split_whitespace().map(parted).flat_map(str::split_whitespace).filter(|it| !is_forbidden(it));
    let list = Vec::from_iter(lints).join(",").parse::<TokenStream>().unwrap_or_default();
    quote!(#[allow(#list)])
}

/// Those of a group that matter here.
fn members(group: &str) -> &str {
    match group {
        "unused" => {
            "dead_code path_statements unreachable_code unreachable_patterns unused_assignments unused_attributes \
             unused_braces unused_imports unused_labels unused_macro_rules unused_macros unused_must_use unused_mut \
             unused_parens unused_unsafe unused_variables"
        }
        "nonstandard_style" => "non_camel_case_types non_snake_case non_upper_case_globals",
        "rust_2018_idioms" => "bare_trait_objects elided_lifetimes_in_paths unused_extern_crates",
        _ => "",
    }
}
