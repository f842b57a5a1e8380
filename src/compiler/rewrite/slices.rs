//! A list in the state that moves only shorten at its ends is always a slice of what it was. The game is then rewritten
//! with the list as a parameter, and the two ends of the slice as its state, which dynamic programming can solve.

use std::sync::Arc;

use super::Rewrite;
use crate::language::interpreter::{Extent, Instance, Position, RulesId};
use crate::language::program::{
    BinaryOp, Builtin, Clause, Domain, Expr, ExprKind, Global, GlobalId, Local, LocalId, Pattern, Program, StateId,
    Stmt, StmtKind, Target, Type,
};
use crate::language::value::Value;
use crate::support::diagnostic::Span;

/// Lists with fewer items than this fit in a key, and then all starts share one table.
const MIN_ITEMS: usize = 12;

pub struct SlicedGame {
    program: Arc<Program>,
    lists: Vec<Sliced>,
}

/// A state that is a list, or an array of lists.
struct Sliced {
    state: StateId,
    ty: Type,
    is_array: bool,
    /// The parameter that holds the whole of it. The next holds the length of its longest list.
    whole: GlobalId,
    /// For a loop over the array.
    index: LocalId,
}

impl SlicedGame {
    /// `None` if no state is such a list.
    pub fn new(original: &Program) -> Option<SlicedGame> {
        let mut program: Option<Program> = None;
        let mut lists: Vec<Sliced> = Vec::new();
        for (state, declared) in original.states.iter().enumerate().filter(|_| original.symmetries.is_empty()) {
            let is_array = match &declared.domain {
                Domain::List { resizable: true, .. } => false,
                Domain::List { item, .. } if matches!(**item, Domain::List { resizable: true, .. }) => true,
                _ => continue,
            };
            let mut rewritten: Program = program.as_ref().unwrap_or(original).clone();
            let (whole, index) = (rewritten.globals.len(), rewritten.locals.len());
            let list = Sliced { state, ty: declared.ty.clone(), is_array, whole, index };
            if list.rewrite(&mut rewritten).is_some() {
                program = Some(rewritten);
                lists.push(list);
            }
        }
        Some(SlicedGame { program: Arc::new(program?), lists })
    }
}

impl Rewrite for SlicedGame {
    fn program(&self) -> &Arc<Program> {
        &self.program
    }

    fn pays(&self, at: &Position) -> bool {
        self.lists.iter().flat_map(|list| list.each(&at.state[list.state])).map(Value::len).sum::<usize>() >= MIN_ITEMS
    }

    fn instance(&self, original: &Instance, at: &Position, _: Option<&Instance>) -> Option<Instance> {
        let (mut globals, mut extents) = (original.globals.clone(), original.extents.clone());
        for list in &self.lists {
            let whole: &Value = &at.state[list.state];
            let longest = list.each(whole).iter().map(Value::len).max().unwrap_or(0) as i64;
            globals.extend([whole.clone(), Value::Int(longest)]);
            let ends = Extent::Tuple(vec![Extent::Range(0, longest); 2]);
            extents[list.state] = if list.is_array { Extent::List(Some(whole.len()), ends.into()) } else { ends };
        }
        let (program, budget) = (self.program.clone(), original.budget.clone());
        Some(Instance { program, parameters: Vec::new(), globals, extents, budget, rules: RulesId::unique() })
    }

    fn position(&self, instance: &Instance, at: &Position) -> Option<Position> {
        let mut position: Position = at.clone();
        for list in &self.lists {
            let (wholes, parts) = (list.each(&instance.globals[list.whole]), list.each(&at.state[list.state]));
            let ends = |(whole, part): (&Value, &Value)| {
                let (whole, part) = (whole.items(), part.items());
                let low = (0..=whole.len().checked_sub(part.len())?).find(|&low| whole[low..].starts_with(part))?;
                Some(Value::tuple([low, low + part.len()].map(|end| Value::Int(end as i64)).into()))
            };
            (wholes.len() == parts.len()).then_some(())?;
            let mut ends: Vec<Value> = wholes.iter().zip(parts).map(ends).collect::<Option<_>>()?;
            position.state[list.state] = if list.is_array { Value::list(ends) } else { ends.pop()? };
        }
        Some(position)
    }

    fn describe(&self) -> &'static str {
        "a list that only loses items at its ends is stored as two indices"
    }
}

