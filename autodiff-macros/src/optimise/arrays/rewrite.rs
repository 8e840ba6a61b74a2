//! Changes the tree as the plan says.

use super::{Access, Array, Indexed, Item, Link, Place, Plan};
use crate::analysis::types::Type;
use crate::ir::{
    Binding, Block, Body, Callee, Closure, Expr, ExprId, ExprKind, Local, LocalId, Measured, Pattern,
};
use crate::syntax::names;
use proc_macro2::Span;
use syn::parse_quote;

pub(super) fn apply(plan: &Plan, body: &mut Body) {
    for Indexed { counter, .. } in plan.loops.values().filter(|it| plan.items.contains_key(&it.counter)) {
        body.locals[counter.0].name = names::hygienic(&format!("position_{}", counter.0));
    }
    Rewriter { plan, locals: &body.locals, count: &mut body.expression_count }.rewrite(&mut body.value);
}

struct Rewriter<'a> {
    plan: &'a Plan,
    locals: &'a [Local],
    /// How many expressions there are.
    count: &'a mut usize,
}

impl<'a> Rewriter<'a> {
    fn rewrite(&mut self, expr: &mut Expr) {
        if let Some(kind) = self.replacement(expr) {
            expr.kind = kind;
            return;
        }
        let counter = |source: &Expr| self.plan.loops.get(&source.id).map(|it| self.pattern(it.counter));
        let mut finished = None;
        match &mut expr.kind {
            ExprKind::For(each) => counter(&each.source).into_iter().for_each(|it| each.pattern = it),
            ExprKind::Field(base, _) | ExprKind::Index(base, _) => {
                if let Some(item) = self.item(base) {
                    (base.kind, finished) = (self.place(&item.place, base.span).kind, Some(base.id));
                }
            }
            ExprKind::Call(call) => {
                if let Callee::Method { receiver, .. } = &mut call.callee {
                    if let (Some(pattern), Some(ExprKind::Closure(closure))) =
                        (counter(receiver), call.arguments.last_mut().map(|it| &mut it.kind))
                    {
                        closure.parameters.pop();
                        closure.parameters.push((pattern, Some(parse_quote!(usize))));
                    } else if let Some(Item { place, ty: Type::Float, access: Access::Shared }) =
                        self.item(receiver)
                    {
                        (receiver.kind, finished) =
                            (self.borrowed_copy(place, receiver.span), Some(receiver.id));
                    }
                }
            }
            _ => {}
        }
        expr.children_mut().into_iter().filter(|it| Some(it.id) != finished).for_each(|it| self.rewrite(it));
        if let ExprKind::Closure(closure) = &mut expr.kind {
            self.recapture(closure);
        }
    }

    /// What takes the place of this whole expression.
    fn replacement(&mut self, expr: &Expr) -> Option<ExprKind> {
        let span = expr.span;
        if let Some(Indexed { arrays, .. }) = self.plan.loops.get(&expr.id) {
            let (start, end) = (ExprKind::Literal(parse_quote!(0)), self.length(arrays, span));
            let [start, end] = [start, end].map(|kind| Some(Box::new(self.make(kind, span))));
            return Some(ExprKind::Range(start, parse_quote!(..), end));
        } else if let Some(array) = self.plan.lengths.get(&expr.id) {
            return Some(self.length(std::slice::from_ref(array), span));
        } else if let ExprKind::Deref(pointer) = &expr.kind
            && let Some(Item { place, access: Access::Shared | Access::Mutable, .. }) = self.item(pointer)
        {
            return Some(self.place(place, span).kind);
        }
        let Item { place, access, .. } = self.item(expr)?;
        let place = self.place(place, span);
        Some(match *access {
            Access::Copied => place.kind,
            borrow => ExprKind::Borrow { is_mutable: borrow == Access::Mutable, place: Box::new(place) },
        })
    }

    fn item(&self, expr: &Expr) -> Option<&'a Item> {
        self.plan.items.get(&expr.as_local()?)
    }

    fn make(&mut self, kind: ExprKind, span: Span) -> Expr {
        *self.count += 1;
        Expr { id: ExprId(*self.count - 1), kind, span }
    }

    fn place(&mut self, place: &Place, span: Span) -> Expr {
        place.links.iter().fold(self.make(ExprKind::Local(place.root), span), |base, link| {
            let (base, mut index) = (Box::new(base), |kind| Box::new(self.make(kind, span)));
            let kind = match link {
                Link::Deref => ExprKind::Deref(base),
                Link::Field(member) => ExprKind::Field(base, member.clone()),
                Link::Literal(literal) => ExprKind::Index(base, index(ExprKind::Literal(literal.clone()))),
                Link::Variable(local) => ExprKind::Index(base, index(ExprKind::Local(*local))),
            };
            self.make(kind, span)
        })
    }

    /// `&{ place }`. A method's receiver is given slots, which the rest of the array is then spared.
    fn borrowed_copy(&mut self, place: &Place, span: Span) -> ExprKind {
        let tail = Some(Box::new(self.place(place, span)));
        let copy = ExprKind::Block(None, Block { statements: Vec::new(), tail, is_unsafe: false, span });
        ExprKind::Borrow { is_mutable: false, place: Box::new(self.make(copy, span)) }
    }

    fn length(&mut self, arrays: &[Array], span: Span) -> ExprKind {
        let measured =
            |it: &Array| Measured { array: self.place(&it.place, span), method: it.method.clone() };
        ExprKind::Length(arrays.iter().map(measured).collect())
    }

    fn pattern(&self, local: LocalId) -> Pattern {
        let name = &self.locals[local.0].name;
        let binding = Binding { local, path: Some(Vec::new()), by_reference: None, may_be_constant: false };
        Pattern { written: parse_quote!(#name), bindings: vec![binding] }
    }

    /// A closure that named an item now names the way to its element.
    fn recapture(&self, closure: &mut Closure) {
        closure.captures.retain(|local| !self.plan.items.contains_key(local));
        closure.body.walk(&mut |part| {
            let local = part.as_local().filter(|it| *it < closure.result && !closure.captures.contains(it));
            closure.captures.extend(local);
        });
    }
}
