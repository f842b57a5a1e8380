//! The values of the language, and their arithmetic.

use std::sync::Arc;

use num_rational::BigRational;

/// Each value has one form, so equal values are equal here. Only its type says how to show it.
#[derive(Clone, Debug)]
pub enum Value {
    None,
    /// Also a whole rational, a bool (0 or 1), a character's code, a player's or an enum value's number, and a result
    /// (`lose`, `draw`, `win` are 0, 1, 2).
    Int(i64),
    /// A rational in lowest terms that is not whole.
    Fraction(i64, u32),
    /// A rational that fits neither of those.
    Big(Arc<BigRational>),
    Approximate(f64),
    Tuple(Arc<Vec<Value>>),
    List(Arc<Vec<Value>>),
    /// A set whose members all lie in `0..<64`, the empty set included: a bit for each.
    Bits(u64),
    /// Any other set, in ascending order.
    Set(Arc<Vec<Value>>),
}
