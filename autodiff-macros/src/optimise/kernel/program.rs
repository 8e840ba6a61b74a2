//! A loop nest as a linear program: each operation sends its adjoint to its operands, times a slope.

use crate::ir::{BinaryOp, Closure, Expr, ExprId, ExprKind, For, Let, LocalId, Statement};
use crate::syntax::known;

pub struct Kernel<'e> {
    pub nest: Loop<'e>,
    pub variables: Vec<Variable<'e>>,
    pub arrays: Vec<Array<'e>>,
    pub accesses: Vec<Access>,
    pub saves: Vec<Save>,
    pub loans: Vec<Loan<'e>>,
    /// It can run again from its start, so forward mode may first try it without care.
    pub is_repeatable: bool,
    /// One of its functions [may be singular](Function::may_be_singular).
    pub may_be_singular: bool,
    /// The range that must not be empty, because an array is found by an index that only its loop checks.
    pub needs_iterations: Option<&'e Expr>,
}

/// A varying float that is not in an array.
pub struct Variable<'e> {
    pub origin: Origin<'e>,
    pub is_written: bool,
    /// It is only cast, so it may be an integer that merely looks varying.
    pub is_only_cast: bool,
}

pub enum Origin<'e> {
    Inside(LocalId),
    Outside(&'e Expr),
}

/// A sequence of floats that stays where it is throughout the kernel.
pub struct Array<'e> {
    pub base: &'e Expr,
    pub key: Key,
    /// It is a grid, and a loop takes the elements of a row to be adjacent.
    pub is_in_rows: bool,
    pub varies: bool,
    pub is_written: bool,
}

/// A place that a kernel takes once, for its whole loop.
pub struct Loan<'e> {
    pub place: &'e Expr,
    pub tenure: Tenure,
    /// The expressions that name the place through it.
    pub mentions: Vec<ExprId>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tenure {
    Exclusive,
    Shared,
    Copied,
}

/// How an array is indexed. One that takes a row and a column is a grid.
#[derive(Clone, Copy, PartialEq, Default)]
pub enum Key {
    #[default]
    Position,
    Tuple,
    Array,
}

/// One mention of an element.
pub struct Access {
    pub array: usize,
    pub index: Whole,
    /// The loop that it is directly in.
    pub owner: usize,
    pub pattern: AccessPattern,
    pub has_adjoint: bool,
    /// Its values are a slope, and are kept for the whole loop at once, if this would receive anything.
    pub held_for: Option<Sink>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum AccessPattern {
    /// Each iteration has the next element, so the reverse loop runs over a slice.
    Consecutive,
    /// Each iteration reads the same element, so its adjoint is summed in a register.
    Repeated,
    Scattered,
}

/// An integer, as the reverse loop computes it.
#[derive(Clone, PartialEq)]
pub enum Whole {
    Literal(isize),
    Saved(usize),
    /// How many iterations of this loop came before.
    Iteration(usize),
    Binary(BinaryOp, Box<Whole>, Box<Whole>),
    /// The lesser of two counts, which are compared without sign.
    Least(Box<Whole>, Box<Whole>),
}

/// A number that the forward loop saves for the reverse.
pub struct Save {
    pub is_real: bool,
    /// The loop that saves it once each time that it runs; otherwise it is saved every time it is computed.
    pub once_for: Option<usize>,
    pub is_used: bool,
}

pub struct Loop<'e> {
    pub id: usize,
    /// The `for`, or the call that consumes an iterator.
    pub expr: &'e Expr,
    pub source: &'e Expr,
    pub form: LoopForm<'e>,
    pub before: Vec<Operation<'e>>,
    pub count: Count,
    pub body: Vec<Operation<'e>>,
    pub probe: Option<Probe<'e>>,
}

impl Loop<'_> {
    /// Whether every iteration runs the same operations.
    pub fn is_straight(&self) -> bool {
        self.probe.is_none() && !self.body.iter().any(Operation::is_control)
    }
}

/// How a loop finds out that an iteration would change nothing: what it does with each operation of a block.
pub type Probe<'e> = Vec<Glance<'e>>;

pub enum Glance<'e> {
    Run,
    /// What is `compared` must be numbers. A branch without a probe has an effect.
    Branch {
        compared: Vec<&'e Expr>,
        branches: [Option<Probe<'e>>; 2],
    },
    /// A `max` or `min` whose result replaces the operand at this position. That is no effect if the operand wins.
    Contest(usize),
    /// The store of that result.
    Pass,
}

pub enum Count {
    /// Negative if there are no iterations.
    Replayed(Whole),
    Saved,
}

