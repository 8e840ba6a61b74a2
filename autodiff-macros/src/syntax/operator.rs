//! The arguments of `gradient!` and the other operators.

use super::configuration::Configured;
use super::spelling::last_name;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident};
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Result, Token};

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Gradient,
    ValueAndGradient,
    Vjp,
    Jvp,
    Jacobian,
    Hessian,
    Hvp,
    GradientAndHvp,
    SparseJacobian,
    SparseHessian,
}

/// Each operator, with the name of its macro and the runtime's type for its run.
const OPERATORS: [(Operator, &str, &str); 10] = [
    (Operator::Gradient, "gradient", "Reverse"),
    (Operator::ValueAndGradient, "value_and_gradient", "Reverse"),
    (Operator::Vjp, "vjp", "Reverse"),
    (Operator::Jvp, "jvp", "Forward"),
    (Operator::Jacobian, "jacobian", "FirstOrder"),
    (Operator::Hessian, "hessian", "SecondOrder"),
    (Operator::Hvp, "hvp", "Directional"),
    (Operator::GradientAndHvp, "gradient_and_hvp", "Directional"),
    (Operator::SparseJacobian, "sparse_jacobian", "Patterned"),
    (Operator::SparseHessian, "sparse_hessian", "SecondOrder"),
];

impl Operator {
    pub fn named(name: &str) -> Option<Self> {
        OPERATORS.iter().find(|it| it.1 == name).map(|it| it.0)
    }

    pub fn name(self) -> Ident {
        format_ident!("{}", OPERATORS[self as usize].1)
    }

    pub fn run(self) -> Ident {
        format_ident!("{}", OPERATORS[self as usize].2)
    }

    pub fn is_sparse(self) -> bool {
        matches!(self, Self::SparseJacobian | Self::SparseHessian)
    }

    pub fn takes_directions(self) -> bool {
        self == Self::Jvp || self.is_paired()
    }

    /// Whether it takes the derivative of a gradient along a direction.
    pub fn is_paired(self) -> bool {
        matches!(self, Self::Hvp | Self::GradientAndHvp)
    }

    pub fn order(self) -> u8 {
        if self.is_paired() || matches!(self, Self::Hessian | Self::SparseHessian) { 2 } else { 1 }
    }
}

pub struct Invocation {
    pub subject: Subject,
    /// The matrix of `subject => &mut matrix`.
    pub destination: Option<Expr>,
    pub arguments: Vec<Argument>,
}

pub enum Subject {
    Path(syn::ExprPath),
    Closure(syn::ExprClosure),
}

/// `value`, or `value => direction`. For a gradient, the direction is a buffer.
pub struct Argument {
    pub value: Expr,
    pub direction: Option<Expr>,
}

impl Parse for Invocation {
    fn parse(input: ParseStream) -> Result<Self> {
        let subject = Subject::from_expr(Expr::configured(input.parse()?))?;
        let destination = after_arrow(input)?;
        let mut arguments: Vec<Argument> = Vec::new();
        while !input.is_empty() {
            input.parse::<Token![,]>()?;
            if !input.is_empty() {
                arguments.push(Argument { value: input.parse()?, direction: after_arrow(input)? });
            }
        }
        if let Subject::Closure(closure) = &subject
            && closure.inputs.len() != arguments.len()
        {
            let message = format!(
                "give one argument for each of the closure's parameters: it takes {}, and is given {}",
                closure.inputs.len(),
                arguments.len()
            );
            return Err(Error::new(closure.inputs_begin.span, message));
        }
        Ok(Self { subject, destination, arguments })
    }
}

fn after_arrow(input: ParseStream) -> Result<Option<Expr>> {
    input.parse::<Option<Token![=>]>>()?.map(|_| input.parse()).transpose()
}

impl ToTokens for Subject {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::Path(path) => path.to_tokens(tokens),
            Self::Closure(closure) => closure.to_tokens(tokens),
        }
    }
}

impl Subject {
    fn from_expr(expr: Expr) -> Result<Self> {
        match expr {
            Expr::Path(path) if last_name(&path.path) != "Self" => Ok(Self::Path(path)),
            Expr::Closure(closure) => Ok(Self::Closure(closure)),
            Expr::Group(inner) => Self::from_expr(*inner.expr),
            Expr::Paren(inner) => Self::from_expr(*inner.expr),
            other => Err(Error::new_spanned(
                other,
                "expected a function's path or a closure, then its arguments: `gradient!(f, x)`",
            )),
        }
    }
}
