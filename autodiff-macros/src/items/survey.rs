//! The survey of a function's calls that may be resolved at link time. The runtime's module of this name says
//! how it works.

use super::overriding::MOST_PARAMETERS;
use super::std_traits::replace_self;
use super::validity::{self, Validity};
use crate::analysis::Facts;
use crate::analysis::types::Type;
use crate::ir::{Body, Callee, ExprKind};
use crate::resolve::companion;
use crate::resolve::dispatch::is_linked;
use crate::syntax::function::Function;
use crate::syntax::known::takes_hook;
use crate::syntax::lifetimes::with_lifetime;
use crate::syntax::names::{self, private};
use crate::syntax::spelling::{formats_self, last_name, mentions, names_member_of_self};
use crate::syntax::tokens::{at, never_run, runtime_at};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprPath};

struct Site {
    /// Tells this call from every other in the function.
    place: String,
    varies: Vec<bool>,
    is_linked: bool,
    is_certain: bool,
}

fn place(callee: &ExprPath) -> String {
    format!("{:?} {}", last_name(&callee.path).span(), callee.to_token_stream())
}

fn sites(function: &Function, body: &Body, facts: &Facts) -> Vec<Site> {
    let mut sites = Vec::new();
    body.value.walk(&mut |expr| {
        let ExprKind::Call(call) = &expr.kind else { return };
        let (Callee::Function(path) | Callee::Associated(path)) = &call.callee else { return };
        let varies: Vec<_> = call.arguments.iter().map(|argument| facts.activity.varies[argument]).collect();
        let is_linked = is_linked(&function.options.linked, path);
        let is_free = matches!(call.callee, Callee::Function(_));
        if (is_free || is_linked)
            && facts.activity.varies[expr]
            && varies.contains(&true)
            && varies.len() <= MOST_PARAMETERS
            // A probe would hide the signature that a closure gets from its callee, which is not a C function.
            && call.arguments.iter().all(|argument| facts.types[argument] != Type::Callable)
            && !takes_hook(&last_name(&path.path).to_string(), varies.len())
        {
            let is_certain =
                !function.options.is_lenient && call.arguments.iter().any(|it| facts.certain[it]);
            sites.push(Site { place: place(path), varies, is_linked, is_certain });
        }
    });
    sites
}

/// Wraps the callee of each site, and gathers a probe and a report for it.
struct Probes {
    sites: Vec<Site>,
    probes: Vec<Ident>,
    reports: TokenStream,
    /// The body has an item that a program cannot have twice.
    declares_items: bool,
}

impl VisitMut for Probes {
    fn visit_item_mut(&mut self, item: &mut syn::Item) {
        self.declares_items |=
            mentions(&*item, |word| word == "impl" || word == "no_mangle" || word == "derivative");
    }

