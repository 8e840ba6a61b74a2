//! Hygiene. Each name that a macro writes is marked with its expansion, and then resolved as rustc does.
//! The marks come off at the end, and a variable or label is renamed only if it would hide another.

use super::tokens::{Token, is_keyword, split, unseal};
use super::{Position, parse};
use crate::ir::LocalId;
use crate::lower::macros::placeholders;
use crate::lower::{DEEPEST, Lowerer};
use crate::syntax::configuration::Configured;
use crate::syntax::known;
use crate::syntax::spelling::{context, is_capitalised, last_name, mentions};
use crate::syntax::tokens::regrouped;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use std::collections::{BTreeSet, HashMap};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Stmt, Token, parse_quote};

/// The expansion that wrote a name, or `None` for the caller.
type Origin = Option<usize>;

/// What each temporary spelling stands for.
#[derive(Default)]
pub struct Marks(HashMap<String, (Ident, Origin)>);

impl Marks {
    fn put(&mut self, name: &Ident, origin: Origin) -> Ident {
        let marked = format_ident!("__mark_{}", self.0.len(), span = name.span());
        self.0.insert(marked.to_string(), (name.clone(), origin));
        marked
    }

    fn read(&self, name: &Ident) -> (Ident, Origin) {
        self.0.get(&name.to_string()).cloned().unwrap_or_else(|| (name.clone(), None))
    }

    pub fn erase(&self, tokens: TokenStream) -> TokenStream {
        let each = tokens.into_iter().map(|token| match token {
            TokenTree::Ident(name) => self.read(&name).0.into_token_stream(),
            TokenTree::Group(group) => regrouped(&group, self.erase(group.stream())),
            token => token.into_token_stream(),
        });
        each.collect()
    }
}

/// A variable or a label. Two that are equal hide each other in the original too.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Name {
    text: String,
    is_label: bool,
    origin: Origin,
    context: String,
}

pub struct Expander<'a, 'e> {
    lowerer: &'a Lowerer<'e>,
    marks: Marks,
    /// For each expansion, the variables around its macro's definition.
    scopes: Vec<&'a [LocalId]>,
    /// The text of the outermost call's arguments, and the literals that each expansion wrote.
    arguments: String,
    literals: Vec<(String, usize)>,
    /// What the expansion has bound at this point, innermost last.
    bound: Vec<Name>,
    /// The marks that stand for those, wherever they occur.
    occurrences: Vec<(Ident, Name)>,
    to_rename: BTreeSet<Name>,
    /// Those that are spelled where they cannot be renamed.
    pinned: BTreeSet<Name>,
    /// Those in a pattern that can fail, which may be constants.
    doubtful: BTreeSet<Name>,
    is_refutable: bool,
    depth: usize,
    error: Option<String>,
}

