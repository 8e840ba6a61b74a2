//! Expressions without control flow.

use super::undifferentiated::is_aux;
use super::{DEEPEST, Lowerer};
use crate::ir::{BinaryOp, Call, Callee, Construct, Expr, ExprKind, Form, LocalKind, UnaryOp};
use crate::syntax::outline::Outline;
use crate::syntax::spelling::{is_associated, is_capitalised, is_item_of, last_name, ungrouped};
use crate::syntax::{hints, known};
use proc_macro2::Span;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{BinOp, Member, UnOp, parse_quote_spanned};

impl Lowerer<'_> {
    pub(super) fn expr(&mut self, expr: &syn::Expr) -> Expr {
        self.depth += 1;
        let lowered = if self.depth > DEEPEST {
            if self.errors.count() == 0 {
                let message = format!("this is nested more than {DEEPEST} deep; name some parts with `let`");
                self.errors.at(expr.span(), message);
            }
            self.construct(Span::call_site(), Form::Tuple, [])
        } else {
            self.expr_within_limit(expr)
        };
        self.depth -= 1;
        lowered
    }

    pub(super) fn boxed(&mut self, expr: &syn::Expr) -> Box<Expr> {
        Box::new(self.expr(expr))
    }

    fn expr_within_limit(&mut self, expr: &syn::Expr) -> Expr {
        use syn::Expr as Syntax;
        if let Some(reordered) = self.with_reads_first(expr) {
            return self.expr(&reordered);
        }
        let (span, kind) = match expr {
            Syntax::Paren(inner) => return self.expr(&inner.expr),
            Syntax::Group(inner) => return self.expr(&inner.expr),
            Syntax::Lit(literal) => (literal.lit.span(), ExprKind::Literal(literal.lit.clone())),
            Syntax::Path(path) => (last_name(&path.path).span(), self.path(path)),
            Syntax::Field(field) => {
                (field.member.span(), ExprKind::Field(self.boxed(&field.base), field.member.clone()))
            }
            Syntax::Index(index) => (
                index.bracket_token.span.join(),
                ExprKind::Index(self.boxed(&index.expr), self.boxed(&index.index)),
            ),
            Syntax::Reference(borrow) => {
                let (is_mutable, mut place) = (borrow.mutability.is_some(), self.boxed(&borrow.expr));
                if is_mutable {
                    self.lend_temporary(&mut place, LocalKind::Temporary);
                }
                (borrow.and_token.span, ExprKind::Borrow { is_mutable, place })
            }
            Syntax::Unary(unary) => {
                let operand = self.boxed(&unary.expr);
                let kind = match unary.op {
                    UnOp::Deref(_) => ExprKind::Deref(operand),
                    UnOp::Not(_) => ExprKind::Unary(UnaryOp::Not, operand),
                    _ => ExprKind::Unary(UnaryOp::Neg, operand),
                };
                (unary.op.span(), kind)
            }
            Syntax::Binary(binary) => (binary.op.span(), self.binary(binary)),
            Syntax::Assign(assign) => return self.assignment(assign),
            Syntax::Cast(cast) => {
                (cast.as_token.span, ExprKind::Cast(self.boxed(&cast.expr), cast.ty.clone()))
            }
            Syntax::Range(range) => {
                let start = range.start.as_ref().map(|start| self.boxed(start));
                let end = range.end.as_ref().map(|end| self.boxed(end));
                (range.limits.span(), ExprKind::Range(start, range.limits, end))
            }
            Syntax::Call(call) => return self.call(call),
            Syntax::MethodCall(call) => (call.method.span(), self.method_call(call)),
            Syntax::Tuple(tuple) => {
                return self.construct(tuple.paren_token.span.join(), Form::Tuple, &tuple.elems);
            }
            Syntax::Array(array) => {
                return self.construct(array.bracket_token.span.join(), Form::Array, &array.elems);
            }
            Syntax::Struct(record) => (last_name(&record.path).span(), self.record(record)),
            Syntax::Repeat(repeat) => {
                let (element, count) = (self.boxed(&repeat.expr), self.boxed(&repeat.len));
                (repeat.bracket_token.span.join(), ExprKind::Repeat { is_vec: false, element, count })
            }
            Syntax::Macro(call) => return self.macro_call(&call.mac, false),
            _ => return self.flow(expr),
        };
        self.make(span, kind)
    }

    /// Gives the temporary that a place is in, if it is in one, a local that can come to vary.
    fn lend_temporary(&mut self, place: &mut Expr, kind: LocalKind) {
        match &mut place.kind {
            ExprKind::Field(base, _) | ExprKind::Index(base, _) => self.lend_temporary(base, kind),
            ExprKind::Deref(_)
            | ExprKind::Local(_)
            | ExprKind::Item(_)
            | ExprKind::Closure(_)
            | ExprKind::Function(..)
            | ExprKind::Range(..) => {}
            _ => {
                let placeholder = self.construct(place.span, Form::Tuple, []);
                let value = Box::new(std::mem::replace(place, placeholder));
                place.kind = ExprKind::Lent(self.stand_in(kind), value);
            }
        }
    }

    fn path(&mut self, path: &syn::ExprPath) -> ExprKind {
        let name = path.path.get_ident().filter(|_| path.qself.is_none());
        if let Some(local) = name.and_then(|name| self.resolve(name)) {
            return ExprKind::Local(local);
        }
        match name {
            _ if is_capitalised(last_name(&path.path)) => ExprKind::Item(path.clone()),
            None if is_associated(path) && takes_nothing(&path.path) => ExprKind::Item(path.clone()),
            // A variant such as `Pair::pT`. Were it a function, its call on a varying value would panic.
            None if is_associated(path) && last_name(&path.path).to_string().contains(char::is_uppercase) => {
                ExprKind::Item(path.clone())
            }
            Some(name) if self.may_capture => ExprKind::Local(self.capture(name)),
            _ => ExprKind::Function(path.clone(), self.stand_in(LocalKind::Callable)),
        }
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> ExprKind {
        let (left, right) = (self.boxed(&binary.left), self.boxed(&binary.right));
        macro_rules! classify {
            ($($op:ident $assigning:ident),*) => {
                match binary.op {
                    $(BinOp::$op(_) => ExprKind::Binary(BinaryOp::$op, left, right),)*
                    $(BinOp::$assigning(_) => ExprKind::Assign { op: Some(BinaryOp::$op), place: left, value: right },)*
                    test => ExprKind::Test(test, left, right),
                }
            };
        }
        classify!(
            Add AddAssign, Sub SubAssign, Mul MulAssign, Div DivAssign, Rem RemAssign, BitAnd BitAndAssign,
            BitOr BitOrAssign, BitXor BitXorAssign, Shl ShlAssign, Shr ShrAssign
        )
    }

    /// A destructuring assignment becomes what rustc makes of it: a `let`, then one assignment for each place.
    fn assignment(&mut self, assign: &syn::ExprAssign) -> Expr {
        let (span, value) = (assign.eq_token.span, &assign.right);
        let mut assignments = Vec::new();
        let pattern = self.assignee(&assign.left, &mut assignments);
        if !matches!(assignments.as_slice(), [(_, place)] if std::ptr::eq(*place, ungrouped(&assign.left))) {
            let assignments = assignments.iter().map(|(name, place)| quote!(#place = #name;));
            return self.expr(&parse_quote_spanned!(span=> { let #pattern = #value; #(#assignments)* }));
        }
        let place = self.boxed(&assign.left);
        if let ExprKind::Construct(_) = place.kind {
            self.errors.on(&assign.left, "a macro cannot make several places of an assignment in a differentiable function; write them out");
        }
        let kind = ExprKind::Assign { op: None, place, value: self.boxed(value) };
        self.make(span, kind)
    }

    fn assignee<'a>(
        &mut self,
        expr: &'a syn::Expr,
        places: &mut Vec<(syn::Ident, &'a syn::Expr)>,
    ) -> proc_macro2::TokenStream {
        let mut each = |parts: &mut dyn Iterator<Item = &'a syn::Expr>| -> Vec<_> {
            parts.map(|part| self.assignee(part, places)).collect()
        };
        match ungrouped(expr) {
            syn::Expr::Infer(_) | syn::Expr::Range(_) => expr.to_token_stream(),
            syn::Expr::Tuple(tuple) => {
                let parts = each(&mut tuple.elems.iter());
                quote!((#(#parts,)*))
            }
            syn::Expr::Array(array) => {
                let parts = each(&mut array.elems.iter());
                quote!([#(#parts),*])
            }
            syn::Expr::Call(call) => {
                let (path, parts) = (&call.func, each(&mut call.args.iter()));
                quote!(#path(#(#parts),*))
            }
            syn::Expr::Struct(record) => {
                let parts = each(&mut record.fields.iter().map(|field| &field.expr));
                let (path, members) = (&record.path, record.fields.iter().map(|field| &field.member));
                quote!(#path { #(#members: #parts,)* .. })
            }
            place => {
                let name = self.fresh_name("assigned");
                places.push((name.clone(), place));
                name.into_token_stream()
            }
        }
    }

    fn call(&mut self, call: &syn::ExprCall) -> Expr {
        let mut function = &*call.func;
        while let syn::Expr::Group(inner) = function {
            function = &inner.expr;
        }
        let (span, callee) = match function {
            syn::Expr::Path(path)
                if path.path.get_ident().is_none_or(|name| self.resolve(name).is_none()) =>
            {
                let name = last_name(&path.path);
                if is_capitalised(name) {
                    let is_call = !crate::syntax::known::is_constructor(&name.to_string());
                    let form = Form::Named { path: path.clone(), is_call };
                    let value = self.construct(name.span(), form, &call.args);
                    return if is_aux(&path.path) { self.auxiliary(value) } else { value };
                }
                if name == "without_derivative" && call.args.len() == 1 {
                    let kind = ExprKind::Detach(path.clone(), self.boxed(&call.args[0]));
                    return self.make(name.span(), kind);
                }
                if !is_associated(path) && known::takes_hook(&name.to_string(), call.args.len()) {
                    let arguments = vec![self.expr(&call.args[0]), self.hook(&call.args[1])];
                    let callee = Callee::Function(path.clone());
                    return self.make(name.span(), ExprKind::Call(Call { callee, arguments, made: None }));
                }
                if !is_associated(path) && known::takes_residual(&name.to_string(), call.args.len()) {
                    let arguments = vec![self.expr(&call.args[0]), self.residual(&call.args[1])];
                    let callee = Callee::Function(path.clone());
                    return self.make(name.span(), ExprKind::Call(Call { callee, arguments, made: None }));
                }
                let callee = if is_associated(path) { Callee::Associated } else { Callee::Function };
                (name.span(), callee(path.clone()))
            }
            value => (call.paren_token.span.join(), Callee::Value(self.boxed(value))),
        };
        let mut arguments: Vec<_> = call.args.iter().map(|argument| self.expr(argument)).collect();
        for argument in &mut arguments {
            if let (Callee::Function(path), ExprKind::Closure(closure)) = (&callee, &mut argument.kind) {
                closure.is_joined = hints::runs_in_parallel(&last_name(&path.path).to_string());
            }
        }
        let call = self.called(callee, arguments);
        self.make(span, call)
    }

    fn called(&mut self, callee: Callee, arguments: Vec<Expr>) -> ExprKind {
        let is_maker = |name| Outline::around(name).is_some_and(|outline| outline.callables.is_maker(name));
        let made = callee.name().is_some_and(is_maker).then(|| self.stand_in(LocalKind::Callable));
        ExprKind::Call(Call { callee, arguments, made })
    }

    fn method_call(&mut self, call: &syn::ExprMethodCall) -> ExprKind {
        let (mut receiver, name) = (self.boxed(&call.receiver), call.method.to_string());
        let is_new = |it: &Call| it.receiver().is_none();
        if receiver.as_call().is_some_and(is_new) && Outline::has_setter(&call.method) {
            self.lend_temporary(&mut receiver, LocalKind::Builder);
        }
        let mut arguments = Vec::new();
        for (i, argument) in call.args.iter().enumerate() {
            let arity = hints::callback_arity(&name).filter(|_| i + 1 == call.args.len());
            let mut lowered = match arity.and_then(|arity| self.as_closure(argument, arity)) {
                Some(closure) => self.expr(&closure),
                None => self.expr(argument),
            };
            if let ExprKind::Closure(closure) = &mut lowered.kind {
                // A map's `retain` lends each value mutably, as its second argument.
                let is_lent_values = name == "retain" && closure.parameters.len() == 2;
                closure.is_predicate = hints::takes_predicate(&name) && !is_lent_values;
                closure.is_lent_items = closure.is_predicate && hints::lends_items(&name);
            }
            arguments.push(lowered);
        }
        let callee =
            Callee::Method { receiver, name: call.method.clone(), turbofish: call.turbofish.clone() };
        self.called(callee, arguments)
    }

    /// `.map(f64::sin)` as `.map(|x| f64::sin(x))`, whose call is resolved statically.
    fn as_closure(&mut self, argument: &syn::Expr, arity: usize) -> Option<syn::Expr> {
        let syn::Expr::Path(path) = argument else { return None };
        let name = last_name(&path.path);
        let is_constant = !name.to_string().contains(char::is_lowercase);
        let is_variable = path.path.get_ident().is_some_and(|name| self.resolve(name).is_some());
        if is_constant || is_variable {
            return None;
        }
        let parameters: Vec<_> = (0..arity).map(|_| self.fresh_name("forwarded")).collect();
        Some(parse_quote_spanned!(name.span()=> |#(#parameters),*| #path(#(#parameters),*)))
    }

    pub(super) fn construct<'a>(
        &mut self,
        span: Span,
        form: Form,
        parts: impl IntoIterator<Item = &'a syn::Expr>,
    ) -> Expr {
        let fields =
            parts.into_iter().enumerate().map(|(i, part)| (Member::from(i), self.expr(part))).collect();
        self.make(span, ExprKind::Construct(Construct { form, fields, base: None }))
    }

    fn record(&mut self, record: &syn::ExprStruct) -> ExprKind {
        let path =
            syn::ExprPath { attrs: Vec::new(), qself: record.qself.clone(), path: record.path.clone() };
        let mut fields = Vec::new();
        for field in &record.fields {
            fields.push((field.member.clone(), self.expr(&field.expr)));
        }
        let base = record.rest.as_ref().map(|base| self.boxed(base));
        ExprKind::Construct(Construct { form: Form::Named { path, is_call: false }, fields, base })
    }
}

/// Whether this is `default` or the `new` of a collection, which needs no derivative. A namesake that is given a varying
/// value panics.
fn takes_nothing(path: &syn::Path) -> bool {
    let collections =
        ["Vec", "VecDeque", "BinaryHeap", "HashMap", "BTreeMap", "HashSet", "BTreeSet", "String"];
    is_item_of(path, &collections, "new") || last_name(path) == "default"
}