impl Sliced {
    fn each<'v>(&self, value: &'v Value) -> &'v [Value] {
        if self.is_array { value.items() } else { std::slice::from_ref(value) }
    }

    /// Fails if a move gives the list any other value than a slice of itself.
    fn rewrite(&self, program: &mut Program) -> Option<()> {
        let span = Span::default();
        for ty in [self.ty.clone(), Type::Int] {
            program.globals.push(Global { name: String::new(), span, ty, domain: None, value: number(0) });
        }
        program.locals.push(Local { name: String::new(), span, ty: Type::Int });
        (program.start, program.requirements) = Default::default();
        let bodies = program.moves.iter_mut().map(|family| &mut family.body);
        for stmt in bodies.chain(program.functions.iter_mut().map(|function| &mut function.body)).flatten() {
            self.rewrite_stmt(stmt)?;
        }
        program.rules_mut(&mut |expr| self.rewrite_reads(expr));
        program.states.iter_mut().for_each(|state| self.rewrite_reads(&mut state.value));
        let (state, longest) = (&mut program.states[self.state], int(ExprKind::Global(self.whole + 1)));
        let ends = Domain::Tuple(vec![Domain::Range { low: number(0), high: Some(longest) }; 2]);
        match &mut state.domain {
            Domain::List { item, .. } if self.is_array => **item = ends,
            domain => *domain = ends,
        }
        state.ty = self.new_type();
        state.value = self.for_each_list(state.ty.clone(), |index| {
            pair(number(0), int(ExprKind::Builtin(Builtin::Len, vec![self.whole_list(index)])))
        });
        Some(())
    }

    /// Rewrites the values that a statement gives the list.
    fn rewrite_stmt(&self, stmt: &mut Stmt) -> Option<()> {
        let is_mine = |target: Target| target == Target::State(self.state);
        // Each new value, as the index of the list that takes it.
        let mut writes: Vec<(Option<&Expr>, &mut Expr)> = Vec::new();
        match &mut stmt.kind {
            StmtKind::Assign(places, values) if places.iter().any(|place| is_mine(place.target)) => {
                (places.len() == values.len()).then_some(())?;
                for (place, value) in places.iter().zip(values).filter(|(place, _)| is_mine(place.target)) {
                    (place.indices.len() == usize::from(self.is_array)).then_some(())?;
                    writes.push((place.indices.first(), value));
                }
            }
            StmtKind::Update(place, ..) if is_mine(place.target) => return None,
            StmtKind::Split(parts) => {
                let values = parts.iter_mut().flat_map(|part| &mut part.values);
                writes.extend(values.filter(|(state, _)| *state == self.state).map(|(_, value)| (None, value)));
            }
            StmtKind::If { then, otherwise, .. } => {
                then.iter_mut().chain(otherwise).try_for_each(|stmt| self.rewrite_stmt(stmt))?;
            }
            StmtKind::For { body, .. } | StmtKind::While { body, .. } => {
                body.iter_mut().try_for_each(|stmt| self.rewrite_stmt(stmt))?;
            }
            _ => {}
        }
        for (index, value) in writes {
            (index.is_some() == self.is_array).then_some(())?;
            *value = self.new_ends(value, index)?;
        }
        Some(())
    }

    /// The ends of `value`, if that is a slice of the list at `index`.
    fn new_ends(&self, value: &Expr, index: Option<&Expr>) -> Option<Expr> {
        let [start, end] = self.ends(index);
        let empty = pair(start.clone(), start.clone());
        match &value.kind {
            ExprKind::If { condition, then, otherwise } => {
                Some(choice((**condition).clone(), self.new_ends(then, index)?, self.new_ends(otherwise, index)?))
            }
            ExprKind::List(items) if items.is_empty() => Some(empty),
            ExprKind::Slice { list, low, high } if is_same(self.index_of(list)?, index) => {
                let (low, beyond) = ((**low).clone(), binary(BinaryOp::Add, (**high).clone(), number(1)));
                let length = binary(BinaryOp::Subtract, end, start.clone());
                let at_most =
                    |a: &Expr, b: &Expr| Expr { ty: Type::Bool, ..binary(BinaryOp::LessOrEqual, a.clone(), b.clone()) };
                let moved = |by: &Expr| binary(BinaryOp::Add, start.clone(), by.clone());
                let none = Expr { ty: Type::Optional(empty.ty.clone().into()), ..int(ExprKind::Literal(Value::None)) };
                let fault = Expr { kind: ExprKind::Unwrap(none.into()), ..empty.clone() };
                let stray = choice(at_most(&beyond, &low), empty, fault);
                let tests = [at_most(&number(0), &low), at_most(&low, &beyond), at_most(&beyond, &length)];
                let both = |a: Expr, b: Expr| Expr { ty: Type::Bool, ..int(ExprKind::And(a.into(), b.into())) };
                Some(choice(tests.into_iter().reduce(both)?, pair(moved(&low), moved(&beyond)), stray))
            }
            _ => is_same(self.index_of(value)?, index).then(|| pair(start, end)),
        }
    }

    /// Whether an expression is one of the lists, and its index if they form an array.
    fn index_of<'e>(&self, expr: &'e Expr) -> Option<Option<&'e Expr>> {
        match &expr.kind {
            ExprKind::Index(array, index) if self.is_array && self.is_unchanged(array) => {
                (!matches!(index.ty, Type::Tuple(_))).then_some(Some(index))
            }
            _ => (!self.is_array && self.is_unchanged(expr)).then_some(None),
        }
    }

    /// Whether an expression is the state, and has not been rewritten.
    fn is_unchanged(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::State(state) if state == self.state) && expr.ty != self.new_type()
    }

    fn rewrite_reads(&self, expr: &mut Expr) {
        *expr = match &expr.kind {
            ExprKind::Builtin(Builtin::Len, list) if let Some(index) = self.index_of(&list[0]) => {
                let [start, end] = self.ends(index);
                binary(BinaryOp::Subtract, end, start)
            }
            _ if let Some(index) = self.index_of(expr) => self.slice(index),
            _ if self.is_unchanged(expr) => self.for_each_list(self.ty.clone(), |index| self.slice(index)),
            _ => return expr.children_mut(&mut |child| self.rewrite_reads(child)),
        };
        // An index may read the lists too.
        expr.children_mut(&mut |child| self.rewrite_reads(child));
    }

    fn new_type(&self) -> Type {
        let ends = Type::Tuple(vec![Type::Int; 2]);
        match &self.ty {
            Type::List { index, .. } if self.is_array => Type::List { index: index.clone(), item: ends.into() },
            _ => ends,
        }
    }

    /// What `value` makes of the one list, or an array of what it makes of each.
    fn for_each_list(&self, ty: Type, value: impl Fn(Option<&Expr>) -> Expr) -> Expr {
        if !self.is_array {
            return value(None);
        }
        let count = int(ExprKind::Builtin(Builtin::Len, vec![self.whole_list(None)]));
        let last = binary(BinaryOp::Subtract, count, number(1));
        let indices = Expr { ty: Type::list(Type::Int), ..int(ExprKind::Range(number(0).into(), last.into())) };
        let (item, clause) =
            (value(Some(&int(ExprKind::Local(self.index)))), Clause::For(Pattern::Bind(self.index), indices));
        Expr { ty, ..int(ExprKind::Comprehension { item: item.into(), clauses: vec![clause] }) }
    }

    fn whole_list(&self, index: Option<&Expr>) -> Expr {
        item(Expr { ty: self.ty.clone(), ..int(ExprKind::Global(self.whole)) }, index)
    }

    /// Where a list starts in the whole, and the index after its last item.
    fn ends(&self, index: Option<&Expr>) -> [Expr; 2] {
        let ends = item(Expr { ty: self.new_type(), ..int(ExprKind::State(self.state)) }, index);
        [0, 1].map(|field| int(ExprKind::Field(ends.clone().into(), field)))
    }

    fn slice(&self, index: Option<&Expr>) -> Expr {
        let ([start, end], whole) = (self.ends(index), self.whole_list(index));
        let (low, high) = (start.into(), binary(BinaryOp::Subtract, end, number(1)).into());
        Expr { ty: whole.ty.clone(), ..int(ExprKind::Slice { list: whole.into(), low, high }) }
    }
}