impl<'a, 'e> Expander<'a, 'e> {
    /// The expansion of a call, and of the local macros in it. `suffix` is for new names.
    pub fn run(
        lowerer: &'a Lowerer<'e>,
        call: &syn::Macro,
        position: Position,
        suffix: &Ident,
    ) -> Result<Vec<Stmt>, String> {
        let mut this = Self {
            lowerer,
            marks: Marks::default(),
            scopes: Vec::new(),
            arguments: call.tokens.to_string(),
            literals: Vec::new(),
            bound: Vec::new(),
            occurrences: Vec::new(),
            to_rename: BTreeSet::new(),
            pinned: BTreeSet::new(),
            doubtful: BTreeSet::new(),
            is_refutable: false,
            depth: lowerer.depth,
            error: None,
        };
        let statements = this.expand(call, position).unwrap_or_default();
        this.error.take().map_or(Ok(()), Err)?;
        // These stay in scope after the call, where only the caller's may be seen.
        for name in std::mem::take(&mut this.bound) {
            if name.origin.is_some() {
                this.to_rename.insert(name)
            } else {
                this.pinned.insert(name)
            };
        }
        let mut variables = Vec::new();
        for (mark, name) in this.occurrences.iter().filter(|(_, name)| this.to_rename.contains(name)) {
            let written = this.marks.read(mark).0;
            if this.pinned.contains(name) || (is_capitalised(&written) && this.doubtful.contains(name)) {
                return Err(two_meanings(&written));
            }
            let number = this.to_rename.range(..name).count();
            let renamed =
                format_ident!("{}{suffix}_{number}", name.text.to_lowercase(), span = written.span());
            this.marks.0.insert(mark.to_string(), (renamed, None));
            if this.doubtful.remove(name) {
                variables.push(written);
            }
        }
        let code = this.marks.erase(quote!(#(#statements)*));
        let mut statements = parse(code, position)?;
        if variables.is_empty() {
            return Ok(statements);
        }
        // rustc rejects this if a name is a constant's, which its new name would not match.
        let check = parse_quote!({ #(let mut #variables = ();)* };);
        if position == Position::Statement {
            statements.insert(0, check);
            return Ok(statements);
        }
        let mut placer = Placer(Some(check));
        statements.iter_mut().for_each(|statement| placer.visit_stmt_mut(statement));
        if placer.0.is_none() { Ok(statements) } else { Err(two_meanings(&variables[0])) }
    }

    fn refuse(&mut self, reason: String) {
        self.error.get_or_insert(reason);
    }

    /// The resolved expansion, if this calls a local macro.
    fn expand(&mut self, call: &syn::Macro, position: Position) -> Option<Vec<Stmt>> {
        let name = self.marks.read(call.path.get_ident()?).0;
        let definition = self.lowerer.macros.iter().rev().find(|definition| definition.name == name)?;
        if self.depth >= DEEPEST {
            self.refuse(format!("`{name}!` expands more than {DEEPEST} deep"));
        }
        if self.error.is_some() {
            return Some(Vec::new());
        }
        definition.is_expanded.set(true);
        let origin = self.scopes.len();
        self.scopes.push(&definition.scope);
        let expansion = definition.choose(&call.tokens, &self.marks).and_then(|(transcriber, captures)| {
            let mut mark = |token: &Token| {
                let mut token = token.clone();
                match token.0.last_mut() {
                    Some(TokenTree::Ident(name)) if !is_keyword(name) && name != "macro_rules" => {
                        *name = self.marks.put(name, Some(origin));
                    }
                    Some(TokenTree::Literal(text)) => self.literals.push((text.to_string(), origin)),
                    _ => {}
                }
                token
            };
            parse(unseal(&split(super::rules::transcribe(transcriber, &captures, &mut mark)?)), position)
        });
        let mut statements = expansion.map_err(|reason| self.refuse(reason)).unwrap_or_default();
        self.depth += 1;
        self.statements(&mut statements);
        self.depth -= 1;
        Some(statements)
    }

    fn statements(&mut self, statements: &mut Vec<Stmt>) {
        let count = statements.len();
        for (i, mut statement) in std::mem::take(statements).into_iter().enumerate() {
            if let Stmt::Macro(call) = &statement
                && let Some(mut expansion) = self.expand(&call.mac, Position::Statement)
            {
                if let Some(Stmt::Expr(_, end @ None)) = expansion.last_mut() {
                    *end = call.semi_token.or((i + 1 < count).then(Default::default));
                }
                statements.extend(expansion);
            } else {
                self.visit_stmt_mut(&mut statement);
                statements.push(statement);
            }
        }
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.bound.len();
        visit(self);
        self.bound.truncate(outer);
    }

    fn name(&self, ident: &Ident, is_label: bool) -> Name {
        let (written, origin) = self.marks.read(ident);
        Name { text: written.unraw().to_string(), is_label, origin, context: context(&written) }
    }

    fn note(&mut self, ident: &mut Ident, name: Name) {
        let (written, origin) = self.marks.read(ident);
        *ident = self.marks.put(&written, origin);
        self.occurrences.push((ident.clone(), name));
    }

    fn bind(&mut self, ident: &mut Ident, is_label: bool) {
        let name = self.name(ident, is_label);
        // One pattern cannot have a spelling twice, unless that is a constant's.
        if !(is_capitalised(&self.marks.read(ident).0) && self.doubtful.contains(&name)) {
            let namesakes = self.bound.iter().filter(|it| it.is_namesake(&name));
            self.to_rename
                .extend(namesakes.map(|it| if name.origin.is_some() { &name } else { it }).cloned());
        }
        self.bound.push(name.clone());
        self.note(ident, name);
    }

    /// Whether the expansion binds this name. It or whatever would hide its meaning is to be renamed.
    fn resolve(&mut self, name: &Name) -> bool {
        let nearer = self.bound.iter().rev().take_while(|it| *it != name);
        let is_bound = self.bound.contains(name);
        // The caller may go on to use its own, so the macro's gives way if it can.
        let yielding = |other| if is_bound && name.origin.is_some() { name } else { other };
        self.to_rename.extend(nearer.filter(|it| it.is_namesake(name)).map(yielding).cloned());
        if let (false, Some(origin)) = (is_bound, name.origin) {
            let Lowerer { locals, scope, targets, .. } = self.lowerer;
            let meaning =
                |scope: &[LocalId]| scope.iter().copied().rfind(|it| name.looks_like(&locals[it.0].name));
            let labels = targets.iter().flat_map(|it| &it.label).filter(|it| name.looks_like(&it.ident));
            if if name.is_label { labels.count() > 1 } else { meaning(self.scopes[origin]) != meaning(scope) }
            {
                self.refuse(two_meanings(&name.text));
            }
        }
        is_bound
    }

    fn refer(&mut self, ident: &mut Ident, is_label: bool) {
        let name = self.name(ident, is_label);
        if self.resolve(&name) {
            self.note(ident, name);
        }
    }

    fn pin(&mut self, name: Name) {
        if self.resolve(&name) {
            self.pinned.insert(name);
        }
    }

    fn pattern(&mut self, pattern: &mut syn::Pat, is_refutable: bool) {
        let outer = std::mem::replace(&mut self.is_refutable, is_refutable);
        self.visit_pat_mut(pattern);
        self.is_refutable = outer;
    }

    /// The arguments of one of std's macros, resolved as the code that they are.
    fn arguments_of(&mut self, name: &str, call: &syn::Macro) -> Option<TokenStream> {
        let code = unseal(&split(call.tokens.clone()));
        if name == "matches" {
            let parts = |input: syn::parse::ParseStream| {
                Ok((input.parse::<Expr>()?, input.parse::<Token![,]>()?, input.parse::<TokenStream>()?))
            };
            let (mut value, _, arm) = syn::parse::Parser::parse2(parts, code).ok()?;
            let mut arm = split(arm);
            arm.pop_if(|last| last.is(","));
            let mut arm: syn::Arm = syn::parse2(quote!(#(#arm)* => {})).ok()?;
            self.visit_expr_mut(&mut value);
            self.visit_arm_mut(&mut arm);
            let pattern = arm.pat;
            return Some(quote!(#value, #pattern));
        }
        let is_format = known::is_format_macro(name) || known::is_log_macro(name);
        (is_format || known::is_listing_macro(name) || matches!(name, "vec" | "smallvec" | "dbg"))
            .then_some(())?;
        let mut list: Punctuated<Expr, Token![,]> =
            match syn::parse2::<Expr>(quote!([#code])).ok()?.configured() {
                Expr::Array(array) => array.elems,
                Expr::Repeat(mut repeat) => {
                    self.visit_expr_repeat_mut(&mut repeat);
                    let (element, count) = (repeat.expr, repeat.len);
                    return Some(quote!(#element; #count));
                }
                _ => return None,
            };
        for argument in &mut list {
            match argument {
                Expr::Assign(named) if is_format => self.visit_expr_mut(&mut named.right),
                Expr::Lit(text) if is_format => self.unparsed(text.to_token_stream(), &mut Vec::new()),
                _ => self.visit_expr_mut(argument),
            }
        }
        Some(list.into_token_stream())
    }

    /// Tokens whose grammar is unknown: any word may use a variable or bind one, and any string may name some.
    fn unparsed(&mut self, tokens: TokenStream, seen: &mut Vec<Name>) {
        let mut is_member = false;
        for token in split(tokens) {
            match token.0.last() {
                Some(TokenTree::Group(group)) => self.unparsed(group.stream(), seen),
                Some(TokenTree::Ident(word)) if !is_member => {
                    let name = self.name(word, token.is_lifetime());
                    if seen.iter().any(|it| it.is_namesake(&name)) {
                        self.refuse(two_meanings(&name.text));
                    }
                    seen.push(name.clone());
                    self.pin(name);
                }
                Some(TokenTree::Literal(literal)) => {
                    let text = literal.to_string();
                    let writers = self.literals.iter().filter(|it| it.0 == text).map(|it| Some(it.1));
                    let origins: Vec<_> =
                        writers.chain(self.arguments.contains(&text).then_some(None)).collect();
                    for word in placeholders(&text) {
                        let name = self.name(&Ident::new(word, literal.span()), false);
                        origins.iter().for_each(|&origin| self.pin(Name { origin, ..name.clone() }));
                    }
                }
                _ => {}
            }
            is_member = token.is(".") || token.is("::");
        }
    }
}

impl Name {
    /// Whether the two are one once the marks are off. rustc still tells apart what a macro further out wrote.
    fn looks_like(&self, other: &Ident) -> bool {
        other.unraw() == self.text && context(other) == self.context
    }

    fn is_namesake(&self, other: &Self) -> bool {
        self.origin != other.origin && *self == Self { origin: self.origin, ..other.clone() }
    }
}

/// Puts a statement in the first block or arm. A new block around an expression would copy a place, and drop temporaries.
struct Placer(Option<Stmt>);

impl VisitMut for Placer {
    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        block.stmts.splice(..0, self.0.take());
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        if let Some(statement) = self.0.take() {
            let body = &arm.body;
            arm.body = parse_quote!({ #statement #body });
        }
    }
}

fn two_meanings(name: &impl std::fmt::Display) -> String {
    format!("`{name}` names two things in and around it; rename one, or give a constant its path")
}

impl VisitMut for Expander<'_, '_> {
    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        self.scoped(|this| this.statements(&mut block.stmts));
    }

    fn visit_item_mut(&mut self, item: &mut syn::Item) {
        match item {
            syn::Item::Const(_) | syn::Item::Use(_) => visit_mut::visit_item_mut(self, item),
            _ => self.refuse("it declares an item; declare that outside the macro".into()),
        }
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        local.init.iter_mut().for_each(|init| self.visit_local_init_mut(init));
        self.pattern(&mut local.pat, local.init.as_ref().is_some_and(|init| init.diverge.is_some()));
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|this| {
            this.pattern(&mut arm.pat, true);
            this.visit_expr_mut(&mut arm.body);
        });
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut syn::PatIdent) {
        let name = self.name(&binding.ident, false);
        if name.text != "None" {
            if self.is_refutable && binding.by_ref.is_none() && binding.mutability.is_none() {
                self.doubtful.insert(name);
            }
            self.bind(&mut binding.ident, false);
        }
        visit_mut::visit_pat_ident_mut(self, binding);
    }

    // A field keeps its name when its variable gets another.
    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        field.colon_token.get_or_insert_default();
        self.visit_pat_mut(&mut field.pat);
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        field.colon_token.get_or_insert_default();
        self.visit_expr_mut(&mut field.expr);
    }

    fn visit_label_mut(&mut self, label: &mut syn::Label) {
        self.bind(&mut label.name.ident, true);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Path(path) if path.qself.is_none() && path.path.get_ident().is_some() => {
                self.refer(&mut path.path.segments[0].ident, false);
            }
            Expr::Break(syn::ExprBreak { label: Some(label), .. })
            | Expr::Continue(syn::ExprContinue { label: Some(label), .. }) => {
                self.refer(&mut label.ident, true);
                visit_mut::visit_expr_mut(self, expr);
            }
            Expr::Let(test) => {
                self.visit_expr_mut(&mut test.expr);
                self.pattern(&mut test.pat, true);
            }
            Expr::If(branch) => {
                self.scoped(|this| {
                    this.visit_expr_mut(&mut branch.cond);
                    this.visit_block_mut(&mut branch.then_branch);
                });
                branch.else_branch.iter_mut().for_each(|(_, otherwise)| self.visit_expr_mut(otherwise));
            }
            Expr::ForLoop(each) => {
                self.visit_expr_mut(&mut each.expr);
                self.scoped(|this| {
                    each.label.iter_mut().for_each(|label| this.visit_label_mut(label));
                    this.pattern(&mut each.pat, false);
                    this.visit_block_mut(&mut each.body);
                });
            }
            Expr::While(_) | Expr::Loop(_) | Expr::Block(_) | Expr::Closure(_) => {
                self.scoped(|this| visit_mut::visit_expr_mut(this, expr));
            }
            Expr::Macro(call) => {
                let outer = self.bound.len();
                match self.expand(&call.mac, Position::Expression) {
                    Some(statements) => {
                        let value = super::as_expression(statements, last_name(&call.mac.path).span());
                        *expr = parse_quote!((#value));
                    }
                    None => self.visit_macro_mut(&mut call.mac),
                }
                self.bound.truncate(outer);
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let name = self.marks.read(last_name(&call.path)).0.to_string();
        if let Some(arguments) = self.arguments_of(&name, call) {
            call.tokens = arguments;
            return;
        }
        let code = unseal(&split(call.tokens.clone()));
        let is_one_word =
            name == "stringify" && matches!(&*split(code.clone()), [only] if only.group().is_none());
        if is_one_word {
            call.tokens = code;
        } else if known::lists("line column stringify", &name)
            || mentions(&call.tokens, super::tokens::is_seal)
        {
            self.refuse(format!(
                "`{name}!` could tell its expansion from rustc's; call that outside, or pass it `tt`s"
            ));
        } else {
            self.unparsed(code, &mut Vec::new());
        }
    }
}
