//! Visits to every part of an expression, a statement or the rules, for analyses.

use super::{
    Block, Clause, Domain, Ending, Expr, ExprKind, GlobalId, LocalId, Part, Piece, Place, Program, Stmt, StmtKind,
    SymmetryKind, Target, Type,
};

/// The body of [`Expr::children`], for either kind of borrow.
macro_rules! visit_children {
    ($expr:ident, $visit:ident, $($borrow:tt)+) => {{
        use ExprKind::*;
        match $($borrow)+ $expr.kind {
            Literal(_) | Global(_) | State(_) | ShapeOf(_) | Local(_) | Me | Opponent | Stuck => {}
            Tuple(items) | List(items) | Set(items) | Builtin(_, items) | Call(_, items) => {
                items.into_iter().for_each($visit)
            }
            Text(pieces) => {
                for piece in pieces {
                    if let Piece::Shown(shown) = piece {
                        $visit(shown);
                    }
                }
            }
            Not(only) | Negate(only) | Unwrap(only) | Field(only, _) => $visit(only),
            Range(a, b) | And(a, b) | Or(a, b) | Binary(_, a, b) | Index(a, b) => {
                $visit(a);
                $visit(b);
            }
            If { condition: a, then: b, otherwise: c } | Slice { list: a, low: b, high: c } => {
                $visit(a);
                $visit(b);
                $visit(c);
            }
            Comprehension { item, clauses } => {
                clauses.into_iter().for_each(|(Clause::For(_, expr) | Clause::If(expr))| $visit(expr));
                $visit(item);
            }
            Query(query) => ($($borrow)+ query.settings).into_iter().for_each(|(_, value)| $visit(value)),
        }
    }};
}

/// The same for [`Stmt::exprs`].
macro_rules! visit_exprs {
    ($stmt:ident, $visit:ident, $($borrow:tt)+) => {{
        use StmtKind::*;
        match $($borrow)+ $stmt.kind {
            Break | Continue | End(_) | Again => {}
            Let(_, only) | Return(only) | Choose(_, only) | Require(only) | Gain(only) => $visit(only),
            If { condition: only, .. } | While { condition: only, .. } | For { source: only, .. } => $visit(only),
            Assign(places, values) => {
                let indices = places.into_iter().flat_map(|Place { indices, .. }| indices);
                values.into_iter().chain(indices).for_each($visit)
            }
            Update(Place { indices, .. }, _, value) => std::iter::once(value).chain(indices).for_each($visit),
            Random { source, weight, .. } => std::iter::once(source).chain(weight).for_each($visit),
            Split(parts) => {
                for Part { clauses, values } in parts {
                    clauses.into_iter().for_each(|(Clause::For(_, expr) | Clause::If(expr))| $visit(expr));
                    values.into_iter().for_each(|(_, value)| $visit(value));
                }
            }
            Read(super::Read { lengths, length_limits, limits, .. }) => {
                let ends = length_limits.into_iter().chain(limits).flat_map(|(low, high)| [low, high]);
                lengths.into_iter().chain(ends).for_each($visit)
            }
            Print(values) => values.into_iter().for_each($visit),
        }
    }};
}

impl Expr {
    /// Visits this expression and then all that it contains. It does not enter called functions.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.children(&mut |child| child.walk(visit));
    }

    /// Whether it reads any of these locals.
    pub fn reads(&self, locals: &[LocalId]) -> bool {
        let mut found = false;
        self.walk(&mut |expr| found |= matches!(expr.kind, ExprKind::Local(local) if locals.contains(&local)));
        found
    }

    /// Visits the expressions directly inside this one.
    pub fn children<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit_children!(self, visit, &)
    }

    pub fn children_mut(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        visit_children!(self, visit, &mut)
    }
}

