//! A function that is named in a chain, as in `items.map(energy).sum()` or `items.fold(first, f64::max)`, becomes a closure
//! that calls it. A loop can then stand for the chain.
//!
//! This pass works on syntax. A closure has a type of its own, so the chain must be consumed where it is written.

use crate::syntax::spelling::last_name;
use crate::syntax::{hints, known, names};
use proc_macro2::Ident;
use std::collections::HashSet;
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprMethodCall, parse_quote_spanned};

/// `variables` are the names that are bound anywhere in the function.
pub fn expand(block: &mut Block, variables: &HashSet<Ident>) {
    Chains { variables }.visit_block_mut(block);
}

struct Chains<'v> {
    variables: &'v HashSet<Ident>,
}

impl VisitMut for Chains<'_> {
    fn visit_expr_method_call_mut(&mut self, call: &mut ExprMethodCall) {
        visit_mut::visit_expr_method_call_mut(self, call);
        if !known::lists("sum product collect fold for_each", &call.method.to_string()) {
            return;
        }
        let mut step = call;
        while let Expr::MethodCall(source) = &mut *step.receiver
            && hints::makes_iterator(&source.method.to_string())
        {
            let arity = step.args.len();
            if matches!((step.method.to_string().as_str(), arity), ("map", 1) | ("fold", 2))
                && let Some(last) = step.args.last_mut()
                && let Some(closure) = self.closure_for(last, arity)
            {
                *last = closure;
            }
            step = source;
        }
    }
}

impl Chains<'_> {
    fn closure_for(&self, function: &Expr, arity: usize) -> Option<Expr> {
        let Expr::Path(syn::ExprPath { qself: None, path, .. }) = function else { return None };
        let (name, operands) =
            (last_name(path), Vec::from_iter((0..arity).map(|i| names::hygienic(&format!("operand_{i}")))));
        match Vec::from_iter(path.segments.iter().map(|it| &it.ident))[..] {
            [float, _] if float == "f64" || float == "f32" => {
                let (first, others) = operands.split_first()?;
                (known::real_method_arity(&name.to_string()) == Some(arity))
                    .then(|| parse_quote_spanned!(name.span()=> |#(#operands: #float),*| #first.#name(#(#others),*)))
            }
            [_] if name.to_string().starts_with(char::is_lowercase)
                && !self.variables.contains(&name.unraw()) =>
            {
                Some(parse_quote_spanned!(name.span()=> |#(#operands),*| #path(#(#operands),*)))
            }
            _ => None,
        }
    }
}
