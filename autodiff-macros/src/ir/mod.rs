//! The small language that every pass speaks.
//!
//! It is a tree with the source's own control flow, because the derivative runs the primal exactly as
//! written. Names are resolved, sugar is gone, and the passes keep what they learn in tables indexed by
//! [`ExprId`] and [`LocalId`].

mod flows;
mod walk;

pub use flows::Matching;

use crate::syntax::operator::{Operator, Subject};
use crate::syntax::spelling::{is_item_of, last_name};
use proc_macro2::{Ident, Span, TokenStream};
use syn::Member;

/// A function, or the closure given to an operator.
pub struct Body {
    pub locals: Vec<Local>,
    pub parameters: Vec<Parameter>,
    /// Receives the function's result.
    pub result: LocalId,
    /// The type of that result, as a function's signature spells it.
    pub output: Option<syn::Type>,
    pub value: Expr,
    /// It is an operator's closure, in which any name may be a variable of the code around it.
    pub is_of_operator: bool,
    /// The captures of such a closure that vary for an operator around it.
    pub varying_captures: Vec<LocalId>,
    pub expression_count: usize,
    /// The macros that were taken for std's, by their bare names.
    pub std_macros: Vec<Ident>,
    /// Those of marked modules that were expanded, each with the rules that it was taken to have.
    pub outside_macros: Vec<(Ident, TokenStream)>,
    /// The macros that it defines, each with the variables that it names.
    pub own_macros: Vec<(Ident, Vec<LocalId>)>,
}