impl Stmt {
    /// Visits every expression in this statement, at any depth. It does not enter called functions.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.walk_statements(&mut |stmt| stmt.exprs(&mut |expr| expr.walk(visit)));
    }

    /// Visits this statement and then those in its blocks, at any depth.
    pub fn walk_statements<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        visit(self);
        for inner in self.blocks().into_iter().flatten() {
            inner.walk_statements(visit);
        }
    }

    /// The blocks directly inside this statement; empty where it has fewer than two.
    pub fn blocks(&self) -> [&[Stmt]; 2] {
        match &self.kind {
            StmtKind::If { then, otherwise, .. } => [then, otherwise],
            StmtKind::For { body, .. } | StmtKind::While { body, .. } => [body, &[]],
            _ => [&[], &[]],
        }
    }

    /// Visits the outermost expressions of this statement itself, leaving out its blocks.
    pub fn exprs<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit_exprs!(self, visit, &)
    }

    pub fn exprs_mut(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        visit_exprs!(self, visit, &mut)
    }
}

impl Domain {
    /// Adds the ends of its ranges and the lengths of its arrays.
    pub fn add_bounds<'a>(&'a self, bounds: &mut Vec<&'a Expr>) {
        match self {
            Domain::Range { low, high } => bounds.extend(std::iter::once(low).chain(high)),
            Domain::List { length, item, .. } => {
                bounds.extend(length);
                item.add_bounds(bounds);
            }
            Domain::Optional(item) | Domain::Set(item) => item.add_bounds(bounds),
            Domain::Tuple(fields) => fields.iter().for_each(|field| field.add_bounds(bounds)),
            Domain::Whole(_) => {}
        }
    }
}