pub enum LoopForm<'e> {
    For(&'e For),
    ForEach(&'e Closure),
    /// `.map(closure)` and then `.sum()`, or `.collect()` if the loop is the whole kernel.
    Map {
        map: &'e Expr,
        closure: &'e Closure,
        item: Operand<'e>,
        is_collected: bool,
    },
    /// Each accumulator's variable and next value. Several are a `tuple`, in a loop that is the whole kernel.
    Fold {
        closure: &'e Closure,
        accumulators: Vec<(usize, Operand<'e>)>,
        tuple: Option<&'e Expr>,
    },
}

pub enum Operation<'e> {
    /// Nothing in it varies.
    Plain(&'e Statement),
    PlainTail(&'e Expr),
    /// The kernel only runs if no hand-written `Deref` can stand between this value and its fields.
    AssumeFields(&'e Expr),
    /// Evaluates a constant into a temporary.
    Constant {
        temporary: usize,
        expr: &'e Expr,
    },
    SaveWhole {
        save: usize,
        source: WholeSource<'e>,
    },
    Apply {
        temporary: usize,
        expr: &'e Expr,
        operands: Vec<Operand<'e>>,
        rule: Rule,
    },
    Define {
        binding: &'e Let,
        variable: usize,
        value: Operand<'e>,
    },
    /// `place = value`, or with a rule over those two, `place += value` and the like.
    Store {
        expr: &'e Expr,
        place: Operand<'e>,
        value: Operand<'e>,
        rule: Option<Rule>,
    },
    /// With a `temporary`, each branch has a value.
    If {
        condition: &'e Expr,
        temporary: Option<usize>,
        branches: [Branch<'e>; 2],
    },
    /// Its result, if it has one, goes to the temporary.
    Loop(usize, Loop<'e>),
}

impl Operation<'_> {
    pub fn is_control(&self) -> bool {
        matches!(self, Self::If { .. } | Self::Loop(..))
    }
}

pub struct Branch<'e> {
    pub body: Vec<Operation<'e>>,
    pub value: Option<Operand<'e>>,
}

pub enum WholeSource<'e> {
    Value(&'e Expr),
    Temporary(usize),
    Length(&'e Expr),
    Stride { array: usize, axis: usize },
}

#[derive(Clone)]
pub struct Operand<'e> {
    pub code: Code<'e>,
    pub sink: Sink,
    /// The element that it is, even if that is constant.
    pub element: Option<(&'e Expr, Whole)>,
    /// The source, whose invariance is that of the value.
    pub expr: &'e Expr,
}

#[derive(Clone)]
pub enum Code<'e> {
    /// A place or literal, which can be named twice.
    Inline(&'e Expr),
    /// An element of a grid, which can too.
    InGrid(&'e Expr),
    /// An element whose index is in a temporary.
    Indexed(&'e Expr, usize),
    Temporary(usize),
}

/// Where an adjoint goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Sink {
    Constant,
    Temporary(usize),
    Variable(usize),
    Element(usize),
}

/// A function of floats. Those that have slopes of a cheaper form than a saved partial are told apart.
#[derive(Clone, PartialEq)]
pub enum Function {
    Arithmetic(BinaryOp),
    Neg,
    Cast,
    MulAdd,
    Max,
    Min,
    Powi,
    /// Any other method, by its name.
    Method(String),
}

impl Function {
    /// Whether it has a kink or a root, through which only the tape follows a second derivative.
    pub fn may_be_singular(&self, operands: &[&Expr]) -> bool {
        let is_other_power = |it: &&Expr| matches!(&it.kind, ExprKind::Literal(syn::Lit::Float(it)) if it.base10_parse::<f32>().is_ok_and(|it| it != 0.5));
        match self.name().as_str() {
            "powf" => !operands.last().is_some_and(is_other_power),
            name => known::lists("abs acos acosh asin copysign hypot max min sqrt", name),
        }
    }

    pub fn method(name: String) -> Self {
        [Self::MulAdd, Self::Max, Self::Min, Self::Powi]
            .into_iter()
            .find(|it| it.name() == name)
            .unwrap_or(Self::Method(name))
    }

    /// Whether it is likely to be a call of the math library, and not a few instructions.
    pub fn is_called(&self) -> bool {
        matches!(self, Self::Method(name) if !["abs", "sqrt", "recip", "clamp"].contains(&name.as_str()))
    }

    /// Its name among the runtime's `partials`, if it is there.
    pub fn name(&self) -> String {
        match self {
            Self::Arithmetic(op) => format!("{op:?}").to_lowercase(),
            Self::Method(name) => name.clone(),
            Self::Neg => "neg".into(),
            Self::MulAdd => "mul_add".into(),
            Self::Max => "max".into(),
            Self::Min => "min".into(),
            Self::Powi => "powi".into(),
            Self::Cast => String::new(),
        }
    }
}

/// The derivative of one operation.
pub struct Rule {
    pub function: Function,
    /// One for each operand that varies.
    pub slopes: Vec<Option<Slope>>,
    /// The saves that take the value of an operand, and those that take a partial, by position.
    pub saved_operands: Vec<(usize, usize)>,
    pub saved_partials: Vec<(usize, usize)>,
}

#[derive(Clone)]
pub enum Slope {
    Literal(f64),
    Saved(usize),
    Held(usize),
    Reciprocal(Box<Slope>),
    /// One minus another.
    Complement(Box<Slope>),
    /// The sum or the difference of two others.
    Combined(BinaryOp, Box<[Slope; 2]>),
}
