//! Keeps a derivative quiet about a body that has an ordinary error. The runtime's module of this name says how.
//!
//! The body is copied into a function with an opaque result. The copy's errors are those of the original, word for
//! word, so rustc prints them once.

use super::signature::{Signature, turbofish};
use super::std_traits::{is_known, replace_self};
use crate::resolve::companion;
use crate::syntax::function::{Function, Parameter};
use crate::syntax::names::{self, private};
use crate::syntax::spelling::{formats_self, mentions, names_member_of_self};
use crate::syntax::tokens::never_run;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Block, parse_quote};

pub struct Validity<'f> {
    function: &'f Function,
    /// The items that hold the copy.
    copy: TokenStream,
}

fn is_self(word: &Ident) -> bool {
    word == "Self"
}

/// Whether the copy takes this parameter. It declares the others as variables, which a closure then need not capture.
fn is_passed(parameter: &Parameter) -> bool {
    parameter.is_receiver || mentions(&parameter.ty, |word| word == "impl")
}

impl<'f> Validity<'f> {
    /// `None` if a copy might have an error that the original does not.
    pub fn of(function: &'f Function, block: &Block) -> Option<Self> {
        let (rt, output, safety) = (private(), function.output(), &function.signature.safety);
        let inputs = function.signature.inputs.iter().zip(&function.parameters);
        let passed: Vec<_> =
            inputs.filter(|(_, parameter)| is_passed(parameter)).map(|(input, _)| input).collect();
        let declared = function.parameters.iter().filter(|parameter| !is_passed(parameter));
        let (patterns, types): (Vec<_>, Vec<_>) = declared.map(|it| (&it.pattern, &it.ty)).unzip();
        let mut generics = function.signature.generics.clone();
        generics.params.insert(0, parse_quote!('__copy));
        let bounds = &generics.where_clause;
        let is_unique = |word: &Ident| {
            ["impl", "static", "no_mangle", "derivative", "differentiable"].iter().any(|it| word == it)
        };
        // A signature implies bounds on the lifetimes that it names, and a variable's type does not.
        let names_lifetime = quote!(#(#types)* #output).to_string().replace("'_", "").contains('\'');
        if names_lifetime
            || mentions(quote!(#output #block), is_unique)
            || mentions(quote!(#generics #bounds #(#passed)*), is_self)
        {
            return None;
        }

        // Only in `async` code does an error about `self` read as it does in a method.
        let body = quote!({ #(let #patterns: #types = #rt::Tag.conjure();)* return #block; });
        let opaque = quote!(impl ::core::marker::Sized);
        let (keyword, result, body) = match function.borrows_self() {
            Some(_) => (quote!(async), quote!(#output), body),
            None => (quote!(), quote!(#opaque + '__copy), quote!({ #rt::unsendable(|| -> #output #body) })),
        };
        let last = quote!(_: &'__copy (), _: *const ());
        let definition = quote!(#keyword #safety fn __copy #generics(#(#passed,)* #last) -> #result);
        let Some(home) = &function.home else {
            let is_free = !function.is_associated && !mentions(&body, is_self);
            return is_free.then(|| Self { function, copy: quote!(#[inline] #definition #bounds #body) });
        };

        let (owner, (parameters, arguments, conditions)) = (&home.ty, home.generics.split_for_impl());
        let unnamed = function.parameters.iter().filter(|it| is_passed(it)).map(|parameter| {
            let (name, ty) = (if parameter.is_receiver { quote!(self) } else { quote!(_) }, &parameter.ty);
            quote!(#name: #ty)
        });
        let declaration = quote!(#safety fn __copy #generics(#(#unnamed,)* #last) -> #opaque #bounds);
        let is_by_value = function.receiver().is_some() && function.borrows_self().is_none();
        let sized = is_by_value.then(|| quote!(: ::core::marker::Sized));
        let in_scope = home.of_trait.as_ref().map(companion::import).map(|path| quote!(use #path as _;));
        let definition = quote!(#definition #bounds { #in_scope #body });
        let definition = home
            .output
            .iter()
            .fold(definition, |tokens, output| replace_self(tokens, None, &quote!(#output)));
        // The derivative of `sum` or `from_iter` lacks the original's type parameter.
        let is_rewritten = home.of_trait.as_ref().is_some_and(is_known) && generics.type_params().count() > 0;
        let is_out_of_reach = is_rewritten
            || mentions(quote!(#owner #parameters #conditions), is_self)
            || (home.of_trait.is_some() && names_member_of_self(&definition))
            || function.receiver().is_some_and(|it| {
                is_by_value && !matches!(&it.ty, syn::Type::Path(it) if it.path.is_ident("Self"))
            });
        let copy = quote! {
            trait __Original #parameters #sized #conditions { #declaration; }
            impl #parameters __Original #arguments for #owner #conditions { #[inline] #definition }
        };
        (!is_out_of_reach).then_some(Self { function, copy })
    }

    /// A statement that declares the [`verdict`]. `argument` gives a value of the type of each parameter.
    pub fn judge(&self, argument: impl Fn(usize) -> TokenStream) -> TokenStream {
        let (rt, function, verdict) = (private(), self.function, verdict());
        let parameters = function.parameters.iter().enumerate();
        let arguments = parameters.filter(|it| is_passed(it.1)).map(|(position, _)| argument(position));
        let owner = function.home.iter().map(|home| {
            let (_, arguments, _) = home.generics.split_for_impl();
            quote!(<Self as __Original #arguments>::)
        });
        let (safety, turbofish) = (&function.signature.safety, turbofish(&function.signature.generics));
        let call = never_run(
            quote!(#verdict.note(&#safety { #(#owner)* __copy #turbofish(#(#arguments,)* &(), &()) });),
        );
        quote! {
            let #verdict = { use #rt::{IsInvalid as _, IsValid as _}; let #verdict = #rt::Tag; #call (&&#verdict).validity() };
        }
    }

    /// The statements of a derivative, with each parameter given an erroneous type if the original has an error.
    pub fn guard(&self, signature: &Signature, statements: TokenStream) -> TokenStream {
        let (names, verdict, this) = (&signature.names, verdict(), self.function.self_as("receiver"));
        let receiver = self.function.receiver();
        let judged = self.judge(|position| match (receiver.filter(|_| position == 0), &names[position]) {
            (Some(receiver), _) => receiver.name().to_token_stream(),
            (None, name) => quote!(#name.value),
        });
        let passed = |value: &Ident| quote!(if false { loop {} #verdict.pass(#value) } else { #value });
        // A format string can name `self`, but nothing else by that name.
        let renamed = receiver.filter(|_| !formats_self(&statements));
        let statements = match renamed.map(|receiver| &receiver.pattern) {
            Some(syn::Pat::Ident(syn::PatIdent { mutability, ident, .. })) => {
                let (value, statements) =
                    (passed(ident), replace_self(statements, Some(&this), &quote!(Self::Output)));
                quote!(let #mutability #this = #value; #statements)
            }
            _ => statements,
        };
        let (copy, values) = (&self.copy, names.iter().map(passed));
        quote!(#copy #judged #(let #names = #values;)* #statements)
    }
}

/// The variable whose method `pass` returns its argument, unless the original has an error.
pub fn verdict() -> Ident {
    names::hygienic("validity")
}
