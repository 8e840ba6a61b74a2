//! The two functions that turn a rule into a derivative on duals.

use super::rule::{Header, Rule, Second};
use crate::items::witness::parameter_name;
use crate::syntax::function::Parameter;
use crate::syntax::names::{Private, hygienic, private};
use crate::syntax::spelling::{is_plainly_discrete, named, referent};
use crate::syntax::tokens::always_inline;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::GenericParam;
use syn::spanned::Spanned;

pub fn numbered(role: &str, count: usize) -> Vec<Ident> {
    (0..count).map(|i| hygienic(&format!("{role}_{i}"))).collect()
}

/// The same variable, which errors report at `span`.
fn located(name: &Ident, span: Span) -> Ident {
    Ident::new(&name.to_string(), name.span().located_at(span))
}

/// Names the original. A call that never runs infers its types, which must be exactly the rule's.
pub fn original(rule: &Rule, header: &Header) -> TokenStream {
    let (rt, path, Header { parameters, result, .. }) = (private(), &rule.original, header);
    let (function, output, tags) =
        (hygienic("original"), hygienic("output"), numbered("tag", parameters.len()));
    let fits = |spelled: &syn::Type, ty: &syn::Type, tag: &Ident| quote_spanned!(spelled.span()=> #tag.fits::<#ty>(););
    let spelled = rule.function.parameters.iter().map(|parameter| &parameter.ty);
    let parameters_fit =
        spelled.zip(parameters).zip(&tags).map(|((spelled, ty), tag)| fits(spelled, ty, tag));
    let result_fits = fits(&rule.result, result, &output);
    let called = located(&function, path.span());
    let call = quote_spanned!(path.span()=> #called(#(#tags.conjure()),*));
    let always = always_inline();
    quote! {
        #always
        fn original() -> (#rt::Callee, impl #rt::probes::Plain<(#(#parameters,)*), #result>) {
            use #rt::probes::{ProbeForeign as _, ProbeSafe as _};
            let #function = #path;
            if false {
                #(let #tags = #rt::Tag;)*
                let #output = #rt::tag_of(&unsafe { #call });
                #(#parameters_fit)*
                #result_fits
            }
            (
                #rt::Callee::of(&#function).at(#function as *const ()),
                (&&#rt::probes::Original::<_, (#(#parameters,)*), #result>(#function, #rt::Tag)).plain(),
            )
        }
    }
}

/// Runs the rule. `this` is the trait that it is a function of.
pub fn apply(rule: &Rule, header: &Header, this: &TokenStream) -> TokenStream {
    let (rt, Header { parameters: types, result, .. }) = (private(), header);
    let parameters = &rule.function.parameters;
    let (duals, values) = (numbered("argument", types.len()), numbered("value", types.len()));
    let [all, inputs, value, closure, output] =
        ["duals", "inputs", "value", "closure", "output"].map(hygienic);

    let checks =
        parameters.iter().zip(&duals).filter_map(|(parameter, dual)| expect_constant(rule, parameter, dual));
    let ports =
        parameters.iter().zip(&duals).filter(|(parameter, _)| parameter.is_wrt).map(|(parameter, dual)| {
            let (span, rt) = (parameter.ty.span(), Private(parameter.ty.span()));
            let dual = located(dual, span);
            if is_mutable(parameter) {
                quote_spanned!(span=> #rt::Read::behind(&#dual))
            } else {
                quote_spanned!(span=> #rt::Read::of(&#dual))
            }
        });
    let passed = parameters.iter().zip(&duals).map(|(parameter, dual)| match is_mutable(parameter) {
        true => quote!(&mut *#dual.value),
        false => quote!(#dual.value),
    });
    let (call, plain) = (call(rule, passed), call(rule, values.iter().map(|value| quote!(#value))));

    let (mut outputs, mut left_out) = (Vec::new(), Vec::new());
    if rule.has_result() {
        outputs.push(quote!(#rt::Returned(&mut #output)));
    }
    for ((parameter, dual), &is_written) in parameters.iter().zip(&duals).zip(&rule.is_written) {
        if is_written {
            outputs.push(quote!(#rt::Written::new(#dual)));
        } else if is_mutable(parameter) {
            left_out.push(after_unreported_write(rule, parameter, dual));
        }
    }

    let role = format!("tangent from the closure of `{}`", rule.function.name());
    let span = proc_macro2::Span::mixed_site().located_at(rule.closure_span);
    let at_closure = Private(span);
    let linearise = Ident::new(if rule.is_jvp { "with_differential" } else { "with_pullback" }, span);
    let [inputs, closure] = [inputs, closure].map(|name| located(&name, span));
    let (second_closure, second) = second(rule);
    let derived = matches!(rule.second, Second::Derived).then(|| {
        let derived = super::derived::second(rule, header, &duals);
        quote!(let #second = #derived;)
    });
    let (name, closures) = (rule.function.name().to_string(), [&closure].into_iter().chain(&second_closure));
    let linearise =
        quote_spanned!(span=> #at_closure::#linearise(#inputs, (#(#outputs,)*), #role, #closure, #second););
    quote! {
        #[inline]
        fn apply(#all: <(#(#types,)*) as #rt::Arguments>::Duals) -> #rt::Dual<#result> {
            use #rt::probes::{Plain as _, ProbeDifferentiable as _, ProbeLocal as _, ProbeOpaque as _, ProbeSend as _};
            if <(#(#types,)*) as #rt::Arguments>::are_constant(&#all) {
                let #all = <(#(#types,)*) as #rt::Arguments>::split(#all).0;
                return #rt::Dual::constant(<Self as #this>::original().1.call(#all, |(#(#values,)*)| #plain.0));
            }
            let (#(#duals,)*) = #all;
            #(#checks)*
            #derived
            let #inputs = (#(#ports,)*);
            let (#value, #closure, #second_closure) = #call;
            #((&&#rt::tag_of(&#closures)).__expect_sendable(#name);)*
            #(#left_out)*
            let mut #output = #rt::Dual::constant(#value);
            #linearise
            #output
        }
    }
}

/// The variable that takes the rule's second closure, if it has one, and its second derivative.
fn second(rule: &Rule) -> (Option<Ident>, TokenStream) {
    let rt = private();
    match rule.second {
        Second::Zero => (None, quote!(#rt::ZeroSecond)),
        Second::Derived => (None, hygienic("second").into_token_stream()),
        Second::Given(span) => {
            let (closure, span) = (located(&hygienic("second"), span), Span::mixed_site().located_at(span));
            let rt = Private(span);
            (Some(closure.clone()), quote_spanned!(span=> #rt::GivenSecond(#closure)))
        }
        Second::Unknown => {
            let (name, original) = (rule.function.name(), rule.original.to_token_stream().to_string());
            let refusal = format!(
                "`{name}`, the rule for `{}`, has no second derivative. Add `differentiable` to its \
                 `#[derivative(..)]` to differentiate its body, or `linear` if that gives zero; or have it return one \
                 more closure, `|cotangent, direction| ..`, the derivative of its pullback along the direction",
                original.replace(" :: ", "::")
            );
            (None, quote!(#rt::NoSecond(#refusal)))
        }
    }
}

fn is_mutable(parameter: &Parameter) -> bool {
    matches!(referent(&parameter.ty), Some((_, true)))
}

pub fn call(rule: &Rule, arguments: impl Iterator<Item = TokenStream>) -> TokenStream {
    let (name, signature) = (rule.function.name(), &rule.function.signature);
    let generics = signature.generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Lifetime(_) => None,
        GenericParam::Type(parameter) => Some(&parameter.ident),
        GenericParam::Const(parameter) => Some(&parameter.ident),
    });
    let call = quote!(#name::<#(#generics),*>(#(#arguments),*));
    // An unsafe rule has the contract of its original, which the caller has met.
    if matches!(signature.safety, syn::Safety::Unsafe(_)) { quote!((unsafe { #call })) } else { call }
}

fn expect_constant(rule: &Rule, parameter: &Parameter, dual: &Ident) -> Option<TokenStream> {
    if parameter.is_wrt || is_plainly_discrete(&parameter.ty) {
        return None;
    }
    let rt = private();
    let is_constant = if rule.function.bounds.is_callable(&parameter.ty) {
        quote!(!#rt::captures_vary(&#dual.shadow))
    } else if referent(&parameter.ty).is_some() {
        quote!((&&#rt::probes::Unwanted::behind(&#dual)).is_constant())
    } else {
        quote!((&&#rt::probes::Unwanted(&#dual.value, #dual.slot().place())).is_constant())
    };
    let (parameter, rule) = (parameter_name(parameter), rule.function.name().to_string());
    Some(quote!(#rt::expect_constant(#is_constant, #parameter, #rule);))
}

/// Deals with a `&mut` whose final tangent the closure leaves out.
fn after_unreported_write(rule: &Rule, parameter: &Parameter, dual: &Ident) -> TokenStream {
    let rt = private();
    if is_plainly_discrete(&parameter.ty) {
        // A collection may have changed its length, which a constant shadow does not record.
        let target = referent(&parameter.ty).and_then(|(target, _)| named(target));
        let is_collection = target.is_some_and(|(_, arguments)| !arguments.is_empty());
        return if is_collection { quote!(#dual.place().store(#rt::Shadow::zero());) } else { quote!() };
    }
    let (parameter, rule) = (parameter_name(parameter), rule.function.name().to_string());
    quote! {
        if (&&#rt::probes::Unwanted::behind(&#dual)).holds_floats() {
            #rt::probes::unreported_write(#parameter, #rule);
        }
    }
}
