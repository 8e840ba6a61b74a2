//! A local closure that only does arithmetic, and is only called, is written out at each call. It is then compiled with
//! the code around it.
//!
//! This pass works on syntax, before lowering. It leaves alone any closure whose body could mean something else there.

use super::named;
use crate::syntax::function::Function;
use crate::syntax::spelling::{identifiers, is_float, is_same_variable, last_name, mentions, referent};
use crate::syntax::tokens::never_run;
use crate::syntax::{known, names};
use proc_macro2::Ident;
use quote::quote;
use std::collections::HashSet;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{
    BinOp, Block, Expr, ExprCall, ExprClosure, Pat, PatType, ReturnType, Stmt, parse_quote,
    parse_quote_spanned,
};

/// How many operands all the copies of one closure may have.
const LARGEST: usize = 200;

pub fn write_out(function: &Function, block: &Block) -> Block {
    let (mut block, mut whole) = (block.clone(), Survey::default());
    whole.visit_block(&block);
    let is_shared = |ty| referent(ty).is_some_and(|(_, is_mutable)| !is_mutable);
    let shared = function.parameters.iter().filter(|it| is_shared(&it.ty)).filter_map(|it| it.name());
    let shared = shared.map(Ident::unraw).filter(|name| !whole.bound.contains(name)).collect();
    function.parameters.iter().for_each(|parameter| whole.visit_pat(&parameter.pattern));
    // An item or a macro of the body's own may give a name another meaning.
    if !whole.declares {
        named::expand(&mut block, &whole.bound);
        Blocks { mutable: whole.mutable, shared }.visit_block_mut(&mut block);
    }
    block
}

/// The names that some code binds.
#[derive(Default)]
struct Survey {
    bound: HashSet<Ident>,
    mutable: HashSet<Ident>,
    declares: bool,
}

impl Visit<'_> for Survey {
    fn visit_item(&mut self, _: &syn::Item) {
        self.declares = true;
    }

    /// It may declare an item.
    fn visit_stmt_macro(&mut self, statement: &syn::StmtMacro) {
        self.declares |= !known::is_format_macro(&last_name(&statement.mac.path).to_string());
        self.visit_macro(&statement.mac);
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.bound.insert(pattern.ident.unraw());
        self.mutable.extend(pattern.mutability.map(|_| pattern.ident.unraw()));
        visit::visit_pat_ident(self, pattern);
    }

    /// It may bind any name that it is given.
    fn visit_macro(&mut self, call: &syn::Macro) {
        self.bound.extend(identifiers(call.tokens.clone()).iter().map(Ident::unraw));
    }
}

/// The variables in an expression of operators, floats' methods, `let`s and `if`s, each with whether a part of it is read.
///
/// There are none for any other expression. Such a one makes no temporary that could be borrowed or hold a lock.
fn operands(expr: &Expr) -> Option<Vec<(&Ident, bool)>> {
    fn all<'e>(parts: impl IntoIterator<Item = &'e Expr>) -> Option<Vec<(&'e Ident, bool)>> {
        Some(parts.into_iter().map(operands).collect::<Option<Vec<_>>>()?.concat())
    }
    let within =
        |base| Some(operands(base).filter(|_| is_place(base))?.into_iter().map(|(name, _)| (name, true)));
    match expr {
        Expr::Lit(_) => Some(Vec::new()),
        Expr::Path(it) => Some(Vec::from_iter(it.path.get_ident().map(|name| (name, false)))),
        Expr::Paren(it) => operands(&it.expr),
        Expr::Cast(it) => operands(&it.expr).filter(|_| !mentions(&it.ty, |word| word == "_")),
        Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr: base, .. })
        | Expr::Field(syn::ExprField { base, .. }) => Some(within(base)?.collect()),
        Expr::Index(it) => Some(within(&it.expr)?.chain(operands(&it.index)?).collect()),
        Expr::Unary(it) => operands(&it.expr),
        Expr::Binary(it) if is_arithmetic(it.op) => all([&*it.left, &it.right]),
        Expr::Block(syn::ExprBlock { label: None, block, .. }) => operands_of_block(&block.stmts),
        Expr::If(syn::ExprIf { cond, then_branch, else_branch: Some((_, otherwise)), .. }) => {
            let Expr::Binary(
                test @ syn::ExprBinary {
                    op: BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_), ..
                },
            ) = &**cond
            else {
                return None;
            };
            let branches = typed([operands_of_block(&then_branch.stmts)?, operands(otherwise)?].concat())?;
            Some([all([&*test.left, &test.right])?, branches].concat())
        }
        Expr::MethodCall(call) if known::is_method_of_floats(&call.method.to_string()) => {
            all([&*call.receiver].into_iter().chain(&call.args))
        }
        _ => None,
    }
}

/// The type of a value that has only literals would come from each caller in turn.
fn typed<T>(operands: Vec<T>) -> Option<Vec<T>> {
    (!operands.is_empty()).then_some(operands)
}

fn operands_of_block(statements: &[Stmt]) -> Option<Vec<(&Ident, bool)>> {
    match statements {
        [Stmt::Expr(value, None)] => operands(value),
        [
            Stmt::Local(syn::Local {
                attrs,
                pat,
                init: Some(syn::LocalInit { expr, diverge: None, .. }),
                ..
            }),
            rest @ ..,
        ] => {
            let pattern = if let Pat::Type(typed) = pat { &typed.pat } else { pat };
            let Pat::Ident(syn::PatIdent { ident, by_ref: None, subpat: None, .. }) = pattern else {
                return None;
            };
            let mut later = typed(operands_of_block(rest)?).filter(|_| attrs.is_empty())?;
            later.retain(|(name, _)| !is_same_variable(name, ident));
            Some([typed(operands(expr)?)?, later].concat())
        }
        _ => None,
    }
}

