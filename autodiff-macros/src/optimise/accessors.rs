//! Accessors are written out in the loops of their own impl, which can then be kernels.
//!
//! An accessor is one expression over its parameters and `self`'s fields, as a matrix's `get`, `set` and `row` are.
//! This pass works on syntax, before lowering. The loop as written stays, for when the name is contested.

use crate::syntax::function::Function;
use crate::syntax::spelling::{any, is_capitalised, is_float, is_same_variable, mentions, named, referent};
use crate::syntax::{known, names};
use proc_macro2::Ident;
use std::collections::BTreeSet;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, ExprMethodCall, Stmt, UnOp, parse_quote};

/// Accessors may call each other, even in a circle.
const MOST_DEPTH: usize = 4;

pub struct Accessor {
    name: Ident,
    parameters: Vec<Ident>,
    body: Expr,
}

impl Accessor {
    pub fn of(function: &Function, block: &Block) -> Option<Self> {
        let (receiver, others) = function.parameters.split_first()?;
        let is_index = |ty: &syn::Type| named(ty).is_some_and(|(name, _)| name == "usize");
        let parameters =
            others.iter().map(|it| it.name().filter(|_| is_index(&it.ty) || (is_float(&it.ty) && it.is_wrt)));
        let parameters: Vec<_> = parameters.map(|name| name.cloned()).collect::<Option<_>>()?;
        let (Stmt::Expr(last, semicolon), before) = block.stmts.split_last()? else { return None };
        let body = &before.iter().rev().try_fold(last.clone(), without_binding)?;
        let is_simple = |expr| is_simple(expr, &|name| name == "self" || parameters.contains(name));
        // No coercion may stand between the body and the result.
        let is_exact = match (body, assignment(body), referent(&function.output())) {
            (_, Some((place, value)), _) => is_simple(place) && is_simple(value),
            (Expr::Reference(borrow), _, Some((referent, _))) => {
                let is_slice =
                    matches!(&*borrow.expr, Expr::Index(it) if matches!(*it.index, Expr::Range(_)));
                is_simple(&borrow.expr) && (is_float(referent) || is_slice)
            }
            _ => {
                semicolon.is_none()
                    && is_simple(body)
                    && (is_float(&function.output()) || is_index(&function.output()))
            }
        };
        let is_plain = function.signature.generics.params.is_empty()
            && matches!(function.signature.safety, syn::Safety::Default)
            && receiver.is_receiver
            && receiver.is_wrt
            && referent(&receiver.ty).is_some();
        (is_plain && is_exact && mentions(body, |word| word == "self")).then(|| Self {
            name: function.name().clone(),
            parameters,
            body: body.clone(),
        })
    }
}

/// `rest`, with the variable that this `let` binds replaced by its value.
fn without_binding(mut rest: Expr, statement: &Stmt) -> Option<Expr> {
    let Stmt::Local(syn::Local { attrs, pat: syn::Pat::Ident(name), init: Some(init), .. }) = statement
    else {
        return None;
    };
    let is_arithmetic =
        matches!(*init.expr, Expr::Binary(_) | Expr::MethodCall(_)) && is_simple(&init.expr, &|_| true);
    let is_plain =
        attrs.is_empty() && name.by_ref.is_none() && name.mutability.is_none() && init.diverge.is_none();
    (is_plain && is_arithmetic && mentions(&rest, |word| is_same_variable(word, &name.ident)))
        .then_some(())?;
    Substitute(vec![(&name.ident, &init.expr)]).visit_expr_mut(&mut rest);
    Some(rest)
}

/// The place and value of `=`, `+=` or `-=`.
fn assignment(expr: &Expr) -> Option<(&Expr, &Expr)> {
    match expr {
        Expr::Assign(it) => Some((&it.left, &it.right)),
        Expr::Binary(it) if matches!(it.op, BinOp::AddAssign(_) | BinOp::SubAssign(_)) => {
            Some((&it.left, &it.right))
        }
        _ => None,
    }
}

/// Arithmetic over names, fields and elements. A call of `self`'s own methods counts, if it is written out in turn.
fn is_simple(expr: &Expr, is_known: &dyn Fn(&Ident) -> bool) -> bool {
    let simple = |expr: &Expr| is_simple(expr, is_known);
    match expr {
        Expr::Lit(_) => true,
        Expr::Path(path) => path.path.get_ident().is_some_and(is_known),
        Expr::Paren(it) => simple(&it.expr),
        Expr::Group(it) => simple(&it.expr),
        Expr::Field(it) => simple(&it.base),
        Expr::Index(it) => simple(&it.expr) && simple(&it.index),
        Expr::Range(it) => it.start.iter().chain(&it.end).all(|bound| simple(bound)),
        Expr::Binary(it) => {
            matches!(it.op, BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_))
                && simple(&it.left)
                && simple(&it.right)
        }
        Expr::MethodCall(call) => is_self(&call.receiver) && call.args.iter().all(simple),
        _ => false,
    }
}