pub struct Parameter {
    pub pattern: Pattern,
    pub ty: Option<syn::Type>,
    pub is_wrt: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct LocalId(pub usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ExprId(pub usize);

pub struct Local {
    pub name: Ident,
    pub kind: LocalKind,
    pub is_mutable: bool,
    /// Some expression, macro or format string names it.
    pub is_mentioned: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LocalKind {
    Variable,
    /// A name that an operator's closure takes from the code around it.
    Capture,
    /// Not a variable: it stands for the value of a loop or labelled block, or a function's result.
    Result,
    /// Not a variable: it stands for a closure or function value, which varies if it must be differentiated.
    Callable,
    /// Not a variable: it stands for a temporary, which varies if a varying value may be written to it.
    Temporary,
    /// The same for the receiver of a setter, which varies only if a setter is given a varying value.
    Builder,
}

pub struct Expr {
    pub id: ExprId,
    pub kind: ExprKind,
    /// Where errors point: the operator, the callee's name, or else the start.
    pub span: Span,
}

pub enum ExprKind {
    Literal(syn::Lit),
    /// A constant, static or unit variant.
    Item(syn::ExprPath),
    /// A function named as a value.
    Function(syn::ExprPath, LocalId),
    Local(LocalId),

    Field(Box<Expr>, Member),
    Index(Box<Expr>, Box<Expr>),
    Deref(Box<Expr>),
    Borrow {
        is_mutable: bool,
        place: Box<Expr>,
    },
    /// A new value that is borrowed mutably, as in `&mut Vec::new()`, with the local that stands for it.
    Lent(LocalId, Box<Expr>),

    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// A comparison, `&&` or `||`.
    Test(syn::BinOp, Box<Expr>, Box<Expr>),
    Cast(Box<Expr>, Box<syn::Type>),
    Range(Option<Box<Expr>>, syn::RangeLimits, Option<Box<Expr>>),
    /// The least length of these arrays, which their types tell.
    Length(Vec<Measured>),
    /// `place = value`, or with an operator, `place += value`.
    Assign {
        op: Option<BinaryOp>,
        place: Box<Expr>,
        value: Box<Expr>,
    },

    Call(Call),
    /// `without_derivative(value)`.
    Detach(syn::ExprPath, Box<Expr>),
    Construct(Construct),
    /// `[element; count]` or `vec![element; count]`.
    Repeat {
        is_vec: bool,
        element: Box<Expr>,
        count: Box<Expr>,
    },
    Closure(Closure),

    Block(Option<Target>, Block),
    If {
        condition: Box<Expr>,
        then: Block,
        otherwise: Option<Box<Expr>>,
    },
    /// `let pattern = scrutinee`, in a condition.
    Let(Pattern, Box<Expr>),
    Match(Box<Expr>, Vec<Arm>),
    /// `while` is a loop over an `if`.
    Loop(Target, Block),
    For(For),
    Exit(Exit),
    /// `operand?`, which leaves for `result`.
    Try {
        result: LocalId,
        operand: Box<Expr>,
    },

    /// A macro that only reads its arguments, such as `println!` or `assert!`.
    Format {
        path: syn::Path,
        arguments: Vec<(Option<Ident>, Expr)>,
    },
    /// Code that is not understood. It runs as written, provided that nothing it mentions varies.
    Opaque {
        tokens: TokenStream,
        mentions: Vec<LocalId>,
        /// The variables whose names follow a dot. They are most likely members, but a macro has its own syntax.
        namesakes: Vec<LocalId>,
        what: String,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum UnaryOp {
    Neg,
    Not,
}

/// Named as the traits of `std::ops` are.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
}

pub struct Measured {
    pub array: Expr,
    /// The method that the source called on it, which was taken for that of slices.
    pub method: Option<Ident>,
}

pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<Expr>,
    /// It stands for the closure that the call gives, which must be differentiated even if the arguments are constant.
    pub made: Option<LocalId>,
}

pub enum Callee {
    Function(syn::ExprPath),
    /// `Type::function`, `Trait::method` and the like.
    Associated(syn::ExprPath),
    Method {
        receiver: Box<Expr>,
        name: Ident,
        turbofish: Option<syn::AngleBracketedGenericArguments>,
    },
    /// A closure or function value.
    Value(Box<Expr>),
    Operator(Box<Nested>),
}

/// An operator such as `gradient!`. Its call's arguments are each value and its direction, and then a borrow of each capture.
pub struct Nested {
    pub operator: Operator,
    /// The macro, as it was named.
    pub path: syn::Path,
    pub subject: Subject,
    pub are_directed: Vec<bool>,
    pub captures: Vec<LocalId>,
}

impl Nested {
    /// Tells apart whatever stands for each of those arguments.
    #[allow(clippy::type_complexity, reason = "they are the values with their directions, and the captures")]
    pub fn split<'p, T>(&self, parts: &'p [T]) -> (Vec<(&'p T, Option<&'p T>)>, &'p [T]) {
        let (given, captures) = parts.split_at(parts.len() - self.captures.len());
        let mut given = given.iter();
        let pairs = self
            .are_directed
            .iter()
            .filter_map(|&it| Some((given.next()?, it.then(|| given.next()).flatten())));
        (pairs.collect(), captures)
    }
}

pub struct Construct {
    pub form: Form,
    pub fields: Vec<(Member, Expr)>,
    /// The `..base` of a struct.
    pub base: Option<Box<Expr>>,
}

pub enum Form {
    Tuple,
    Array,
    Vec,
    /// A struct or variant; `is_call` if it is written as `Path(a, b)`, and may be a function's call.
    Named {
        path: syn::ExprPath,
        is_call: bool,
    },
}

pub struct Closure {
    pub span: Span,
    pub this: LocalId,
    pub result: LocalId,
    pub is_move: bool,
    pub parameters: Vec<(Pattern, Option<syn::Type>)>,
    pub output: Option<syn::Type>,
    pub captures: Vec<LocalId>,
    /// It is given to a method that, in std, only wants a discrete answer from it.
    pub is_predicate: bool,
    /// It is a predicate whose parameters are references, which may be mutable for no reason.
    pub is_lent_items: bool,
    /// It is given to a function named like rayon's `join`, which uses another thread only if it writes to no capture.
    pub is_joined: bool,
    /// It is given to the `map` of what seems to be an array. rustc checks that.
    pub maps_array: bool,
    /// Its source, if it is the residual of `at_root`, which differentiates it once more.
    pub residual: Option<Box<syn::ExprClosure>>,
    pub body: Box<Expr>,
}

/// What `break` and `continue` leave.
pub struct Target {
    pub label: Option<syn::Lifetime>,
    pub result: LocalId,
}

pub struct For {
    pub target: Target,
    pub pattern: Pattern,
    pub source: Box<Expr>,
    pub body: Block,
}

pub struct Exit {
    pub kind: ExitKind,
    pub label: Option<syn::Lifetime>,
    pub result: LocalId,
    pub value: Option<Box<Expr>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExitKind {
    Break,
    Continue,
    Return,
}

pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

pub struct Block {
    pub statements: Vec<Statement>,
    pub tail: Option<Box<Expr>>,
    pub is_unsafe: bool,
    /// The braces, whose edition decides when the tail's temporaries are dropped.
    pub span: Span,
}

#[allow(clippy::large_enum_variant, reason = "most statements are expressions")]
pub enum Statement {
    Let(Box<Let>),
    Expr(Expr),
    Item(Box<syn::Item>),
}

pub struct Let {
    pub pattern: Pattern,
    pub ty: Option<syn::Type>,
    pub value: Option<Expr>,
    pub otherwise: Option<Block>,
}

/// A pattern runs on the primal as written. The shadow follows each binding's path.
pub struct Pattern {
    pub written: syn::Pat,
    pub bindings: Vec<Binding>,
}

pub struct Binding {
    pub local: LocalId,
    /// From the scrutinee to what is bound; `None` if the alternatives of an or-pattern disagree.
    pub path: Option<Vec<Step>>,
    /// `ref` or `ref mut`, with whether it is mutable.
    pub by_reference: Option<bool>,
    /// It is a bare name in a pattern that can fail, and so may be a constant or a variant. rustc tells which.
    pub may_be_constant: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Step {
    Deref,
    /// `variant` is the last segment of the pattern's path, or empty for a tuple.
    Field {
        variant: String,
        name: String,
    },
    FromStart(usize),
    FromEnd(usize),
    Between(usize, usize),
}

impl Body {
    pub fn local(&self, id: LocalId) -> &Local {
        &self.locals[id.0]
    }

    pub fn local_ids(&self) -> impl Iterator<Item = LocalId> + use<> {
        (0..self.locals.len()).map(LocalId)
    }
}

impl For {
    /// Whether it ends only when its source does.
    pub fn takes_every_item(&self) -> bool {
        let goes_on = |exit: &Expr| match &exit.kind {
            ExprKind::Exit(exit) => exit.kind == ExitKind::Continue && exit.result == self.target.result,
            _ => false,
        };
        self.body.children().into_iter().flat_map(Expr::exits).all(goes_on)
    }
}

impl Pattern {
    /// The variable, if this is just `x` or `mut x`.
    pub fn as_variable(&self) -> Option<LocalId> {
        match (&self.written, self.bindings.as_slice()) {
            (syn::Pat::Ident(name), [only]) if name.by_ref.is_none() && name.subpat.is_none() => {
                Some(only.local)
            }
            _ => None,
        }
    }

    pub fn locals(&self) -> impl Iterator<Item = LocalId> {
        self.bindings.iter().map(|binding| binding.local)
    }
}

impl Expr {
    pub fn as_local(&self) -> Option<LocalId> {
        if let ExprKind::Local(local) = self.kind { Some(local) } else { None }
    }

    pub fn as_call(&self) -> Option<&Call> {
        if let ExprKind::Call(call) = &self.kind { Some(call) } else { None }
    }

    /// What this field, element or referent is a part of.
    pub fn base(&self) -> Option<&Expr> {
        match &self.kind {
            ExprKind::Field(base, _) | ExprKind::Index(base, _) | ExprKind::Deref(base) => Some(base),
            _ => None,
        }
    }

    /// This place, and then each place that it is a part of.
    pub fn bases(&self) -> impl Iterator<Item = &Expr> {
        std::iter::successors(Some(self), |place| place.base())
    }

    /// The variable or temporary that this place is in.
    pub fn root(&self) -> &Expr {
        self.bases().last().unwrap_or(self)
    }

    /// Whether a `let` of this expression could keep a temporary alive, as in `let v = { &make() };`.
    pub fn extends_temporaries(&self) -> bool {
        use ExprKind::*;
        match self.kind {
            Borrow { .. } => true,
            Construct(_) | Cast(..) | Block(..) | If { .. } | Match(..) => {
                self.sources().into_iter().any(Self::extends_temporaries)
            }
            _ => false,
        }
    }

    /// Whether this step holds code that the passes do not see, which may write to any variable that it names.
    pub fn is_unseen(&self) -> bool {
        matches!(
            self.kind,
            ExprKind::Opaque { .. } | ExprKind::Call(Call { callee: Callee::Operator(_), .. })
        )
    }

    pub fn is_place(&self) -> bool {
        self.as_local().is_some() || self.base().is_some()
    }
}

impl Callee {
    pub fn name(&self) -> Option<&Ident> {
        match self {
            Self::Function(path) | Self::Associated(path) => Some(last_name(&path.path)),
            Self::Method { name, .. } => Some(name),
            Self::Value(_) | Self::Operator(_) => None,
        }
    }
}

impl Call {
    /// The receiver and the closure of `receiver.map(|item| ..)`.
    pub fn as_map(&self) -> Option<(&Expr, &Closure)> {
        match (&self.callee, self.arguments.as_slice()) {
            (
                Callee::Method { receiver, name, turbofish: None },
                [Expr { kind: ExprKind::Closure(closure), .. }],
            ) if name == "map" && closure.parameters.len() == 1 => Some((receiver, closure)),
            _ => None,
        }
    }

    /// The receiver of a method, or the value that is called.
    pub fn receiver(&self) -> Option<&Expr> {
        match &self.callee {
            Callee::Method { receiver, .. } | Callee::Value(receiver) => Some(receiver),
            Callee::Function(_) | Callee::Associated(_) | Callee::Operator(_) => None,
        }
    }

    /// The variable that holds the closure or function.
    pub fn called_variable(&self) -> Option<LocalId> {
        if let Callee::Value(callee) = &self.callee { callee.as_local() } else { None }
    }

    /// The receiver, if there is one, and then the arguments.
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        self.receiver().into_iter().chain(&self.arguments)
    }

    /// Whether it is spelled `Box::new`, `Rc::new` or `Arc::new`.
    pub fn makes_pointer(&self) -> bool {
        matches!(&self.callee, Callee::Associated(it) if is_item_of(&it.path, &["Box", "Rc", "Arc"], "new"))
    }

    /// The receiver and name, if this is a method call.
    pub fn as_method(&self) -> Option<(&Expr, String)> {
        match &self.callee {
            Callee::Method { receiver, name, .. } => Some((receiver, name.to_string())),
            _ => None,
        }
    }
}

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => syn::ext::IdentExt::unraw(name).to_string(),
        Member::Unnamed(position) => position.index.to_string(),
    }
}
