//! A closure in a returned tuple takes the types of its parameters from the signature.
//!
//! rustc does that for the original. A derivative builds the tuple before its type is known, so it spells them.

use crate::syntax::bounds::{call_signature, traits};
use crate::syntax::spelling::bare;
use std::borrow::Cow;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Pat, Stmt, Type, parse_quote};

pub fn annotated<'b>(block: &'b Block, output: &Type) -> Cow<'b, Block> {
    let (mut block, mut results) = (Cow::Borrowed(block), Results(output));
    if let Type::Tuple(_) = bare(output) {
        results.visit_block_mut(block.to_mut());
        results.tail(block.to_mut());
    }
    block
}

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