/// Whether two indices are plainly equal.
fn is_same(a: Option<&Expr>, b: Option<&Expr>) -> bool {
    let (Some(a), Some(b)) = (a, b) else { return a.is_none() && b.is_none() };
    match (&a.kind, &b.kind) {
        (ExprKind::Literal(a), ExprKind::Literal(b)) => a == b,
        (ExprKind::Local(a), ExprKind::Local(b)) => a == b,
        pair => matches!(pair, (ExprKind::Me, ExprKind::Me) | (ExprKind::Opponent, ExprKind::Opponent)),
    }
}

fn int(kind: ExprKind) -> Expr {
    Expr { kind, ty: Type::Int, span: Span::default() }
}

fn number(value: i64) -> Expr {
    int(ExprKind::Literal(Value::Int(value)))
}

fn binary(op: BinaryOp, a: Expr, b: Expr) -> Expr {
    int(ExprKind::Binary(op, a.into(), b.into()))
}

fn pair(a: Expr, b: Expr) -> Expr {
    Expr { ty: Type::Tuple(vec![Type::Int; 2]), ..int(ExprKind::Tuple(vec![a, b])) }
}

fn choice(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    let ty: Type = then.ty.clone();
    Expr { ty, ..int(ExprKind::If { condition: condition.into(), then: then.into(), otherwise: otherwise.into() }) }
}

/// `array[index]`, or with no index the array.
fn item(array: Expr, index: Option<&Expr>) -> Expr {
    let Some((index, ty)) = index.zip(array.ty.item().cloned()) else { return array };
    Expr { ty, ..int(ExprKind::Index(array.into(), index.clone().into())) }
}
