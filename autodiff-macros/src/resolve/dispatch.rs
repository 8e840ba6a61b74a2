//! Calls by path, in a body or in an operator. The runtime's `call` module describes the search.

use super::companion;
use crate::syntax::spelling::{is_float, last_name};
use crate::syntax::tokens::{at, never_run, runtime_at, standing_for};
use crate::syntax::{known, names, surroundings};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

/// `Type::f`, with the name of `f`'s derivative.
pub fn path_derivative(path: &syn::ExprPath) -> syn::ExprPath {
    let mut derivative = path.clone();
    if let Some(last) = derivative.path.segments.last_mut() {
        last.ident = names::path_derivative(&last.ident);
    }
    // A float's own function hides any trait's, but its rule is in a trait and would tie with a marked one.
    let owner = match (&path.qself, &Vec::from_iter(&path.path.segments)[..]) {
        (None, [owner, _]) => Some(syn::parse_quote!(#owner)),
        (Some(qualified), [_]) => Some((*qualified.ty).clone()),
        _ => None,
    };
    let function = last_name(&path.path);
    if let Some(owner) = owner.filter(is_float)
        && known::real_method_arity(&function.to_string()).is_some()
    {
        let (rt, function) = (runtime_at(function.span()), last_name(&derivative.path));
        return syn::parse_quote!(<#owner as #rt::methods::FloatRules>::#function);
    }
    derivative
}

/// The variables that hold the types of a [`FreeCall`]'s callee and parameters. Its arguments may name them.
pub struct Tags {
    pub callee: Ident,
    pub parameters: Vec<Ident>,
}

/// What the derivative of a function value takes: a tuple of duals, and the tags of its arguments, its result and
/// its path.
pub const VALUE_PARAMETERS: [&str; 4] = ["duals", "given", "output", "item"];

/// Whether `linked(..)` names this callee. Either may spell more of the path than the other.
pub fn is_linked(linked: &[syn::Path], callee: &syn::ExprPath) -> bool {
    let names_it = |path: &syn::Path| {
        std::iter::zip(path.segments.iter().rev(), callee.path.segments.iter().rev())
            .all(|(a, b)| a.ident == b.ident)
    };
    linked.iter().any(names_it)
}

pub struct FreeCall<'a> {
    pub path: &'a syn::ExprPath,
    /// Each argument's `Dual`, and whether a derivative may pass through it.
    pub arguments: Vec<(TokenStream, bool)>,
    /// It is named in `linked(..)`.
    pub is_linked: bool,
    /// The runtime's type for how sure it is that some argument varies.
    pub certainty: TokenStream,
    /// Some argument is a closure, whose signature comes from the callee's bounds.
    pub has_closure: bool,
    /// The runtime's type for what is made of the result.
    pub usage: TokenStream,
    /// The code for a path without a companion, if that is not taken for a function's.
    pub otherwise: Option<TokenStream>,
    /// The name under which the companion is imported here.
    pub alias: Ident,
}

impl FreeCall<'_> {
    pub fn emit(&self, Tags { callee: callee_tag, parameters: tags }: &Tags) -> TokenStream {
        let (path, span) = (self.path, at(self.name().span()));
        let rt = runtime_at(span);
        let [callee, output, duals] =
            ["callee", "output", "duals"].map(|name| Ident::new(&format!("__{name}"), span));
        let values: Vec<_> = (0..tags.len()).map(|i| names::hygienic(&format!("value_{i}"))).collect();
        let varying = tags.iter().zip(&self.arguments).filter(|(_, (_, varies))| *varies).map(|(tag, _)| tag);
        let arguments = self.arguments.iter().map(|(dual, _)| dual);

        // The original call gives the arguments their expected types, and a generic callee its parameters.
        let exactly =
            self.has_closure.then(|| quote!(#rt::parameters_of(&#callee, #rt::tags((#(#tags,)*)));));
        let witness =
            never_run(quote_spanned!(span=> #exactly #output.note(&#callee(#(#tags.conjure()),*));));
        let search = self.search(
            quote!(#rt::tags((#rt::tags((#(#tags,)*)), #rt::tags((#(#varying,)*))))),
            quote!(#duals),
            Some(tags.len()),
            quote_spanned!(span=> |(#(#values,)*)| #callee(#(#values),*)),
        );
        let found = quote_spanned!(span=> {
            let (#callee, #output) = (#callee_tag.given(#path), #rt::Tag);
            #witness
            (#callee, #output)
        });
        // The temporaries of a scrutinee last as long as those of the arguments would have.
        quote_spanned!(span=> (match (#found, (#(#tags.expect(#arguments),)*)) {
            ((#callee, #output), #duals) => #search
        }))
    }

    /// The body of the derivative of a function value, which has the [`VALUE_PARAMETERS`].
    pub fn emit_for_tuple(&self) -> TokenStream {
        let (path, rt, callee) = (self.path, runtime_at(self.name().span()), names::hygienic("callee"));
        let [duals, given, output, item] = VALUE_PARAMETERS.map(names::hygienic);
        let search = self.search(
            quote!(#rt::tags((#given, #given))),
            quote!(#rt::adapt(#duals)),
            None,
            quote!(|values| #rt::Callable::call_with(&mut { #callee }, values)),
        );
        let witness =
            never_run(quote!(#output.note(&#rt::Callable::call_with(&mut { #callee }, #given.conjure()));));
        quote!({
            let #callee = #item.callee(#path);
            #witness
            #rt::complete(#search)
        })
    }

    fn name(&self) -> &Ident {
        last_name(&self.path.path)
    }

    /// Offers the callee's companion, or failing that the runtime's macro, the two forms of the call.
    fn search(
        &self,
        types: TokenStream,
        duals: TokenStream,
        arity: Option<usize>,
        plain: TokenStream,
    ) -> TokenStream {
        let (span, mut alias) = (at(self.name().span()), self.alias.clone());
        alias.set_span(span);
        let (rt, key) = (runtime_at(span), names::key(&surroundings::original_name(self.name())));
        let [callee, output] = ["callee", "output"].map(names::hygienic);
        let (usage, certainty) = (&self.usage, &self.certainty);
        let identity = quote_spanned!(span=> #rt::Callee::of(&#callee).at(#callee as *const ()));
        // With the callee's own span, a panic reports this call and not the attribute.
        let call = quote_spanned!(self.name().span()=> .call(#identity, #duals, #plain));
        if self.is_linked {
            return quote_spanned!(span=> #rt::ByLink #call);
        }
        let site = quote_spanned!(span=> (&&&&&&#rt::site::<#key, _, _, _, _, _, _>(&#callee, #types, #output, #usage.of(#output), #certainty)));
        let plan = standing_for(quote_spanned!(span=> #site.plan()), self.name().span());
        let unmarked = self.otherwise.clone().unwrap_or_else(|| quote!(#plan #call));
        if known::is_reserved(&self.name().to_string()) {
            return unmarked;
        }
        let (import, turbofish) =
            (companion::import(&self.path.path), self.path.path.segments.last().map(|it| &it.arguments));
        let marked = quote_spanned!(span=> #arity #output [#rt::handle] [#rt::returning] .derivative #turbofish(#rt::Callee::of(&#callee), #duals));
        // A type may share its name with a glob's, which an import finds ambiguous unless a nearer one hides both.
        let nearer =
            import.get_ident().filter(|_| self.otherwise.is_some()).map(|name| quote!(struct #name;));
        // The inner import brings a macro only if the function has one, and otherwise leaves the outer in view.
        // In parentheses the call cannot declare items, which would leave that import undecided.
        quote_spanned!(span=> {
            use #rt::no_companion as #alias;
            {
                #nearer
                use #import as #alias;
                (#alias!({ #marked } { #unmarked }))
            }
        })
    }
}
