//! A local closure that is only ever called is written out at each call, and so compiled with the code around it.
//!
//! This pass works on syntax, before lowering. It leaves alone any closure whose body could mean something else there.

use crate::syntax::function::Function;
use crate::syntax::spelling::{identifiers, is_same_variable, mentions, referent};
use crate::syntax::{known, names};
use proc_macro2::Ident;
use quote::ToTokens;
use std::collections::HashSet;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, ExprCall, ExprClosure, Pat, PatType, ReturnType, Stmt, parse_quote_spanned};

/// How many expressions all the copies of one closure may have.
const LARGEST: usize = 400;

pub fn write_out(function: &Function, block: &Block) -> Block {
    let (mut block, mut whole) = (block.clone(), Survey::default());
    function.parameters.iter().for_each(|parameter| whole.visit_pat(&parameter.pattern));
    whole.visit_block(&block);
    // An item or a macro of the body's own may give a name another meaning.
    if !whole.declares {
        Blocks { mutable: &whole.mutable }.visit_block_mut(&mut block);
    }
    block
}

/// What some code binds, and what else it has.
#[derive(Default)]
struct Survey {
    bound: HashSet<Ident>,
    mutable: HashSet<Ident>,
    declares: bool,
    /// It has an exit, a macro or a closure, or a variable that may take its type from elsewhere.
    is_tied_to_its_place: bool,
    expressions: usize,
}

impl Visit<'_> for Survey {
    fn visit_item(&mut self, _: &syn::Item) {
        self.declares = true;
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.bound.insert(pattern.ident.unraw());
        self.mutable.extend(pattern.mutability.map(|_| pattern.ident.unraw()));
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        self.is_tied_to_its_place |= !local.init.as_ref().is_some_and(|init| has_own_type(&init.expr));
        visit::visit_local(self, local);
    }

    /// It may bind any name that it is given.
    fn visit_macro(&mut self, call: &syn::Macro) {
        self.is_tied_to_its_place = true;
        self.bound.extend(identifiers(call.tokens.clone()).iter().map(Ident::unraw));
    }

    fn visit_expr(&mut self, expr: &Expr) {
        self.is_tied_to_its_place |= matches!(expr, Expr::Return(_) | Expr::Try(_) | Expr::Closure(_));
        self.expressions += 1;
        visit::visit_expr(self, expr);
    }
}

/// Whether the type of an expression follows from those of its variables, whatever is expected of it.
fn has_own_type(expr: &Expr) -> bool {
    let of_tail =
        |block: &Block| matches!(block.stmts.last(), Some(Stmt::Expr(tail, None)) if has_own_type(tail));
    match expr {
        Expr::Path(it) => it.path.get_ident().is_some_and(|name| name != "None"),
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Field(syn::ExprField { base: expr, .. })
        | Expr::Index(syn::ExprIndex { expr, .. }) => has_own_type(expr),
        Expr::Binary(syn::ExprBinary { left, op: BinOp::Shl(_) | BinOp::Shr(_), .. }) => has_own_type(left),
        Expr::Binary(it) => has_own_type(&it.left) || has_own_type(&it.right),
        Expr::MethodCall(call) => {
            known::is_method_of_floats(&call.method.to_string()) && has_own_type(&call.receiver)
        }
        Expr::Cast(it) => !mentions(&it.ty, |word| word == "_"),
        Expr::Block(it) => of_tail(&it.block),
        Expr::If(it) => of_tail(&it.then_branch),
        _ => false,
    }
}

struct Blocks<'a> {
    mutable: &'a HashSet<Ident>,
}

impl VisitMut for Blocks<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        for position in (0..block.stmts.len()).rev() {
            if let Some(rest) = self.without(&block.stmts[position], &block.stmts[position + 1..]) {
                block.stmts.splice(position.., rest);
            }
        }
        visit_mut::visit_block_mut(self, block);
    }
}

