//! Macro calls in a body: std's are understood, local ones are expanded, and the rest are opaque.

use super::Lowerer;
use super::local_macro::{Expander, Position, as_expression};
use crate::ir::{Expr, ExprKind, Form, LocalId};
use crate::syntax::configuration::Configured;
use crate::syntax::known;
use crate::syntax::operator::Operator;
use crate::syntax::spelling::{last_name, mentions, ungrouped};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Token, parse_quote_spanned};

type Arguments = Punctuated<syn::Expr, Token![,]>;

impl Lowerer<'_> {
    pub(super) fn macro_call(&mut self, call: &syn::Macro, is_statement: bool) -> Expr {
        let name = last_name(&call.path);
        if let Some(expanded) = self.expand(call, Position::Expression) {
            return self.expr(&as_expression(expanded, name.span()));
        }
        let understood = match name.to_string().as_str() {
            "vec" | "matches" | "dbg" if !self.assume_of_std(&call.path) => None,
            "vec" => self.vec_macro(call),
            "matches" => self.matches_macro(call),
            "dbg" => self.dbg_macro(call),
            "smallvec" => self.moving_macro(call),
            "concatenate" | "stack" => self.joining_macro(call),
            "azip" => self.zip_macro(call),
            name if known::is_listing_macro(name) => self.listing_macro(call),
            name if known::is_format_macro(name) || (is_statement && known::is_log_macro(name)) => {
                self.format_macro(call)
            }
            name => Operator::named(name).filter(|it| !it.is_sparse()).and_then(|it| self.operator(it, call)),
        };
        understood.unwrap_or_else(|| self.opaque(call, format!("the macro `{name}!`")))
    }

    /// One in braces at the end of a block. It keeps a block, since rustc would drop a last semicolon of an expression.
    pub(super) fn last_macro_call(&mut self, call: &syn::Macro) -> Expr {
        let mut lowered = self.macro_call(call, false);
        if let ExprKind::Opaque { tokens, .. } = &mut lowered.kind {
            *tokens = quote::quote!({ #tokens });
        }
        lowered
    }

    /// Whether this path may name std's macro. If it is a bare name, the derivative must check that it does.
    fn assume_of_std(&mut self, path: &syn::Path) -> bool {
        let Some(name) = path.get_ident() else {
            return path.segments.len() == 2
                && ["std", "core", "alloc"].iter().any(|it| path.segments[0].ident == it);
        };
        if !self.std_macros.contains(name) {
            self.std_macros.push(name.clone());
        }
        !self.imports.iter().any(|import| mentions(import, |word| word == name))
    }

    /// The expansion, if this calls a `macro_rules!` that the body or a marked module defines.
    pub(super) fn expand_statements(&mut self, call: &syn::Macro) -> Option<Vec<syn::Stmt>> {
        self.expand(call, Position::Statement)
    }

    fn expand(&mut self, call: &syn::Macro, position: Position) -> Option<Vec<syn::Stmt>> {
        let name = call.path.get_ident()?;
        let is_outside = self.macros.iter().rfind(|it| it.name == *name)?.is_outside;
        let suffix = self.fresh_name("expansion");
        let statements = Expander::run(self, call, position, &suffix);
        if is_outside {
            return statements.ok();
        }
        Some(statements.unwrap_or_else(|reason| {
            self.errors.on(name, format!("cannot expand this macro in a differentiable function: {reason}"));
            Vec::new()
        }))
    }

    fn vec_macro(&mut self, call: &syn::Macro) -> Option<Expr> {
        let (span, tokens) = (last_name(&call.path).span(), &call.tokens);
        match syn::parse2::<syn::Expr>(quote::quote!([#tokens])).ok()?.configured() {
            syn::Expr::Array(array) => Some(self.construct(span, Form::Vec, &array.elems)),
            syn::Expr::Repeat(repeat) => {
                let (element, count) = (self.boxed(&repeat.expr), self.boxed(&repeat.len));
                Some(self.make(span, ExprKind::Repeat { is_vec: true, element, count }))
            }
            _ => None,
        }
    }

    fn matches_macro(&mut self, call: &syn::Macro) -> Option<Expr> {
        let span = last_name(&call.path).span();
        let parse = |input: ParseStream| {
            let (scrutinee, _): (syn::Expr, Token![,]) = (input.parse()?, input.parse()?);
            let pattern = syn::Pat::parse_multi_with_leading_vert(input)?;
            let guard =
                input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<syn::Expr>()).transpose()?;
            input.parse::<Option<Token![,]>>()?;
            let guard = guard.iter();
            syn::parse2(
                quote::quote_spanned!(span=> match (#scrutinee) { #pattern #(if #guard)* => true, _ => false }),
            )
        };
        Some(self.expr(&syn::Expr::configured(call.parse_body_with(parse).ok()?)))
    }

    fn dbg_macro(&mut self, call: &syn::Macro) -> Option<Expr> {
        let (value, span): (syn::Expr, _) =
            (syn::Expr::configured(call.parse_body().ok()?), last_name(&call.path).span());
        let (rt, name, text) =
            (crate::syntax::names::private(), self.fresh_name("shown"), call.tokens.to_string());
        Some(self.expr(&parse_quote_spanned!(span=> match (#value) {
            #name => {
                #rt::std::eprintln!("[{}:{}:{}] {} = {:#?}", file!(), line!(), column!(), #text, &#name);
                #name
            }
        })))
    }

    fn format_macro(&mut self, call: &syn::Macro) -> Option<Expr> {
        let mut written = call.parse_body_with(Arguments::parse_terminated).ok()?;
        pass_receiver(&mut written, &last_name(&call.path).to_string());
        let is_lent =
            |argument: &syn::Expr| matches!(argument, syn::Expr::Reference(it) if it.mutability.is_some());
        if written.iter().skip(known::written_arguments(&last_name(&call.path).to_string())).any(is_lent) {
            return None;
        }
        // A name in a format string is a use, which a `move` closure captures.
        self.mentioned(call.tokens.clone());
        // Only the arguments of a format string have names.
        let is_string = |it: &syn::Expr| matches!(ungrouped(it), syn::Expr::Lit(_) | syn::Expr::Macro(_));
        let format = written.iter().position(is_string).unwrap_or(written.len());
        let is_assertion = last_name(&call.path).to_string().contains("assert");
        let argument = |(position, argument): (usize, &syn::Expr)| match argument {
            syn::Expr::Assign(named) if position > format || !is_assertion => (
                syn::parse2(named.left.to_token_stream()).ok(),
                self.expr(&(*named.right).clone().configured()),
            ),
            positional => (None, self.expr(&positional.clone().configured())),
        };
        let arguments = written.iter().enumerate().map(argument).collect();
        Some(self.make(last_name(&call.path).span(), ExprKind::Format { path: call.path.clone(), arguments }))
    }

    /// The variables that a local macro may name, by itself or through another.
    fn variables_of_macro(&self, name: &Ident) -> Vec<LocalId> {
        let (mut reached, mut others): (Vec<_>, Vec<_>) = self.macros.iter().partition(|it| it.name == *name);
        while let Some(called) = others
            .iter()
            .position(|it| reached.iter().any(|caller| mentions(&caller.tokens, |word| *word == it.name)))
        {
            reached.push(others.remove(called));
        }
        reached.iter().flat_map(|it| it.variables(&self.locals)).collect()
    }

    /// The variables whose names occur in `tokens`.
    pub(super) fn mentioned(&mut self, tokens: TokenStream) -> Vec<LocalId> {
        let (mut locals, mut is_member) = (Vec::new(), false);
        for token in tokens {
            match &token {
                TokenTree::Ident(name) if !is_member => {
                    locals.extend(self.resolve(name));
                    let hidden = self.variables_of_macro(name);
                    hidden.iter().for_each(|&local| self.note_use(local));
                    locals.extend(hidden);
                }
                TokenTree::Group(group) => locals.extend(self.mentioned(group.stream())),
                TokenTree::Literal(literal) => {
                    for name in placeholders(&literal.to_string()) {
                        self.resolve(&Ident::new(name, literal.span()));
                    }
                }
                _ => {}
            }
            // One dot comes before a member; a second makes it a range.
            is_member = !is_member && matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '.');
        }
        locals
    }
}

/// Makes an argument of a `{self}` in a format string, since a derivative has another name for its receiver.
fn pass_receiver(arguments: &mut Arguments, name: &str) {
    let tested = if name.contains("assert_") { 2 } else { usize::from(name.contains("assert")) };
    let format =
        arguments.iter_mut().skip(tested).find(|it| matches!(it, syn::Expr::Lit(_) | syn::Expr::Macro(_)));
    let Some(syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(format), .. })) = format else { return };
    let (text, span) = (format.value(), format.span());
    let renamed =
        text.split("{{").map(|part| part.replace("{self}", "{__self}").replace("{self:", "{__self:"));
    let renamed = Vec::from_iter(renamed).join("{{");
    if renamed != text {
        *format = syn::LitStr::new(&renamed, span);
        arguments.push(parse_quote_spanned!(span=> __self = self));
    }
}

/// The names in the `{name}` placeholders of a format string.
pub(super) fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    let names = text.split('{').skip(1).filter_map(|rest| rest.split(['}', ':']).next());
    names.filter(|name| {
        syn::parse_str::<Ident>(name).is_ok_and(|parsed| parsed == name) && !name.contains('#')
    })
}