/// Whether a value needs no parameter to tell its type, as `terms.sum()` does. The right side of `+=` tells none.
fn has_own_type(value: &Expr) -> bool {
    match value {
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
            has_own_type(expr)
        }
        Expr::MethodCall(call) => {
            is_self(&call.receiver) || known::is_method_of_floats(&call.method.to_string())
        }
        _ => {
            is_place(value)
                || matches!(value, Expr::Lit(_) | Expr::Unary(_) | Expr::Binary(_) | Expr::Cast(_))
        }
    }
}

/// Whether it is certain that evaluating `value` first leaves `index` as it was.
fn may_precede(value: &Expr, index: &Expr) -> bool {
    let is_call = |expr: &Expr| matches!(expr, Expr::Call(_) | Expr::MethodCall(_));
    let is_in_index = |name: &Ident| name != "self" && mentions(index, |word| word == name);
    // `self` is borrowed by the setter. Anything else that is not a plain variable may be changed from afar.
    let is_indirect = any(index, |it| match it {
        Expr::Field(field) => !is_self(&field.base),
        Expr::Path(path) => path.path.get_ident().is_none_or(is_capitalised),
        _ => matches!(it, Expr::Index(_)),
    });
    let may_write = |expr: &Expr| match expr {
        Expr::MethodCall(call) => is_place(&call.receiver) && root(&call.receiver).is_none_or(is_in_index),
        Expr::Binary(it) => !takes_values(it.op),
        Expr::Reference(it) => it.mutability.is_some(),
        Expr::Block(it) => !matches!(&*it.block.stmts, [Stmt::Expr(_, None)]),
        Expr::Lit(_) | Expr::Paren(_) | Expr::Group(_) | Expr::Cast(_) | Expr::Unary(_) | Expr::Call(_) => {
            false
        }
        _ => !is_place(expr),
    };
    let may_reach = is_indirect && (any(value, is_call) || mentions(value, is_in_index));
    !may_reach && !any(value, may_write)
}

fn is_place(expr: &Expr) -> bool {
    match expr {
        Expr::Paren(it) => is_place(&it.expr),
        Expr::Group(it) => is_place(&it.expr),
        Expr::Unary(it) => matches!(it.op, UnOp::Deref(_)),
        _ => matches!(expr, Expr::Path(_) | Expr::Field(_) | Expr::Index(_)),
    }
}

/// The variable that a place is in, or is reached from.
fn root(place: &Expr) -> Option<&Ident> {
    match place {
        Expr::Path(path) => path.path.get_ident(),
        Expr::Field(syn::ExprField { base: inner, .. })
        | Expr::Index(syn::ExprIndex { expr: inner, .. })
        | Expr::Unary(syn::ExprUnary { expr: inner, .. })
        | Expr::Paren(syn::ExprParen { expr: inner, .. })
        | Expr::Group(syn::ExprGroup { expr: inner, .. }) => root(inner),
        _ => None,
    }
}

fn takes_values(op: BinOp) -> bool {
    matches!(op, BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_) | BinOp::Rem(_))
}

/// The operands that are certainly used as values, and never as places.
fn values(expr: &mut Expr) -> Vec<&mut Expr> {
    match expr {
        Expr::Binary(it) => match it.op {
            op if takes_values(op) => vec![&mut it.left, &mut it.right],
            BinOp::AddAssign(_) | BinOp::SubAssign(_) | BinOp::MulAssign(_) | BinOp::DivAssign(_) => {
                vec![&mut it.right]
            }
            _ => Vec::new(),
        },
        Expr::Assign(it) => vec![&mut it.right],
        Expr::Unary(it) if matches!(it.op, UnOp::Neg(_)) => vec![&mut it.expr],
        Expr::Cast(it) => vec![&mut it.expr],
        Expr::Index(it) => vec![&mut it.index],
        Expr::Range(it) => it.start.iter_mut().chain(&mut it.end).map(|bound| &mut **bound).collect(),
        Expr::Call(syn::ExprCall { args, .. }) | Expr::MethodCall(ExprMethodCall { args, .. }) => {
            args.iter_mut().collect()
        }
        Expr::Closure(it) => vec![&mut it.body],
        _ => Vec::new(),
    }
}

/// Takes off the braces that make a value of a place, for where it is a value anyway.
fn unbrace(expr: &mut Expr) {
    if let Expr::Block(syn::ExprBlock { attrs, label: None, block }) = expr
        && let [Stmt::Expr(place, None)] = &*block.stmts
        && attrs.is_empty()
        && is_place(place)
        && is_simple(place, &|_| true)
        && !any(place, |it| matches!(it, Expr::MethodCall(_)))
        && root(place).is_some_and(|name| name == "self")
    {
        *expr = place.clone();
    }
}

fn is_self(expr: &Expr) -> bool {
    matches!(expr, Expr::Path(path) if path.path.is_ident("self"))
}