impl Blocks<'_> {
    /// The `rest` of a block, with the closure that this statement declares written out.
    fn without(&self, statement: &Stmt, rest: &[Stmt]) -> Option<Vec<Stmt>> {
        let Stmt::Local(syn::Local { attrs, pat: Pat::Ident(name), init: Some(init), .. }) = statement else {
            return None;
        };
        let Expr::Closure(closure) = &*init.expr else { return None };
        let parameters = closure.inputs.iter().map(|input| match input {
            Pat::Type(it) if !mentions(&it.ty, |word| word == "_") => Some(it),
            _ => None,
        });
        let parameters = parameters.collect::<Option<Vec<_>>>()?;
        let (mut inside, mut after) = (Survey::default(), Survey::default());
        inside.visit_expr(&closure.body);
        rest.iter().for_each(|statement| after.visit_stmt(statement));

        let is_parameter = |word: &Ident| {
            parameters.iter().any(|it| mentions(&it.pat, |bound| is_same_variable(bound, word)))
        };
        let may_change = |word: &Ident| {
            !is_parameter(word)
                && (self.mutable.contains(&word.unraw()) || after.bound.contains(&word.unraw()))
        };
        let is_plain = attrs.is_empty()
            && name.mutability.is_none()
            && closure.capture.is_none()
            && closure.asyncness.is_none()
            && closure.lifetimes.is_none();
        let is_typed = match &closure.output {
            ReturnType::Type(_, ty) => referent(ty).is_none() && !mentions(ty, |word| word == "_"),
            ReturnType::Default => has_own_type(&closure.body),
        };
        (is_plain && is_typed && !inside.is_tied_to_its_place && !mentions(&closure.body, may_change))
            .then_some(())?;

        let (mut rest, mut calls) =
            (rest.to_vec(), Calls { name: &name.ident, closure, parameters, count: 0 });
        rest.iter_mut().for_each(|statement| calls.visit_stmt_mut(statement));
        let is_left =
            rest.iter().any(|statement| mentions(statement, |word| word.unraw() == name.ident.unraw()));
        (!is_left && (1..=LARGEST).contains(&(calls.count * inside.expressions))).then_some(rest)
    }
}

/// Replaces calls by a closure's body.
struct Calls<'a> {
    name: &'a Ident,
    closure: &'a ExprClosure,
    parameters: Vec<&'a PatType>,
    count: usize,
}

impl Calls<'_> {
    fn body_for(&self, call: &ExprCall) -> Option<Expr> {
        // An argument's temporaries end with its `let`, so nothing may borrow from them.
        let is_lasting = |(parameter, argument): (&&PatType, &Expr)| {
            !parameter.ty.to_token_stream().to_string().contains(['&', '\''])
                || matches!(argument, Expr::Path(_))
        };
        let is_named = matches!(&*call.func, Expr::Path(it) if it.path.get_ident().is_some_and(|it| is_same_variable(it, self.name)));
        let is_fit = call.args.len() == self.parameters.len()
            && self.parameters.iter().zip(&call.args).all(is_lasting);
        (is_named && is_fit).then_some(())?;

        let given: Vec<_> = (0..call.args.len()).map(|i| names::hygienic(&format!("given_{i}"))).collect();
        let (types, parameters, arguments) =
            (self.parameters.iter().map(|it| &it.ty), &self.parameters, call.args.iter());
        let (result, body) = (names::hygienic("returned"), &self.closure.body);
        let output =
            if let ReturnType::Type(_, ty) = &self.closure.output { Some(ty) } else { None }.into_iter();
        Some(parse_quote_spanned!(call.span()=> ({
            #(let #given: #types = #arguments;)*
            #(let #parameters = #given;)*
            let #result #(: #output)* = #body;
            #result
        })))
    }
}

impl VisitMut for Calls<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        // It would take the closure's captures, and not the closure.
        if matches!(expr, Expr::Closure(ExprClosure { capture: Some(_), .. }) | Expr::Async(_)) {
            return;
        }
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Call(call) = expr
            && let Some(body) = self.body_for(call)
        {
            (*expr, self.count) = (body, self.count + 1);
        }
    }
}
