//! The macros that list an array's entries, such as ndarray's `array!` and nalgebra's `matrix!`.
//!
//! `vector![a, b]` runs on constant copies of `[a, b]`, and its result's `__listing` is then given the originals.

use super::Lowerer;
use crate::ir::Expr;
use crate::syntax::configuration::Configured;
use crate::syntax::names::runtime;
use crate::syntax::spelling::last_name;
use proc_macro2::{Group, Ident, Punct, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Token, parse_quote_spanned};

const ROLE: &str = "listed";

impl Lowerer<'_> {
    pub(super) fn listing_macro(&mut self, call: &syn::Macro) -> Option<Expr> {
        self.lists_variables(call).then_some(())?;
        let (mut entries, mut on_copies) = (Vec::new(), call.clone());
        on_copies.tokens = self.name_entries(call.tokens.clone(), &mut entries).ok()?;
        let (copies, entries): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        let (all, runtime) = (self.fresh_name("entries"), runtime());
        Some(self.expr(&parse_quote_spanned!(last_name(&call.path).span()=> match [#(#entries),*] {
            #all => ({
                let [#(#copies),*] = #runtime::without_derivative(#all.clone());
                #on_copies
            })
            .__listing(#all),
        })))
    }

    /// `smallvec![a, b]` or `smallvec![a; n]`, whose entries need not be `Clone`. A constant closure runs the macro.
    pub(super) fn moving_macro(&mut self, call: &syn::Macro) -> Option<Expr> {
        self.lists_variables(call).then_some(())?;
        let (path, tokens, span) = (&call.path, &call.tokens, last_name(&call.path).span());
        let (make, given) = match syn::parse2::<syn::Expr>(quote!([#tokens])).ok()?.configured() {
            syn::Expr::Array(entries) => {
                let names: Vec<_> = entries.elems.iter().map(|_| self.fresh_name(ROLE)).collect();
                let (names, count) = (quote!(#(#names),*), names.len());
                (
                    quote!(|[#names]: [_; #count]| #path![#names]),
                    quote_spanned!(span=> __listing_of(#entries)),
                )
            }
            syn::Expr::Repeat(syn::ExprRepeat { expr, len, .. }) => {
                let (entry, count) = (self.fresh_name(ROLE), self.fresh_name(ROLE));
                let make = quote!(|(#entry, #count)| #path![#entry; #count]);
                (make, quote_spanned!(span=> __listing_repeated(#expr, #len)))
            }
            _ => return None,
        };
        let runtime = runtime();
        Some(self.expr(&parse_quote_spanned!(span=> #runtime::without_derivative(#make).#given)))
    }

    /// Whether the call names any variable but those that stand for its entries.
    fn lists_variables(&mut self, call: &syn::Macro) -> bool {
        let is_copy = |name: String| name.starts_with(&format!("__{ROLE}_"));
        self.mentioned(call.tokens.clone())
            .iter()
            .any(|local| !is_copy(self.locals[local.0].name.to_string()))
    }

    /// ndarray's `stack![Axis(0), a, b]` as a call of its function, which has the macro's path.
    pub(super) fn joining_macro(&mut self, call: &syn::Macro) -> Option<Expr> {
        let arguments = call.parse_body_with(Punctuated::<syn::Expr, Token![,]>::parse_terminated).ok()?;
        let (path, mut arrays) = (&call.path, arguments.iter());
        let Some(axis @ syn::Expr::Call(syn::ExprCall { func, .. })) = arrays.next() else { return None };
        matches!(&**func, syn::Expr::Path(name) if last_name(&name.path) == "Axis").then(|| {
            self.expr(&parse_quote_spanned!(last_name(path).span()=> #path(#axis, &[#((#arrays).view()),*]).unwrap()))
        })
    }

    /// ndarray's `azip!((a in x, b in y) body)` as the `Zip` that it stands for.
    ///
    /// The macro itself starts it, so a namesake does not compile.
    pub(super) fn zip_macro(&mut self, call: &syn::Macro) -> Option<Expr> {
        let parse = |input: ParseStream| {
            let (header, mut patterns, mut parts) =
                (input.parse::<Group>()?.stream(), Vec::new(), Vec::new());
            let parse_header = |header: ParseStream| {
                let is_indexed = header.fork().parse::<Ident>().is_ok_and(|word| word == "index")
                    && !header.peek2(Token![in]);
                if is_indexed {
                    header.parse::<Ident>()?;
                    patterns.push(syn::Pat::parse_single(header)?);
                    header.parse::<Token![,]>()?;
                }
                while !header.is_empty() {
                    patterns.push(syn::Pat::parse_single(header)?);
                    header.parse::<Token![in]>()?;
                    parts.push(header.parse::<syn::Expr>()?);
                    header.parse::<Option<Token![,]>>()?;
                }
                Ok(is_indexed)
            };
            Ok((parse_header.parse2(header)?, patterns, parts, input.parse::<syn::Expr>()?))
        };
        let (is_indexed, patterns, parts, body) = call.parse_body_with(parse).ok()?;
        let ((first, others), path, runtime) = (parts.split_first()?, &call.path, runtime());
        let [part, index, item] = ["part", "index", "item"].map(|role| self.fresh_name(role));
        // `__listing` returns its receiver, and drops the closure.
        let start = match is_indexed {
            true => quote!((index #index, #item in #part) { let _: ((), ()) = (#index, #item); }),
            false => quote!((#item in #part) { let _: () = #item; }),
        };
        Some(self.expr(&syn::Expr::configured(parse_quote_spanned!(last_name(path).span()=>
            #runtime::without_derivative(|#part| #path!(@build __listing #start))
                .__zip(#first)#(.and(#others))*.for_each(|#(#patterns),*| #body)
        ))))
    }

    /// The same rows, separators and brackets, with a new name in place of each entry.
    fn name_entries(
        &mut self,
        listing: TokenStream,
        entries: &mut Vec<(Ident, syn::Expr)>,
    ) -> syn::Result<TokenStream> {
        let parse = |input: ParseStream| {
            let mut named = TokenStream::new();
            while !input.is_empty() {
                named.extend(match syn::Expr::configured(input.parse()?) {
                    syn::Expr::Array(row) => {
                        let row = self.name_entries(row.elems.to_token_stream(), entries)?;
                        quote!([#row])
                    }
                    entry => {
                        let name = self.fresh_name(ROLE);
                        entries.push((name.clone(), entry));
                        name.into_token_stream()
                    }
                });
                if !input.is_empty() {
                    input.parse::<Punct>()?.to_tokens(&mut named);
                }
            }
            Ok(named)
        };
        parse.parse2(listing)
    }
}
