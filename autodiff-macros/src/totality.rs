//! The macros never panic: whatever they are given, they answer with Rust, which may be an error.
//!
//! They are fed every item of the benchmarks and examples, or of the folder that `AUTODIFF_CORPUS` names.

use crate::items::{custom, derive};
use crate::syntax::operator::Operator;
use crate::{expand_differentiable, operator};
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use syn::visit::Visit;

#[derive(Default)]
struct Trial {
    count: usize,
    failures: Vec<String>,
}

impl Trial {
    /// `Output` is what rustc parses the expansion as.
    fn expand<Output: syn::parse::Parse>(
        &mut self,
        input: &TokenStream,
        expand: impl FnOnce() -> TokenStream,
    ) {
        self.count += 1;
        let failure = match catch_unwind(AssertUnwindSafe(expand)).map(syn::parse2::<Output>) {
            Ok(Ok(_)) => return,
            Ok(Err(error)) => error.to_string(),
            Err(_) => "panic".to_owned(),
        };
        self.failures.push(format!("{failure}: {:.400}", input.to_string()));
    }

    fn expect_success(self, at_least: usize) {
        println!("{} expansions", self.count);
        assert!(self.failures.is_empty(), "{} failures:\n{}", self.failures.len(), self.failures.join("\n"));
        assert!(self.count >= at_least, "only {} expansions", self.count);
    }
}

impl Visit<'_> for Trial {
    fn visit_item(&mut self, item: &syn::Item) {
        let tokens = item.to_token_stream();
        match item {
            syn::Item::Fn(_) | syn::Item::Impl(_) | syn::Item::Trait(_) => {
                self.expand::<syn::File>(&tokens, || expand_differentiable(quote!(), tokens.clone()));
            }
            syn::Item::Struct(_) | syn::Item::Enum(_) | syn::Item::Union(_) => {
                self.expand::<syn::File>(&tokens, || derive::expand(tokens.clone()));
            }
            _ => {}
        }
        if let syn::Item::Fn(function) = item {
            // With this result, any function passes for a rule.
            let mut rule = function.clone();
            rule.sig.output = syn::parse_quote!(-> (f64, impl Fn(f64) -> f64));
            let rule = rule.into_token_stream();
            self.expand::<syn::File>(&rule, || custom::expand(quote!(of = original), rule.clone()));
        }
        syn::visit::visit_item(self, item);
    }

    fn visit_expr_closure(&mut self, closure: &syn::ExprClosure) {
        let arguments = closure.inputs.iter().map(|_| quote!(1.0));
        let input = quote!(#closure #(, #arguments)*);
        self.expand::<syn::Expr>(&input, || operator(Operator::Vjp, input.clone()));
    }
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().expect("a folder").map(|entry| entry.expect("an entry").path());
    let within = |path: PathBuf| match path.is_dir() {
        true if path.ends_with("target") => Vec::new(),
        true => sources(&path),
        false => Vec::from_iter(path.extension().is_some_and(|it| it == "rs").then_some(path)),
    };
    paths.flat_map(within).collect()
}

#[test]
fn real_code_is_expanded_or_refused() {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let own = || ["benchmarks", "examples"].map(|folder| workspace.join(folder)).to_vec();
    let folders = std::env::var_os("AUTODIFF_CORPUS").map_or_else(own, |folder| vec![folder.into()]);
    let mut trial = Trial::default();
    for path in folders.iter().flat_map(|folder| sources(folder)) {
        if let Some(file) = std::fs::read_to_string(path).ok().and_then(|text| syn::parse_file(&text).ok()) {
            trial.visit_file(&file);
        }
    }
    trial.visit_file(&syn::parse_quote!(
        fn vjp(x: f64) -> impl Fn(f64) -> f64 + use<> {
            move |v| v * x
        }
    ));
    trial.expect_success(500);
}

/// Every stream that is one edit away: a token, at any depth, is dropped, doubled, replaced or made the last.
fn mutations(tokens: TokenStream) -> Vec<TokenStream> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut mutated = Vec::new();
    for (i, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..i], &tokens[i + 1..]);
        let mut replacements = vec![quote!(), quote!(#token #token)];
        replacements
            .extend(quote!(self Self _ r#fn where wrt 1 "text" , () ? <).into_iter().map(TokenStream::from));
        if let TokenTree::Group(group) = token {
            let regroup = |inner| Group::new(group.delimiter(), inner).into_token_stream();
            replacements.extend(mutations(group.stream()).into_iter().map(regroup));
        }
        mutated.extend(replacements.iter().map(|middle| quote!(#(#before)* #middle #(#after)*)));
        mutated.push(quote!(#(#before)* #token));
    }
    mutated
}

#[test]
fn mutated_arguments_are_expanded_or_refused() {
    let mut trial = Trial::default();
    let function = quote!(
        fn f<T: Copy>(x: f64, y: &mut [T], n: usize) -> f64 {
            g(x) * x
        }
    );
    let method = quote!(
        fn m(&self, x: f64) -> f64 {
            self.a * x
        }
    );
    for arguments in mutations(quote!(wrt(x, y), linked(a::g), dyn, where T: Scalar + 'static)) {
        let inner = quote!(impl S { #[differentiable(#arguments)] #method });
        trial.expand::<syn::File>(&inner, || expand_differentiable(quote!(), inner.clone()));
        for item in [function.clone(), quote!(impl S { #method }), quote!(trait A { #method })] {
            trial.expand::<syn::File>(&arguments, || expand_differentiable(arguments.clone(), item));
        }
    }
    let rule = quote!(
        fn r(x: f64, y: &mut [f64]) -> (f64, impl Fn(f64, Vec<f64>) -> f64) {
            body()
        }
    );
    for original in [quote!(a::f::<f64>), quote!(<S as Add<S>>::add), quote!(S::m)] {
        for arguments in mutations(quote!(of = #original, wrt(x, y), jvp)) {
            trial.expand::<syn::File>(&arguments, || custom::expand(arguments.clone(), rule.clone()));
        }
    }
    for arguments in
        mutations(quote!(derive(Copy, a::B), name = Step)).into_iter().chain(mutations(quote!(Self)))
    {
        let item = quote!(
            #[tangent(#arguments)]
            struct S<T> {
                a: T,
                #[no_derivative]
                b: u8,
            }
        );
        trial.expand::<syn::File>(&item, || derive::expand(item.clone()));
    }
    for subject in [quote!(a::f::<f64>), quote!(S::m), quote!(|x: f64, y| -> f64 { x * g(y) })] {
        for input in mutations(quote!(#subject, 1.0 => 2.0, &p)) {
            for kind in [Operator::Gradient, Operator::Jvp, Operator::Hvp] {
                trial.expand::<syn::Expr>(&input, || operator(kind, input.clone()));
            }
        }
    }
    trial.expect_success(2000);
}
