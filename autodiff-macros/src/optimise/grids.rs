//! The `Index` impls that only find `&self.elements[row * stride + column]`, or the same by columns. A kernel can go through such a *grid*.
//!
//! This pass works on syntax. The kernel checks the types, which make that arithmetic and that indexing std's.

use crate::syntax::function::Function;
use crate::syntax::spelling::{is_same_variable, last_name, mentions};
use proc_macro2::TokenTree;
use syn::ext::IdentExt;
use syn::{BinOp, Block, Expr, Ident, Member, Pat, Stmt};

pub struct Rows<'s> {
    /// The field that has the elements.
    pub elements: &'s Member,
    /// A field of `self`, or a constant.
    pub stride: &'s Expr,
    /// The part of the index that it multiplies: 0 or 1.
    pub axis: usize,
}

/// What the body of an `index` or an `index_mut` says, if it is that of a grid.
pub fn rows<'s>(function: &'s Function, block: &'s Block) -> Option<Rows<'s>> {
    let (Stmt::Expr(Expr::Reference(borrow), None), before) = block.stmts.split_last()? else { return None };
    let mut index = Index::of(&function.parameters.get(1)?.pattern)?;
    for statement in before {
        match statement {
            Stmt::Macro(call) if is_plain_assertion(&call.mac) => {}
            Stmt::Local(syn::Local { attrs, pat, init: Some(init), .. })
                if attrs.is_empty() && matches!(index, Index::Whole(name) if is_name(&init.expr, name)) =>
            {
                index = Index::of(pat)?;
            }
            _ => return None,
        }
    }
    let Expr::Index(element) = bare(&borrow.expr) else { return None };
    let (axis, stride) = [0, 1].into_iter().find_map(|axis| {
        let product =
            beside(&element.index, |op| matches!(op, BinOp::Add(_)), |it| index.has_at(1 - axis, it))?;
        Some((axis, beside(product, |op| matches!(op, BinOp::Mul(_)), |it| index.has_at(axis, it))?))
    })?;
    let is_variable = |word: &Ident| binds(function, before, word);
    let is_constant = match bare(stride) {
        Expr::Path(path) => !path.path.get_ident().is_some_and(is_variable),
        other => own_field(other).is_some(),
    };
    is_constant.then_some(Rows { elements: own_field(&element.expr)?, stride, axis })
}

/// The variables that an index is bound to.
#[derive(Clone, Copy)]
enum Index<'s> {
    Whole(&'s Ident),
    Parts([&'s Ident; 2]),
}

impl<'s> Index<'s> {
    fn of(pattern: &'s Pat) -> Option<Self> {
        let name = |pattern: &'s Pat| match pattern {
            Pat::Ident(it) if it.by_ref.is_none() && it.subpat.is_none() => Some(&it.ident),
            _ => None,
        };
        match pattern {
            Pat::Tuple(syn::PatTuple { elems, .. }) | Pat::Slice(syn::PatSlice { elems, .. })
                if elems.len() == 2 =>
            {
                Some(Self::Parts([name(&elems[0])?, name(&elems[1])?]))
            }
            _ => name(pattern).map(Self::Whole),
        }
    }

    /// Whether this is the row (0) or the column (1).
    fn has_at(self, position: usize, expr: &Expr) -> bool {
        let is_position = |index: &Expr| matches!(index, Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(it), .. }) if it.base10_parse().ok() == Some(position));
        match (self, bare(expr)) {
            (Self::Parts(names), _) => is_name(expr, names[position]),
            (Self::Whole(name), Expr::Field(it)) => {
                is_name(&it.base, name)
                    && matches!(&it.member, Member::Unnamed(it) if it.index as usize == position)
            }
            (Self::Whole(name), Expr::Index(it)) => is_name(&it.expr, name) && is_position(&it.index),
            _ => false,
        }
    }
}

fn binds(function: &Function, statements: &[Stmt], word: &Ident) -> bool {
    let declared =
        statements.iter().filter_map(|it| if let Stmt::Local(it) = it { Some(&it.pat) } else { None });
    let mut patterns = function.parameters.iter().map(|it| &it.pattern).chain(declared);
    patterns.any(|pattern| mentions(pattern, |it| it.unraw() == word.unraw()))
}

/// The operand of a commutative operator whose other operand passes a test.
fn beside(expr: &Expr, is_operator: impl Fn(BinOp) -> bool, test: impl Fn(&Expr) -> bool) -> Option<&Expr> {
    let Expr::Binary(syn::ExprBinary { left, op, right, .. }) = bare(expr) else { return None };
    let other = if test(right) { left } else { test(left).then_some(right)? };
    is_operator(*op).then_some(other)
}

/// An assertion that calls nothing and lends nothing.
fn is_plain_assertion(call: &syn::Macro) -> bool {
    let is_plain = |token: TokenTree| match token {
        TokenTree::Group(_) => false,
        TokenTree::Ident(word) => word != "mut",
        _ => true,
    };
    ["assert", "debug_assert"].iter().any(|name| last_name(&call.path) == name)
        && call.tokens.clone().into_iter().all(is_plain)
}

fn own_field(expr: &Expr) -> Option<&Member> {
    let Expr::Field(field) = bare(expr) else { return None };
    matches!(bare(&field.base), Expr::Path(it) if it.path.is_ident("self")).then_some(&field.member)
}

fn is_name(expr: &Expr, name: &Ident) -> bool {
    matches!(bare(expr), Expr::Path(it) if it.path.get_ident().is_some_and(|it| is_same_variable(it, name)))
}

fn bare(expr: &Expr) -> &Expr {
    if let Expr::Paren(it) = expr { bare(&it.expr) } else { expr }
}
