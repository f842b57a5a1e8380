//! Rationals, in the smallest form that holds them, to and from text.

use std::sync::Arc;

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};

use super::Value;

/// A fraction with at most this many decimal places is shown as a decimal.
const SHOWN_PLACES: u32 = 12;

impl Value {
    pub fn rational(number: BigRational) -> Value {
        match (number.numer().to_i64(), number.denom().to_u32()) {
            (Some(whole), Some(1)) => Value::Int(whole),
            (Some(numerator), Some(denominator)) => Value::Fraction(numerator, denominator),
            _ => Value::Big(Arc::new(number)),
        }
    }

    /// The denominator is not 0. Small fractions need no allocation.
    pub fn ratio(numerator: i128, denominator: i128) -> Value {
        match (i64::try_from(numerator), u32::try_from(denominator)) {
            (Ok(whole), Ok(1)) => Value::Int(whole),
            (Ok(numerator), Ok(denominator)) => {
                let rest = (numerator.unsigned_abs() % u64::from(denominator)) as u32;
                let common = rest.gcd(&denominator);
                let numerator = numerator / i64::from(common);
                if common == denominator {
                    Value::Int(numerator)
                } else {
                    Value::Fraction(numerator, denominator / common)
                }
            }
            _ => Value::rational(BigRational::new(numerator.into(), denominator.into())),
        }
    }

    /// Reads `12`, `-1.50`, `+.5` or `3.` exactly. A whole number beyond 64 bits comes back as [`Value::Big`].
    pub fn decimal(text: &str) -> Option<Value> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let sign: i128 = if text.starts_with('-') { -1 } else { 1 };
        let (whole, places) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let digits = || whole.bytes().chain(places.bytes());
        let length = whole.len() + places.len();
        if length == 0 || !digits().all(|digit| digit.is_ascii_digit()) {
            return None;
        }
        let scale = u32::try_from(places.len()).ok()?;
        if length <= 18 {
            let number = digits().fold(0, |number: i64, digit| number * 10 + i64::from(digit - b'0'));
            return Some(Value::ratio(sign * i128::from(number), 10_i64.pow(scale).into()));
        }
        let number = BigInt::parse_bytes(&digits().collect::<Vec<u8>>(), 10)?;
        Some(Value::rational(BigRational::new(number * sign, BigInt::from(10).pow(scale))))
    }

    /// The numerator and denominator of a number that is small enough for their products to fit.
    #[inline]
    pub fn small_ratio(&self) -> Option<(i128, i128)> {
        match *self {
            Value::Int(whole) => Some((whole.into(), 1)),
            Value::Fraction(numerator, denominator) => Some((numerator.into(), denominator.into())),
            _ => None,
        }
    }

    pub fn to_rational(&self) -> Option<BigRational> {
        match self {
            Value::Big(number) => Some(BigRational::clone(number)),
            Value::Approximate(number) => BigRational::from_float(*number),
            _ => self.small_ratio().map(|(above, below)| BigRational::new_raw(above.into(), below.into())),
        }
    }

    pub fn to_f64(&self) -> Option<f64> {
        match self {
            Value::Big(number) => number.to_f64(),
            Value::Approximate(number) => Some(*number),
            _ => self.small_ratio().map(|(above, below)| above as f64 / below as f64),
        }
    }

    /// A number as the language would write it: `3`, `1.25` or `6/7`.
    pub fn numeral(&self) -> String {
        if let Value::Approximate(number) = self {
            return number.to_string();
        }
        let Some(number) = self.to_rational() else { return "none".to_owned() };
        match (0..=SHOWN_PLACES).find(|&places| (BigInt::from(10).pow(places) % number.denom()).is_zero()) {
            Some(places) => self.fixed(places),
            None => number.to_string(),
        }
    }

    /// A number with this many decimal places. Halves round away from 0.
    pub fn fixed(&self, places: u32) -> String {
        let number = self.to_rational().unwrap_or_default();
        let scaled = (number * BigInt::from(10).pow(places)).round().to_integer();
        let sign = if scaled.is_negative() { "-" } else { "" };
        let digits = format!("{:0>width$}", scaled.magnitude().to_string(), width = places as usize + 1);
        let (whole, rest) = digits.split_at(digits.len() - places as usize);
        if places == 0 { format!("{sign}{whole}") } else { format!("{sign}{whole}.{rest}") }
    }
}
