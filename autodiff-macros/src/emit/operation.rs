//! Operators and conversions on values that are not proved to be floats.
//!
//! In generic code their rule may have to wait for their types; the runtime's `by_type` module says why.

use super::Emitter;
use super::reverse::Held;
use crate::analysis::nominal::constructed;
use crate::ir::{Call, Callee, Expr, ExprKind};
use crate::syntax::names;
use crate::syntax::outline::Outline;
use crate::syntax::spelling::last_name;
use crate::syntax::tokens::{at, runtime_at};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

impl Emitter<'_> {
    /// The result of `expr`, whose operator is as for [`Self::operation`].
    pub(super) fn operator(
        &mut self,
        expr: &Expr,
        kind: &str,
        op: &Ident,
        written: TokenStream,
    ) -> (TokenStream, Held) {
        let (mut site, mut role) = (self.site(expr.span), self.role(expr));
        let operands = Vec::from_iter(expr.children().into_iter().map(|operand| {
            let held = self.operand_of(&mut site, operand);
            self.term(&mut role, operand, site.tag.as_ref(), |this| this.dual_into(operand, &held))
        }));
        site.role = self.played(role);
        let call = self.operation(kind, op, &operands, written);
        self.invoked(site, call)
    }

    /// The operator `op` of these duals. `kind` is `binary`, `assigning` or `unary`, and `written` is the operation
    /// on `__a` and `__b`.
    pub(super) fn operation(
        &mut self,
        kind: &str,
        op: &Ident,
        operands: &[TokenStream],
        written: TokenStream,
    ) -> TokenStream {
        let (rt, span, function) = (runtime_at(op.span()), op.span(), Ident::new(kind, op.span()));
        let values = &["__a", "__b"].map(|name| Ident::new(name, span))[..operands.len()];
        let is_arithmetic = ["Add", "Sub", "Mul", "Div", "Rem", "Neg"].iter().any(|it| op == it);
        if self.facts.implied.operators && is_arithmetic {
            let (types, inferred) =
                (format_ident!("of_{kind}"), values.iter().map(|_| quote_spanned!(span=> _)));
            let duals = names::hygienic("duals");
            let plan = quote!((&&&#rt::#types::<#rt::op::#op, #(#inferred),*>(&#duals)).operation());
            return quote_spanned!(at(span)=> (match (#(#operands,)*) {
                #duals => #plan.#function(#duals, |#(#values),*| #written)
            }));
        }
        // A closure would tell rustc the same, but each leaves it work to repeat for every later expression.
        let types = self.hoisted_tag("operands");
        let (inferred, borrowed) = match kind {
            "binary" => (quote_spanned!(span=> _, _, _, _), quote!()),
            "assigning" => (quote_spanned!(span=> _, _, _), quote_spanned!(span=> let __a = &mut { __a };)),
            _ => (quote_spanned!(span=> _, _, _), quote!()),
        };
        let result = quote!(if false {
            loop {}
            let (#(#values,)*) = #types.conjure();
            #borrowed
            #rt::tag_of(&(#written))
        } else {
            #rt::Tag
        });
        let found =
            quote_spanned!(span=> #rt::#function::<#rt::op::#op, #inferred>(#(#operands,)* #types, #result));
        quote_spanned!(span=> #rt::ruled(#found))
    }

    /// `T::from(x)` or `x.into()`, if it may need more than a rule.
    pub(super) fn conversion(&mut self, expr: &Expr, call: &Call) -> Option<TokenStream> {
        let (rt, span, source) = (runtime_at(expr.span), at(expr.span), names::hygienic("source"));
        let tag = quote!(#rt::tag_of(&#source.value));
        let (operand, converted) = match (&call.callee, call.arguments.as_slice()) {
            (Callee::Associated(path), [operand]) if last_name(&path.path) == "from" => {
                let owner: Vec<_> = path.path.segments.iter().take(path.path.segments.len() - 1).collect();
                let is_abstract = |first: &&syn::PathSegment| {
                    self.facts.implied.types.contains(&first.ident)
                        || first.ident == "Self" && owner.len() > 1
                };
                let by_type = |target: TokenStream| {
                    let callee = names::hygienic("callee");
                    let conversion = quote!(#rt::Conversion::of(#rt::Tag::<#target>, #tag, &#callee));
                    quote_spanned!(expr.span=> match #path { #callee => (&&&#conversion).converted(#source, #callee) })
                };
                let converted = match (owner.last()?.ident.to_string().as_str(), &path.qself) {
                    ("NumCast", _) => quote_spanned!(expr.span=> #rt::num_cast(#source, #path)),
                    ("From", Some(syn::QSelf { ty, .. })) => by_type(quote!(#ty)),
                    (_, None) if owner.first().is_some_and(is_abstract) => by_type(quote!(#(#owner)::*)),
                    _ => return None,
                };
                (operand, converted)
            }
            (Callee::Method { receiver, name, .. }, []) if name == "into" => {
                let is_new =
                    matches!(receiver.kind, ExprKind::Construct(_)) && constructed(receiver).is_some();
                if !(is_new || self.facts.implied.conversions) || Outline::has_inherent(name) {
                    return None;
                }
                let kind = if is_new { quote!(MaybeOpaque) } else { quote!(MaybeFloat) };
                (&**receiver, quote_spanned!(expr.span=> (&&#rt::#kind(#tag)).converted_into(#source)))
            }
            _ => return None,
        };
        let operand = self.dual(operand);
        Some(quote_spanned!(span=> (match #operand { #source => #converted })))
    }
}
