//! From `syn` to the IR: names are resolved, and sugar is removed.

mod alternatives;
mod expected;
mod expression;
mod flow;
mod items;
mod listing;
mod local_macro;
mod macros;
mod operator;
mod outside;
mod pattern;
mod reborrows;
mod tuples;
mod undifferentiated;

pub use outside::Outside;

use crate::ir::{Block, Body, Expr, ExprId, ExprKind, Local, LocalId, LocalKind, Parameter};
use crate::syntax::Errors;
use crate::syntax::function::Function;
use crate::syntax::spelling::is_same_variable;
use local_macro::LocalMacro;
use proc_macro2::{Ident, Span};

/// The passes recurse over the tree, and must not overflow the compiler's stack.
const DEEPEST: usize = 256;

pub fn function(function: &Function, block: &syn::Block, outside: Outside, errors: &mut Errors) -> Body {
    let (macros, is_lenient) = (outside.0, function.options.is_lenient);
    let mut lowerer = Lowerer { macros, is_lenient, ..Lowerer::new(errors, false) };
    let parameters = function.parameters.iter().map(|parameter| {
        let (pattern, ty) = (lowerer.irrefutable(&parameter.pattern), Some(function.type_of(parameter)));
        lowerer.note_exclusive(&pattern, ty.as_ref(), None);
        Parameter { pattern, ty, is_wrt: parameter.is_wrt }
    });
    let parameters = parameters.collect();
    let is_unsafe = matches!(function.signature.safety, syn::Safety::Unsafe(_));
    let block = Block { is_unsafe, ..lowerer.block(&expected::annotated(block, &function.output())) };
    let value = lowerer.make(block.span, ExprKind::Block(None, block));
    Body { output: Some(function.output()), ..lowerer.finish(parameters, value) }
}

/// The closure given to an operator: its parameters vary, and its captures start as constants.
///
/// Inside a derivative the `known` captures are given, each with whether it varies there.
pub fn closure(closure: &syn::ExprClosure, known: &[(&Ident, bool)], errors: &mut Errors) -> Body {
    let (mut lowerer, mut varying_captures) = (Lowerer::new(errors, true), Vec::new());
    for &(name, varies) in known {
        let local = lowerer.new_local(name.clone(), LocalKind::Capture, false);
        lowerer.scope.push(local);
        varying_captures.extend(varies.then_some(local));
    }
    let parameters = closure.inputs.iter().map(|input| {
        let (pattern, ty) = lowerer.typed(input, false);
        Parameter { pattern, ty, is_wrt: true }
    });
    let parameters = parameters.collect();
    let value = lowerer.expr(&closure.body);
    Body { is_of_operator: true, varying_captures, ..lowerer.finish(parameters, value) }
}

struct Lowerer<'e> {
    errors: &'e mut Errors,
    locals: Vec<Local>,
    /// The variables in scope, innermost last.
    scope: Vec<LocalId>,
    /// The variables that are spelled as mutable references.
    exclusive: Vec<LocalId>,
    macros: Vec<LocalMacro>,
    own_macros: Vec<(Ident, Vec<LocalId>)>,
    std_macros: Vec<Ident>,
    /// What the body imports from outside std.
    imports: Vec<syn::UseTree>,
    /// The loops and labelled blocks around this point, within the innermost closure.
    targets: Vec<OpenTarget>,
    /// The closures around this point; the first is the function itself.
    frames: Vec<Frame>,
    may_capture: bool,
    is_lenient: bool,
    expression_count: usize,
    depth: usize,
}

struct OpenTarget {
    label: Option<syn::Lifetime>,
    result: LocalId,
    is_loop: bool,
}

struct Frame {
    /// Also the first local that belongs to it.
    result: LocalId,
    captures: Vec<LocalId>,
}

impl<'e> Lowerer<'e> {
    fn new(errors: &'e mut Errors, may_capture: bool) -> Self {
        let mut lowerer = Self {
            errors,
            locals: Vec::new(),
            scope: Vec::new(),
            exclusive: Vec::new(),
            macros: Vec::new(),
            own_macros: Vec::new(),
            std_macros: Vec::new(),
            imports: Vec::new(),
            targets: Vec::new(),
            frames: Vec::new(),
            may_capture,
            is_lenient: false,
            expression_count: 0,
            depth: 0,
        };
        let result = lowerer.stand_in(LocalKind::Result);
        lowerer.frames.push(Frame { result, captures: Vec::new() });
        lowerer
    }

    fn finish(self, parameters: Vec<Parameter>, value: Expr) -> Body {
        let (result, expression_count) = (self.frames[0].result, self.expression_count);
        let expanded = self.macros.into_iter().filter(|it| it.is_outside && it.is_expanded.get());
        Body {
            locals: self.locals,
            parameters,
            result,
            output: None,
            value,
            is_of_operator: false,
            varying_captures: Vec::new(),
            expression_count,
            own_macros: self.own_macros,
            std_macros: self.std_macros,
            outside_macros: expanded.map(|it| (it.name, it.tokens)).collect(),
        }
    }

    fn make(&mut self, span: Span, kind: ExprKind) -> Expr {
        self.expression_count += 1;
        Expr { id: ExprId(self.expression_count - 1), kind, span }
    }

    fn new_local(&mut self, name: Ident, kind: LocalKind, is_mutable: bool) -> LocalId {
        self.locals.push(Local { name, kind, is_mutable, is_mentioned: false });
        LocalId(self.locals.len() - 1)
    }

    fn stand_in(&mut self, kind: LocalKind) -> LocalId {
        self.new_local(Ident::new("_", Span::call_site()), kind, false)
    }

    /// A variable name that is not the user's.
    fn fresh_name(&mut self, role: &str) -> Ident {
        self.expression_count += 1;
        crate::syntax::names::hygienic(&format!("{role}_{}", self.expression_count))
    }

    /// The result of the innermost closure or function.
    fn result(&self) -> LocalId {
        self.frames.last().expect("the function's frame stays").result
    }

    fn scoped<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> R {
        let (variables, macros) = (self.scope.clone(), self.macros.len());
        let lowered = lower(self);
        self.scope = variables;
        self.macros.truncate(macros);
        lowered
    }

    /// The variable that a name means here.
    fn local_named(&self, name: &Ident) -> Option<LocalId> {
        self.scope.iter().copied().rfind(|it| is_same_variable(&self.locals[it.0].name, name))
    }

    /// The same, for a use of it.
    fn resolve(&mut self, name: &Ident) -> Option<LocalId> {
        let local = self.local_named(name)?;
        self.note_use(local);
        Some(local)
    }

    /// In an operator's closure, the variable of the surrounding code that has this name.
    fn capture(&mut self, name: &Ident) -> LocalId {
        let is_it = |local: &Local| local.kind == LocalKind::Capture && is_same_variable(&local.name, name);
        let known = self.locals.iter().position(is_it).map(LocalId);
        let local = known.unwrap_or_else(|| self.new_local(name.clone(), LocalKind::Capture, false));
        self.note_use(local);
        local
    }

    fn note_use(&mut self, local: LocalId) {
        self.locals[local.0].is_mentioned = true;
        let is_capture = self.locals[local.0].kind == LocalKind::Capture;
        for frame in &mut self.frames[1..] {
            if (is_capture || local < frame.result) && !frame.captures.contains(&local) {
                frame.captures.push(local);
            }
        }
    }
}
