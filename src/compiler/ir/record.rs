//! How a value lies in memory, in the constant data and on the heap alike.
//!
//! A number is one word. A tuple is its fields in order, a rational is its numerator and denominator, and a `T?` is a
//! flag and then a `T`. A list or a set is the address of its first item and its length. A set's items ascend.

use multiversion::multiversion;
use num_integer::Integer;

use super::interval::Interval;
use crate::language::program::Type;
use crate::language::value::Value;

/// Addresses from here up are on the heap.
pub const HEAP: i64 = 1 << 40;
/// Neither memory has more words than this.
pub const MAX_WORDS: i64 = i32::MAX as i64;

pub fn is_scalar(ty: &Type) -> bool {
    matches!(ty, Type::Int | Type::Bool | Type::Char | Type::Player | Type::Outcome | Type::Enum(_))
}

/// Whether values of this type can be put in memory.
pub fn has_record(ty: &Type) -> bool {
    let compound = |ty: &Type| matches!(ty, Type::Optional(_) | Type::Tuple(_) | Type::List { .. } | Type::Set(_));
    !ty.any(&|ty| !is_scalar(ty) && !compound(ty) && !matches!(ty, Type::Rational | Type::Never))
}

/// How many words a value takes, apart from the items of its lists.
pub fn width(ty: &Type) -> usize {
    match ty {
        Type::Tuple(fields) => fields.iter().map(width).sum(),
        Type::Optional(item) => 1 + width(item),
        Type::Rational | Type::List { .. } | Type::Set(_) => 2,
        _ => 1,
    }
}

/// How many words the items of a list take, and those of the lists directly inside it.
pub fn items_size(value: &Value, ty: &Type) -> usize {
    let Some(item) = ty.item() else { return 0 };
    let inner = item.item().map_or(0, |_| value.items().iter().map(|row| items_size(row, item)).sum());
    value.len() * width(item) + inner
}

/// Writes `value` to the zeroed words from `at` on, and appends the items of its lists. The address of `words[0]` is
/// `base`. Fails on a number that is too large for a word.
pub fn store(words: &mut Vec<i64>, base: i64, at: usize, value: &Value, ty: &Type) -> Option<()> {
    match (ty, value) {
        (Type::Optional(_), Value::None) => {}
        (Type::Optional(item), _) => {
            words[at] = 1;
            store(words, base, at + 1, value, item)?;
        }
        (Type::Rational, _) => {
            let (above, below) = terms(value)?;
            (words[at], words[at + 1]) = (above, below);
        }
        (_, &Value::Int(number)) => words[at] = number,
        (Type::Tuple(types), Value::Tuple(fields)) => {
            let mut at = at;
            for (field, ty) in fields.iter().zip(types) {
                store(words, base, at, field, ty)?;
                at += width(ty);
            }
        }
        (Type::List { item, .. } | Type::Set(item), _) => {
            let (first, stride) = (words.len(), width(item));
            (words[at], words[at + 1]) = (base + first as i64, value.len() as i64);
            if let (Value::List(items), true) = (value, is_scalar(item)) {
                words.extend(items.iter().map(|item| item.as_int().unwrap_or(0)));
            } else {
                let members = value.as_slice();
                words.resize(first + stride * members.len(), 0);
                for (index, member) in members.iter().enumerate() {
                    store(words, base, first + index * stride, member, item)?;
                }
                if **item == Type::Rational {
                    share_denominator(words[first..].as_chunks_mut().0);
                }
            }
            (words.len() as i64 <= MAX_WORDS).then_some(())?;
        }
        _ => return None,
    }
    Some(())
}

/// Gives fractions one denominator, so that their sums do not overflow, if all their terms then have 31 bits.
fn share_denominator(fractions: &mut [[i64; 2]]) -> Option<()> {
    let short = |number: Option<i64>| number.filter(|number| number.unsigned_abs() <= i32::MAX as u64);
    let widen = |common: i64, [_, below]: &[i64; 2]| short(common.checked_mul(below / below.gcd(&common)));
    let common: i64 = fractions.iter().try_fold(1, widen)?;
    let scaled = |[above, below]: [i64; 2]| short(above.checked_mul(common / below));
    fractions.iter().try_for_each(|&fraction| scaled(fraction).map(drop))?;
    fractions.iter_mut().try_for_each(|fraction| scaled(*fraction).map(|above| *fraction = [above, common]))
}

/// An interval that holds 0 and every number of the `count` records from `at` on, and of their lists' items.
pub fn hull(words: &[i64], at: usize, count: usize, ty: &Type) -> Interval {
    let records = (at..).step_by(width(ty).max(1)).take(count);
    let widen = |all: Interval, at: usize, count: usize, ty: &Type| all.hull(hull(words, at, count, ty));
    let zero = Interval::only(0);
    match ty {
        _ if !ty.any(&|ty| ty.item().is_some()) => extremes(&words[at..][..count * width(ty)]),
        Type::Optional(item) => records.fold(zero, |all, at| widen(all, at + 1, 1, item)),
        Type::Tuple(fields) => records.fold(zero, |all, at| {
            fields.iter().fold((all, at), |(all, at), field| (widen(all, at, 1, field), at + width(field))).0
        }),
        _ => {
            let item = ty.item().unwrap_or(ty);
            records.fold(zero, |all, at| widen(all, words[at] as usize, words[at + 1] as usize, item))
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn extremes(words: &[i64]) -> Interval {
    words.iter().fold(Interval::only(0), |all, &word| all.hull(Interval::only(word)))
}

/// The numerator and denominator of an exact number, if each fits in a word.
pub fn terms(number: &Value) -> Option<(i64, i64)> {
    match number {
        Value::Big(number) => Some((number.numer().try_into().ok()?, number.denom().try_into().ok()?)),
        _ => number.small_ratio().map(|(above, below)| (above as i64, below as i64)),
    }
}

/// The value whose words begin `record`. `items` gives a number of words at an address.
pub fn load<'m>(record: &[i64], ty: &Type, items: &impl Fn(i64, usize) -> Option<&'m [i64]>) -> Option<Value> {
    Some(match ty {
        Type::Optional(_) if record[0] == 0 => Value::None,
        Type::Optional(item) => load(&record[1..], item, items)?,
        Type::Rational => Value::ratio(record[0].into(), record[1].max(1).into()),
        Type::Tuple(types) => {
            let starts = types.iter().scan(0, |at, ty| Some(std::mem::replace(at, *at + width(ty))));
            Value::tuple(starts.zip(types).map(|(at, ty)| load(&record[at..], ty, items)).collect::<Option<_>>()?)
        }
        Type::List { item, .. } | Type::Set(item) => {
            let words = items(record[0], usize::try_from(record[1]).ok()?.checked_mul(width(item))?)?;
            let members = match is_scalar(item) {
                true => words.iter().copied().map(Value::Int).collect(),
                false => words.chunks(width(item)).map(|record| load(record, item, items)).collect::<Option<_>>()?,
            };
            if matches!(ty, Type::Set(_)) { Value::set(members) } else { Value::list(members) }
        }
        _ => Value::Int(record[0]),
    })
}
