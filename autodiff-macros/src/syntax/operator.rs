//! The arguments of `gradient!` and the other operators.

use super::configuration::Configured;
use super::spelling::last_name;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Result, Token};

pub struct Invocation {
    pub subject: Subject,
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
        let mut arguments: Vec<Argument> = Vec::new();
        while !input.is_empty() {
            input.parse::<Token![,]>()?;
            if !input.is_empty() {
                let value = input.parse()?;
                let direction = input.parse::<Option<Token![=>]>>()?.map(|_| input.parse()).transpose()?;
                arguments.push(Argument { value, direction });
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
        Ok(Self { subject, arguments })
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