impl Program {
    /// Visits every expression of the moves, end rules and symmetry blocks, and of each function they reach, once.
    pub fn walk_rules<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        let mut seen = vec![false; self.functions.len()];
        let mut visit = |expr| self.enter_call(expr, &mut seen, visit);
        self.rule_blocks().flatten().for_each(|stmt| stmt.walk(&mut visit));
        self.coalition.iter().for_each(|coalition| coalition.next_is_ally.walk(&mut visit));
        for rule in &self.end_rules {
            rule.condition.walk(&mut visit);
            if let Ending::Winner(value) | Ending::Score(value) = &rule.ending {
                value.walk(&mut visit);
            }
        }
    }

    /// Visits the outermost expressions of the moves, the end rules, the symmetry blocks and all functions.
    pub fn rules_mut(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        let mut blocks: Vec<&mut Block> = self.moves.iter_mut().map(|family| &mut family.body).collect();
        blocks.extend(self.functions.iter_mut().map(|function| &mut function.body));
        for symmetry in &mut self.symmetries {
            if let SymmetryKind::Map(block) = &mut symmetry.kind {
                blocks.push(block);
            }
        }
        while let Some(block) = blocks.pop() {
            for stmt in block {
                stmt.exprs_mut(visit);
                match &mut stmt.kind {
                    StmtKind::If { then, otherwise, .. } => blocks.extend([then, otherwise]),
                    StmtKind::For { body, .. } | StmtKind::While { body, .. } => blocks.push(body),
                    _ => {}
                }
            }
        }
        self.coalition.iter_mut().for_each(|coalition| visit(&mut coalition.next_is_ally));
        for rule in &mut self.end_rules {
            visit(&mut rule.condition);
            if let Ending::Winner(value) | Ending::Score(value) = &mut rule.ending {
                visit(value);
            }
        }
    }

    /// For each global, whether the rules or the ranges of the states read it. The others matter only to the start.
    pub fn globals_in_rules(&self) -> Vec<bool> {
        let mut used = vec![false; self.globals.len()];
        let mut note = |expr: &Expr| {
            if let ExprKind::Global(global) = expr.kind {
                used[global] = true;
            }
        };
        self.walk_rules(&mut note);
        let mut domains: Vec<&Domain> = self.states.iter().map(|state| &state.domain).collect();
        while let Some(domain) = domains.pop() {
            match domain {
                Domain::Range { low, high } => {
                    std::iter::once(low).chain(high).for_each(|end| self.walk_through_calls(end, &mut note));
                }
                Domain::Optional(item) | Domain::List { item, .. } | Domain::Set(item) => domains.push(item),
                Domain::Tuple(fields) => domains.extend(fields),
                Domain::Whole(_) => {}
            }
        }
        used
    }

    /// Whether a parameter has nothing to do with the rules, the types of the states, or any other global.
    pub fn is_start_only(&self, parameter: GlobalId) -> bool {
        let (mut own, mut others) = (Vec::new(), Vec::new());
        self.states.iter().for_each(|state| state.domain.add_bounds(&mut others));
        for (id, global) in self.globals.iter().enumerate() {
            let exprs = if id == parameter { &mut own } else { &mut others };
            exprs.push(&global.value);
            global.domain.iter().for_each(|domain| domain.add_bounds(exprs));
        }
        let mut is_tied = self.globals_in_rules()[parameter];
        self.walk_all_through_calls(&own, &mut |expr| {
            is_tied |= matches!(expr.kind, ExprKind::Global(_) | ExprKind::ShapeOf(_))
        });
        self.walk_all_through_calls(&others, &mut |expr| {
            is_tied |= matches!(expr.kind, ExprKind::Global(id) if id == parameter)
        });
        !is_tied && self.coalition.as_ref().is_none_or(|coalition| coalition.parameter != parameter)
    }

    /// For each state, whether it is a list whose items the rules change one by one, so that no length ever changes.
    pub fn keeps_lengths(&self) -> Vec<bool> {
        let depth = |ty: &Type| {
            std::iter::successors(Some(ty), |ty| ty.item().filter(|_| matches!(ty, Type::List { .. }))).count() - 1
        };
        let mut keeps: Vec<bool> = self.states.iter().map(|state| depth(&state.ty) > 0).collect();
        let mut note = |stmt: &Stmt| {
            let places: &[Place] = match &stmt.kind {
                StmtKind::Assign(places, _) => places,
                StmtKind::Update(place, ..) => std::slice::from_ref(place),
                StmtKind::Split(parts) => {
                    return parts.iter().flat_map(|part| &part.values).for_each(|(state, _)| keeps[*state] = false);
                }
                _ => &[],
            };
            for Place { target, indices, .. } in places {
                let levels: usize =
                    indices.iter().map(|index| if let Type::Tuple(all) = &index.ty { all.len() } else { 1 }).sum();
                if let Target::State(state) = *target {
                    keeps[state] &= levels >= depth(&self.states[state].ty);
                }
            }
        };
        self.rule_blocks().flatten().for_each(|stmt| stmt.walk_statements(&mut note));
        keeps
    }

    /// The moves and the symmetry blocks.
    fn rule_blocks(&self) -> impl Iterator<Item = &Block> {
        let maps = self.symmetries.iter().filter_map(|symmetry| match &symmetry.kind {
            SymmetryKind::Map(block) => Some(block),
            SymmetryKind::AnyOrder(_) => None,
        });
        self.moves.iter().map(|family| &family.body).chain(maps)
    }

    /// Visits all of `expr`, and of each function it reaches, once.
    pub fn walk_through_calls<'a>(&'a self, expr: &'a Expr, visit: &mut impl FnMut(&'a Expr)) {
        self.walk_all_through_calls(&[expr], visit);
    }

    /// The same for several expressions, with one visit to a function that they share.
    pub fn walk_all_through_calls<'a>(&'a self, exprs: &[&'a Expr], visit: &mut impl FnMut(&'a Expr)) {
        let mut seen = vec![false; self.functions.len()];
        exprs.iter().for_each(|expr| expr.walk(&mut |expr| self.enter_call(expr, &mut seen, visit)));
    }

    fn enter_call<'a>(&'a self, expr: &'a Expr, seen: &mut [bool], visit: &mut dyn FnMut(&'a Expr)) {
        visit(expr);
        if let ExprKind::Call(function, _) = expr.kind
            && !std::mem::replace(&mut seen[function], true)
        {
            for stmt in &self.functions[function].body {
                stmt.walk(&mut |expr| self.enter_call(expr, seen, visit));
            }
        }
    }
}