/// The body of a method of the impl that has these accessors.
pub fn write_out(block: &Block, accessors: &[Accessor]) -> Block {
    let mut block = block.clone();
    Loops(accessors).visit_block_mut(&mut block);
    block
}

/// Finds the outermost loops.
struct Loops<'a>(&'a [Accessor]);

impl VisitMut for Loops<'_> {
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            // It would capture a field, and not `self`.
            Expr::Closure(closure) if closure.capture.is_some() => return,
            Expr::ForLoop(each) if each.attrs.is_empty() => {}
            Expr::MethodCall(call)
                if call.attrs.is_empty() && (call.method == "sum" || call.method == "fold") => {}
            _ => return visit_mut::visit_expr_mut(self, expr),
        }
        let (mut calls, mut written_out) =
            (Calls { accessors: self.0, used: BTreeSet::new(), depth: 0 }, expr.clone());
        calls.visit_expr_mut(&mut written_out);
        // A second copy of an item would be another type.
        if !calls.used.is_empty() && !mentions(&*expr, |word| word == "struct" || word == "static") {
            let (rt, used) = (names::private(), calls.used);
            *expr = parse_quote!(if #(#rt::is_contested(#used))||* { #expr } else { #written_out });
        }
    }
}

/// Replaces calls by the accessors' bodies.
struct Calls<'a> {
    accessors: &'a [Accessor],
    /// The keys of their names.
    used: BTreeSet<u64>,
    depth: usize,
}

impl Calls<'_> {
    fn body_for(&mut self, call: &ExprMethodCall) -> Option<Expr> {
        let accessor = self
            .accessors
            .iter()
            .find(|it| it.name == call.method && it.parameters.len() == call.args.len())?;
        let is_call = |expr: &Expr| matches!(expr, Expr::MethodCall(_));
        // The value of an assignment is evaluated once, and before the indices, which it must not change.
        let stored = assignment(&accessor.body).and_then(|(place, value)| match value {
            Expr::Path(value) => value.path.get_ident().filter(|name| !mentions(place, |word| word == *name)),
            _ => None,
        });
        let may_move = |(parameter, argument): (&Ident, &Expr)| match stored == Some(parameter) {
            true => {
                (matches!(accessor.body, Expr::Assign(_)) || has_own_type(argument))
                    && call
                        .args
                        .iter()
                        .all(|index| std::ptr::eq(index, argument) || may_precede(argument, index))
            }
            false => is_simple(argument, &|_| true) && !any(argument, is_call),
        };
        let is_fit = is_self(&call.receiver) && call.attrs.is_empty() && self.depth < MOST_DEPTH;
        (is_fit && accessor.parameters.iter().zip(&call.args).all(may_move)).then_some(())?;

        let mut body = accessor.body.clone();
        self.depth += 1;
        self.visit_expr_mut(&mut body);
        self.depth -= 1;
        unbrace(&mut body);
        (!any(&body, is_call)).then_some(())?;
        let this = Ident::new("self", call.method.span());
        let arguments = accessor.parameters.iter().zip(&call.args).chain([(&this, &*call.receiver)]);
        Substitute(arguments.collect()).visit_expr_mut(&mut body);
        self.used.insert(names::key(&accessor.name.to_string()));
        // A getter returns a copy, which may be borrowed or changed without touching the original.
        Some(if is_place(&body) { syn::parse_quote_spanned!(call.method.span()=> { #body }) } else { body })
    }
}

impl VisitMut for Calls<'_> {
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        visit_mut::visit_local_mut(self, local);
        if let (syn::Pat::Ident(syn::PatIdent { by_ref: None, subpat: None, .. }), Some(init)) =
            (&local.pat, &mut local.init)
        {
            unbrace(&mut init.expr);
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if matches!(expr, Expr::Closure(closure) if closure.capture.is_some()) {
            return;
        }
        let is_referent = matches!(expr, Expr::Unary(it) if matches!((it.op, &*it.expr), (UnOp::Deref(_), Expr::MethodCall(_))));
        visit_mut::visit_expr_mut(self, expr);
        values(expr).into_iter().for_each(unbrace);
        let replacement = match &*expr {
            Expr::MethodCall(call) => self.body_for(call),
            Expr::Unary(deref) if is_referent => match &*deref.expr {
                Expr::Reference(borrow) => Some((*borrow.expr).clone()),
                _ => None,
            },
            _ => None,
        };
        if let Some(replacement) = replacement {
            *expr = replacement;
        }
    }
}

/// Replaces names by expressions, all at once. The tree keeps their precedence.
struct Substitute<'a>(Vec<(&'a Ident, &'a Expr)>);

impl VisitMut for Substitute<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match self.0.iter().find(|(name, _)| matches!(expr, Expr::Path(path) if path.path.get_ident().is_some_and(|it| is_same_variable(it, name)))) {
            Some((_, value)) => *expr = (*value).clone(),
            None => visit_mut::visit_expr_mut(self, expr),
        }
    }
}
