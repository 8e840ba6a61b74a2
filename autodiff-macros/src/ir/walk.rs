//! Traversal of the tree.

use super::{Block, Callee, Expr, ExprKind, LocalId, Statement};

impl Expr {
    /// The expressions directly inside this one, in source order.
    pub fn children(&self) -> Vec<&Expr> {
        use ExprKind::*;
        match &self.kind {
            Literal(_) | Item(_) | Function(..) | Local(_) | Opaque { .. } => Vec::new(),
            Field(only, _)
            | Deref(only)
            | Borrow { place: only, .. }
            | Unary(_, only)
            | Cast(only, _)
            | Detach(_, only)
            | Lent(_, only)
            | Let(_, only)
            | Try { operand: only, .. } => vec![only],
            Index(first, second)
            | Binary(_, first, second)
            | Test(_, first, second)
            | Assign { place: first, value: second, .. }
            | Repeat { element: first, count: second, .. } => vec![first, second],
            Range(start, _, end) => start.iter().chain(end).map(Box::as_ref).collect(),
            Length(arrays) => arrays.iter().map(|it| &it.array).collect(),
            Call(call) => call.operands().collect(),
            Construct(construct) => {
                construct.fields.iter().map(|(_, field)| field).chain(construct.base.as_deref()).collect()
            }
            Closure(closure) => vec![&closure.body],
            Block(_, block) | Loop(_, block) => block.children(),
            If { condition, then, otherwise } => {
                [&**condition].into_iter().chain(then.children()).chain(otherwise.as_deref()).collect()
            }
            Match(scrutinee, arms) => {
                let arms = arms.iter().flat_map(|arm| arm.guard.iter().chain([&arm.body]));
                [&**scrutinee].into_iter().chain(arms).collect()
            }
            For(each) => [&*each.source].into_iter().chain(each.body.children()).collect(),
            Exit(exit) => exit.value.as_deref().into_iter().collect(),
            Format { arguments, .. } => arguments.iter().map(|(_, argument)| argument).collect(),
        }
    }

    /// The same, to be changed.
    pub fn children_mut(&mut self) -> Vec<&mut Expr> {
        use ExprKind::*;
        match &mut self.kind {
            Literal(_) | Item(_) | Function(..) | Local(_) | Opaque { .. } => Vec::new(),
            Field(only, _)
            | Deref(only)
            | Borrow { place: only, .. }
            | Unary(_, only)
            | Cast(only, _)
            | Detach(_, only)
            | Lent(_, only)
            | Let(_, only)
            | Try { operand: only, .. } => vec![only],
            Index(first, second)
            | Binary(_, first, second)
            | Test(_, first, second)
            | Assign { place: first, value: second, .. }
            | Repeat { element: first, count: second, .. } => vec![first, second],
            Range(start, _, end) => start.iter_mut().chain(end).map(Box::as_mut).collect(),
            Length(arrays) => arrays.iter_mut().map(|it| &mut it.array).collect(),
            Call(call) => match &mut call.callee {
                Callee::Method { receiver, .. } | Callee::Value(receiver) => {
                    [&mut **receiver].into_iter().chain(&mut call.arguments).collect()
                }
                _ => call.arguments.iter_mut().collect(),
            },
            Construct(it) => {
                it.fields.iter_mut().map(|(_, field)| field).chain(it.base.as_deref_mut()).collect()
            }
            Closure(closure) => vec![&mut closure.body],
            Block(_, block) | Loop(_, block) => block.children_mut(),
            If { condition, then, otherwise } => [&mut **condition]
                .into_iter()
                .chain(then.children_mut())
                .chain(otherwise.as_deref_mut())
                .collect(),
            Match(scrutinee, arms) => {
                let arms = arms.iter_mut().flat_map(|arm| arm.guard.iter_mut().chain([&mut arm.body]));
                [&mut **scrutinee].into_iter().chain(arms).collect()
            }
            For(each) => [&mut *each.source].into_iter().chain(each.body.children_mut()).collect(),
            Exit(exit) => exit.value.as_deref_mut().into_iter().collect(),
            Format { arguments, .. } => arguments.iter_mut().map(|(_, argument)| argument).collect(),
        }
    }

    /// Shows `visit` this expression and all that it contains, outermost first.
    pub fn walk<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
    }

    /// The exits and `?`s by which control may leave this expression.
    pub fn exits(&self) -> Vec<&Expr> {
        let own = match &self.kind {
            ExprKind::Closure(_) => return Vec::new(),
            ExprKind::Block(Some(target), _) | ExprKind::Loop(target, _) => Some(target.result),
            ExprKind::For(each) => Some(each.target.result),
            _ => None,
        };
        let is_caught = |exit: &Expr| matches!(&exit.kind, ExprKind::Exit(exit) if Some(exit.result) == own);
        let inner = self.children().into_iter().flat_map(Self::exits).filter(|exit| !is_caught(exit));
        inner.chain(matches!(self.kind, ExprKind::Exit(_) | ExprKind::Try { .. }).then_some(self)).collect()
    }

    /// Whether this expression, or any that it contains, passes `test`.
    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.any(test))
    }
}

impl Block {
    /// Whether it may give a name a meaning of its own, by an item or by a macro that declares one.
    pub fn declares(&self) -> bool {
        self.statements.iter().any(|statement| {
            matches!(
                statement,
                Statement::Item(_) | Statement::Expr(Expr { kind: ExprKind::Opaque { .. }, .. })
            )
        })
    }

    pub fn children(&self) -> Vec<&Expr> {
        let mut children = Vec::new();
        for statement in &self.statements {
            match statement {
                Statement::Let(binding) => {
                    children.extend(&binding.value);
                    children.extend(binding.otherwise.iter().flat_map(Block::children));
                }
                Statement::Expr(expr) => children.push(expr),
                Statement::Item(_) => {}
            }
        }
        children.extend(self.tail.as_deref());
        children
    }

    fn children_mut(&mut self) -> Vec<&mut Expr> {
        let mut children = Vec::new();
        for statement in &mut self.statements {
            match statement {
                Statement::Let(binding) => {
                    children.extend(&mut binding.value);
                    children.extend(binding.otherwise.iter_mut().flat_map(Block::children_mut));
                }
                Statement::Expr(expr) => children.push(expr),
                Statement::Item(_) => {}
            }
        }
        children.extend(self.tail.as_deref_mut());
        children
    }

    /// Those that its own `let`s declare.
    pub fn variables(&self) -> impl Iterator<Item = LocalId> {
        let lets =
            self.statements.iter().filter_map(|it| if let Statement::Let(it) = it { Some(it) } else { None });
        lets.flat_map(|binding| binding.pattern.locals())
    }
}