fn is_arithmetic(op: BinOp) -> bool {
    matches!(op, BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_) | BinOp::Rem(_))
}

fn is_place(expr: &Expr) -> bool {
    match expr {
        Expr::Paren(it) => is_place(&it.expr),
        Expr::Unary(it) => matches!(it.op, syn::UnOp::Deref(_)),
        _ => matches!(expr, Expr::Path(_) | Expr::Field(_) | Expr::Index(_)),
    }
}

struct Blocks {
    mutable: HashSet<Ident>,
    /// The parameters that are shared references.
    shared: HashSet<Ident>,
}

impl VisitMut for Blocks {
    fn visit_block_mut(&mut self, block: &mut Block) {
        for position in 0..block.stmts.len() {
            if let Some(written_out) = self.written_out(&block.stmts[position], &block.stmts[position + 1..])
            {
                block.stmts.splice(position.., written_out);
            }
        }
        visit_mut::visit_block_mut(self, block);
    }
}

impl Blocks {
    /// This statement and the `rest` of its block, with the closure that it declares written out.
    fn written_out(&self, statement: &Stmt, rest: &[Stmt]) -> Option<Vec<Stmt>> {
        let Stmt::Local(syn::Local { pat: Pat::Ident(name), init: Some(init), .. }) = statement else {
            return None;
        };
        let mut calls = Calls::of(&name.ident, &init.expr)?;
        let (operands, mut after) = (typed(operands(&calls.closure.body)?)?, Survey::default());
        rest.iter().for_each(|statement| after.visit_stmt(statement));
        let is_named_in = |code: &[Stmt], name: &Ident| {
            code.iter().any(|it| mentions(it, |word| word.unraw() == name.unraw()))
        };
        // A closure captures what a reference in a field points to, and the field can then be assigned.
        let stays = |&(name, is_part): &(&Ident, bool)| {
            let (is_kept, text) = (!is_part || !is_named_in(rest, name), name.unraw());
            calls.parameters.iter().any(|(parameter, _)| is_same_variable(parameter, name))
                || (!self.mutable.contains(&text)
                    && !after.bound.contains(&text)
                    && (is_kept || self.shared.contains(&text)))
        };
        operands.iter().all(stays).then_some(())?;

        let mut rest = rest.to_vec();
        rest.iter_mut().for_each(|statement| calls.visit_stmt_mut(statement));
        (!is_named_in(&rest, &name.ident) && (1..=LARGEST).contains(&(calls.count * operands.len())))
            .then_some(())?;
        // Its body may be what tells rustc the type of a capture.
        let (closure, mut statements) = (calls.closure, rest);
        let checked = never_run(quote!(let _ = #closure;));
        statements.insert(0, parse_quote!({ #checked };));
        Some(statements)
    }
}

/// Replaces calls by a closure's body.
struct Calls<'a> {
    name: &'a Ident,
    closure: &'a ExprClosure,
    parameters: Vec<(&'a Ident, &'a PatType)>,
    /// The calls that have been replaced.
    count: usize,
}

impl<'a> Calls<'a> {
    fn of(name: &'a Ident, value: &'a Expr) -> Option<Self> {
        let Expr::Closure(closure @ ExprClosure { capture: None, asyncness: None, lifetimes: None, .. }) =
            value
        else {
            return None;
        };
        if matches!(&closure.output, ReturnType::Type(_, ty) if !is_float(ty)) {
            return None;
        }
        let parameter = |input: &'a Pat| {
            let Pat::Type(typed) = input else { return None };
            let Pat::Ident(name) = &*typed.pat else { return None };
            (typed.attrs.is_empty() && !mentions(&typed.ty, |word| word == "_"))
                .then_some((&name.ident, typed))
        };
        Some(Self {
            name,
            closure,
            parameters: closure.inputs.iter().map(parameter).collect::<Option<_>>()?,
            count: 0,
        })
    }

    /// Whether it is a call whose arguments make no temporaries, which would end before the body and not after it.
    fn fits(&self, ExprCall { func, args, .. }: &ExprCall) -> bool {
        let is_plain = |argument: &Expr| match argument {
            Expr::Call(inner) => self.fits(inner),
            _ => operands(argument).is_some(),
        };
        matches!(&**func, Expr::Path(it) if it.path.get_ident().is_some_and(|it| is_same_variable(it, self.name)))
            && args.len() == self.parameters.len()
            && args.iter().all(is_plain)
    }
}

impl VisitMut for Calls<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        // It would take the closure's captures, and not the closure.
        if matches!(expr, Expr::Closure(ExprClosure { capture: Some(_), .. }) | Expr::Async(_)) {
            return;
        }
        let fits = matches!(expr, Expr::Call(call) if self.fits(call));
        visit_mut::visit_expr_mut(self, expr);
        let (Expr::Call(call), true) = (&*expr, fits) else { return };
        let given: Vec<_> = (0..call.args.len()).map(|i| names::hygienic(&format!("given_{i}"))).collect();
        let parameters = self.parameters.iter().map(|(_, typed)| typed);
        let (types, arguments, body) =
            (parameters.clone().map(|it| &it.ty), call.args.iter(), &self.closure.body);
        *expr = parse_quote_spanned!(call.span()=> ({
            #(let #given: #types = #arguments;)*
            #(let #parameters = #given;)*
            #body
        }));
        self.count += 1;
    }
}