    /// A probe outlives a closure's variables, so closures too must be unreachable to the borrow checker.
    fn visit_expr_closure_mut(&mut self, closure: &mut syn::ExprClosure) {
        visit_mut::visit_expr_closure_mut(self, closure);
        let body = &closure.body;
        *closure.body = Expr::Verbatim(quote!({ loop {}; #body }));
    }

    fn visit_macro_mut(&mut self, invocation: &mut syn::Macro) {
        let elements = &invocation.tokens;
        if last_name(&invocation.path) == "vec"
            && let Ok(mut array) = syn::parse2::<Expr>(quote!([#elements]))
        {
            self.visit_expr_mut(&mut array);
            if let Some(TokenTree::Group(brackets)) = array.into_token_stream().into_iter().next() {
                invocation.tokens = brackets.stream();
            }
        }
    }

    fn visit_expr_call_mut(&mut self, call: &mut syn::ExprCall) {
        visit_mut::visit_expr_call_mut(self, call);
        let Expr::Path(path) = &*call.func else { return };
        let here = place(path);
        let Some(site) = self.sites.iter().find(|site| site.place == here) else { return };
        let Site { varies, is_linked, is_certain, .. } = site;
        let (name, span) = (last_name(&path.path).span(), at(last_name(&path.path).span()));
        let (rt, probe) = (runtime_at(span), names::hygienic(&format!("probe_{}", self.probes.len())));
        let [callee, output, caller, unresolved] =
            ["callee", "output", "caller", "unresolved"].map(names::hygienic);
        let tags: Vec<_> = (0..varies.len()).map(|i| names::hygienic(&format!("parameter_{i}"))).collect();
        let varying = tags.iter().zip(varies).filter(|(_, varies)| **varies).map(|(tag, _)| tag);
        let typed = never_run(quote!(#output.note(&#callee(#(#tags.conjure()),*));));
        *call.func = Expr::Verbatim(quote_spanned! {span=> ({
            let (#callee, #output) = (#path, #rt::Tag);
            #(let #tags = #rt::Tag;)*
            #typed
            #probe.note(#callee, |#callee| #callee as *const (), #rt::tags((#(#varying,)*)), #output)
        })});

        let spelled = quote!(#rt::Spelled { is_linked: #is_linked, is_certain: #is_certain });
        // The call has the callee's own span, which makes that the reported location.
        self.reports.extend(quote_spanned!(name=> #probe.report(#caller, #spelled, #unresolved);));
        self.probes.push(probe);
    }
}

/// The submission of the survey of a function that is not generic. `caller` is its path.
pub fn submission(
    function: &Function,
    caller: &TokenStream,
    block: &Block,
    body: &Body,
    facts: &Facts,
    validity: Option<&Validity>,
) -> Option<TokenStream> {
    let sites = sites(function, body, facts);
    if sites.is_empty() || function.home.as_ref().is_some_and(|home| home.generics.lifetimes().count() > 0) {
        return None;
    }
    let (mut block, mut probes) =
        (block.clone(), Probes { sites, probes: Vec::new(), reports: quote!(), declares_items: false });
    probes.visit_block_mut(&mut block);
    let Probes { probes, reports, declares_items, .. } = probes;
    let (rt, output) = (private(), function.output());
    let (patterns, types) =
        (function.parameters.iter().map(|it| &it.pattern), function.parameters.iter().map(|it| &it.ty));
    let safety = &function.signature.safety;
    let (judged, value) = match validity {
        Some(validity) => {
            let verdict = validity::verdict();
            (validity.judge(|_| quote!(#rt::Tag.conjure())), quote!(#verdict.pass))
        }
        None => (quote!(), quote!(::core::convert::identity)),
    };
    let copy =
        quote!(|| -> #output { #judged #(let #patterns = #value::<#types>(loop {});)* #safety { #block } });
    let associated = function.home.as_ref().and_then(|home| home.output.as_ref());
    let associated = associated.map_or(quote!(Self::Output), ToTokens::to_token_stream);
    let copy = replace_self(copy, Some(&names::hygienic("this")), &associated);
    if probes.is_empty() || declares_items || !can_be_copied(function, &copy) {
        return None;
    }

    let [unresolved, this] = ["unresolved", "caller"].map(names::hygienic);
    let lifetimes: Vec<_> = function.signature.generics.lifetimes().map(|it| &it.lifetime).collect();
    let owner = function.home.as_ref().map(|home| with_lifetime(&home.ty, "'static"));
    let owner = owner.map_or(quote!(()), ToTokens::into_token_stream);
    let of_trait = function.home.as_ref().and_then(|home| home.of_trait.as_ref());
    let in_scope = of_trait.map(companion::import).map(|path| quote!(use #path as _;));
    Some(quote! {
        #in_scope
        trait __Survey {
            fn survey<#(#lifetimes),*>(_: &mut #rt::std::vec::Vec<#rt::Unresolved>);
        }
        impl __Survey for #owner {
            fn survey<#(#lifetimes),*>(#unresolved: &mut #rt::std::vec::Vec<#rt::Unresolved>) {
                #(let #probes = &#rt::Probe::default();)*
                let _ = #copy;
                let #this = #rt::Callee::of(&#caller);
                #reports
            }
        }
        #rt::submit!(#rt::Submission::Survey(<#owner as __Survey>::survey));
    })
}

/// Whether the copy means the same outside the function's impl, and with `self` renamed.
fn can_be_copied(function: &Function, copy: &TokenStream) -> bool {
    let is_of_trait = function.home.as_ref().is_some_and(|home| home.of_trait.is_some());
    !(formats_self(copy) || (is_of_trait && names_member_of_self(copy)))
}
