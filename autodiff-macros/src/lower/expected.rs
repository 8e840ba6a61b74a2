//! A closure takes the types of its parameters from what is expected of it: in a returned tuple, or as the step of a fold.
//!
//! rustc does that for the original. A derivative builds such a value before its type is known, so it spells them.

use crate::syntax::bounds::{call_signature, traits};
use crate::syntax::outline::Outline;
use crate::syntax::spelling::{any, bare, is_float};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Ident, Pat, Stmt, Type, parse_quote};

pub fn annotated(block: &Block, output: &Type) -> Block {
    let (mut block, mut results) = (block.clone(), Results(output));
    results.visit_block_mut(&mut block);
    results.tail(&mut block);
    Lets.visit_block_mut(&mut block);
    block
}

struct Lets;

impl VisitMut for Lets {
    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        if let (Pat::Type(typed), Some(init)) = (&local.pat, &mut local.init) {
            Results(&typed.ty).result(&mut init.expr);
        }
        visit_mut::visit_local_mut(self, local);
    }
}

/// Values of this type.
struct Results<'t>(&'t Type);

impl Results<'_> {
    fn tail(&self, block: &mut Block) {
        if let Some(Stmt::Expr(tail, None)) = block.stmts.last_mut() {
            self.result(tail);
        }
    }

    fn result(&self, value: &mut Expr) {
        match (value, bare(self.0)) {
            (Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }), _) => {
                self.result(expr)
            }
            (Expr::Block(inner), _) => self.tail(&mut inner.block),
            (Expr::If(choice), _) => {
                self.tail(&mut choice.then_branch);
                choice.else_branch.iter_mut().for_each(|(_, otherwise)| self.result(otherwise));
            }
            (Expr::Match(choice), _) => choice.arms.iter_mut().for_each(|arm| self.result(&mut arm.body)),
            (Expr::Tuple(parts), Type::Tuple(types)) => {
                parts.elems.iter_mut().zip(&types.elems).for_each(|(part, ty)| Results(ty).result(part));
            }
            (Expr::Closure(closure), Type::ImplTrait(opaque)) => {
                let signature =
                    traits(&opaque.bounds).filter(|it| it.lifetimes.is_none()).find_map(call_signature);
                for (pattern, ty) in closure.inputs.iter_mut().zip(signature.iter().flat_map(|it| &it.inputs))
                {
                    if !matches!(pattern, Pat::Type(_)) {
                        *pattern = Pat::Type(parse_quote!(#pattern: #ty));
                    }
                }
            }
            (Expr::MethodCall(call), ty) if is_float(ty) && is_fold_from_literal(call) => {
                if let Some(Expr::Closure(step)) = call.args.get_mut(1)
                    && let Some(total) = step.inputs.first_mut()
                    && matches!(total, Pat::Ident(variable) if has_method_called(&variable.ident, &step.body))
                {
                    *total = Pat::Type(parse_quote!(#total: #ty));
                }
            }
            _ => {}
        }
    }
}

impl VisitMut for Results<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Return(syn::ExprReturn { expr: Some(value), .. }) => self.result(value),
            Expr::Closure(_) | Expr::Async(_) => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

/// Rust allows that of a float only if something has given it a type.
fn has_method_called(variable: &Ident, body: &Expr) -> bool {
    let is_it = |receiver: &Expr| matches!(receiver, Expr::Path(it) if it.path.is_ident(variable));
    any(body, |part| matches!(part, Expr::MethodCall(call) if is_it(&call.receiver)))
}

/// A `fold` of the crate's own may give its closure another type than it returns.
fn is_fold_from_literal(call: &syn::ExprMethodCall) -> bool {
    let is_own = |outline: &Outline| {
        outline.definitions.iter().any(|it| it.name.as_ref().is_some_and(|it| call.method == it))
    };
    (call.method == "fold" || call.method == "rfold")
        && call
            .args
            .first()
            .is_some_and(|start| !any(start, |it| !matches!(it, Expr::Lit(_) | Expr::Unary(_))))
        && !Outline::around(&call.method).is_some_and(is_own)
}
