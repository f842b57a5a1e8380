//! Typed expressions.

use super::{FunctionId, GlobalId, LocalId, MoveId, StateId, Type};
use crate::language::value::Value;
use crate::support::diagnostic::Span;

/// An integer may stand where a rational or an approximate number is expected, and a `T` where a `T?` is, unconverted.
#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// Also a player's or an enum value's name, a result, and the lists that `player` and an enum's name stand for.
    Literal(Value),
    Global(GlobalId),
    State(StateId),
    /// Some array of the shape that a state's type fixes: what `len` and its kin get where there is no position yet.
    ShapeOf(StateId),
    Local(LocalId),
    Me,
    Opponent,
    Stuck,
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Set(Vec<Expr>),
    /// A text with `{}` in it.
    Text(Vec<Piece>),
    /// Both ends included: `a..<b` has the upper end `b - 1`. Loops and `in` never build the list.
    Range(Box<Expr>, Box<Expr>),
    /// A list or a set, as `ty` says. As the only argument of a built-in function it is not built, and `any`, `all`
    /// and `first` stop at the item that decides them.
    Comprehension {
        item: Box<Expr>,
        clauses: Vec<Clause>,
    },
    Not(Box<Expr>),
    Negate(Box<Expr>),
    /// A `T?` where a `T` is needed. `none` is a fault.
    Unwrap(Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// A chain of comparisons is an `And` of these, and `not in` is `Not` of `In`.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `g[r, c]` is two of these. An index that is a pair selects a cell of a grid.
    Index(Box<Expr>, Box<Expr>),
    /// `pair[0]`.
    Field(Box<Expr>, usize),
    /// Both ends included.
    Slice {
        list: Box<Expr>,
        low: Box<Expr>,
        high: Box<Expr>,
    },
    Builtin(Builtin, Vec<Expr>),
    Call(FunctionId, Vec<Expr>),
    Query(Box<Query>),
}

#[derive(Clone, Debug)]
pub enum Piece {
    Fixed(String),
    Shown(Expr),
}

#[derive(Clone, Debug)]
pub enum Clause {
    For(Pattern, Expr),
    If(Expr),
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Bind(LocalId),
    Tuple(Vec<Pattern>),
}

/// The operands' types say which meaning is expected: numbers, tuples, lists or sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
}

/// The folds, `Min` to `First`, always have one argument: `min(a, b)` is `min([a, b])`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Min,
    Max,
    Sum,
    Product,
    Xor,
    Count,
    Any,
    All,
    First,
    /// The same as `First`, unless the host lists every answer that a `print` allows.
    OneOf,
    Len,
    Indices,
    Sorted,
    Reversed,
    /// `subsets(xs)`, or `subsets(xs, size)`.
    Subsets,
    Abs,
    Gcd,
    Isqrt,
    Popcount,
    IsPrime,
    Divisors,
    Digits,
    /// Of a `char`, the digit's value.
    Int,
    Floor,
    Ceil,
    Fixed,
    Modulo,
    Cells,
    Inside,
    Adjacent,
    Mirror,
    Transpose,
    Flip,
    /// A quarter turn clockwise.
    Rotate,
    /// `region(g, p)`, or `region(g, p, steps)`.
    Region,
    /// `ray(g, p, d)`, or `ray(g, p, d, value)`.
    Ray,
    InARow,
    /// Like `Neighbours`, it may have a second argument: the last vertex that the edges' declared type allows.
    Successors,
    Neighbours,
    /// `reachable(e)`. The second argument is the question `positions`, and the first is evaluated in each of those.
    Reachable,
    /// `star(n)`, `up(n)` and `game(left, right)` make partizan values.
    Star,
    Up,
    Game,
    Temperature,
}

/// A question to the solver.
#[derive(Clone, Debug)]
pub struct Query {
    pub question: Question,
    pub settings: Vec<(Setting, Expr)>,
    /// Inside `trusted(...)`.
    pub trusted: bool,
    /// Under chance, the answer is expected as a fraction: inside `exact(...)` or `modulo(...)`, or in a claim.
    pub exact: bool,
    /// Only the answer's residue modulo this prime matters.
    pub prime: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    Outcome,
    Wins,
    Remoteness,
    Score,
    Grundy,
    WinChance,
    Possible,
    Best(MoveId),
    Positions,
    /// The number of ways to play to the end, modulo this if it is given.
    Plays(Option<i64>),
    /// The canonical form of a partizan game.
    Value,
}

/// What a named argument, a `read` or `name=value` on the command line sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Parameter(GlobalId),
    State(StateId),
    Me,
}
