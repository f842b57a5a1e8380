//! Reads the commonest types straight into the records of compiled code. Whatever would get a warning or an error is
//! refused, and left to the [`Reader`](super::read::Reader).

use super::Input;
use crate::compiler::ir::record::{HEAP, width};
use crate::language::program::Type;

/// The least and the greatest number that may be read.
type Limits = [i64; 2];

#[inline(always)]
pub fn integer(input: &mut Input, [low, high]: Limits) -> Option<i64> {
    input.natural().or_else(|| input.token().parse().ok()).filter(|number| (low..=high).contains(number))
}

/// Appends to the heap's words the record of `lengths` levels of list, and then their items.
#[inline(never)]
pub fn read(input: &mut Input, ty: &Type, lengths: &[i64], limits: Limits, words: &mut Vec<i64>) -> Option<()> {
    let grow = |items: usize, &length: &i64| items.checked_mul(usize::try_from(length).ok().filter(|&it| it > 0)?);
    if lengths != [0] && lengths.iter().try_fold(1, grow)? > input.left() {
        return None;
    }
    let at: usize = words.len();
    words.resize(at + width(ty), 0);
    RecordReader { input, limits, words }.value(at, ty, lengths)
}

struct RecordReader<'r, 'a> {
    input: &'r mut Input<'a>,
    limits: Limits,
    words: &'r mut Vec<i64>,
}

impl RecordReader<'_, '_> {
    /// Fills the record that begins at the word `at`.
    fn value(&mut self, mut at: usize, ty: &Type, lengths: &[i64]) -> Option<()> {
        let first: usize = self.words.len();
        let length = match (ty, lengths) {
            (Type::Int, []) => return integer(self.input, self.limits).map(|number| self.words[at] = number),
            (Type::Char, []) => {
                return self.input.character().and_then(|it| self.code(it)).map(|it| self.words[at] = it);
            }
            (Type::Tuple(fields), []) => {
                return fields.iter().try_for_each(|field| {
                    at += width(field);
                    self.value(at - width(field), field, &[])
                });
            }
            (Type::List { item, .. }, []) if **item == Type::Char => {
                for letter in Some(self.input.token()).filter(|token| !token.is_empty())?.chars() {
                    self.words.push(self.code(letter)?);
                }
                self.words.len() - first
            }
            (Type::List { item, .. }, &[length, ref inner @ ..]) => {
                self.items(item, length as usize, inner)?;
                length as usize
            }
            _ => return None,
        };
        (self.words[at], self.words[at + 1]) = (HEAP + first as i64, length as i64);
        Some(())
    }

    fn items(&mut self, ty: &Type, count: usize, lengths: &[i64]) -> Option<()> {
        let (first, stride, [low, high]) = (self.words.len(), width(ty), self.limits);
        let is_within =
            |word: &[u8]| word.iter().fold(true, |all, &letter| all & (low..=high).contains(&letter.into()));
        if *ty == Type::Char
            && let Some(word) = self.input.ascii_token(count, is_within)
        {
            self.words.extend(word.iter().map(|&letter| i64::from(letter)));
            return Some(());
        }
        self.words.resize(first + count * stride, 0);
        if *ty == Type::Int {
            return self.words[first..]
                .iter_mut()
                .try_for_each(|word| integer(self.input, self.limits).map(|it| *word = it));
        }
        (0..count).try_for_each(|index| self.value(first + index * stride, ty, lengths))
    }

    fn code(&self, letter: char) -> Option<i64> {
        Some(letter as i64).filter(|code| (self.limits[0]..=self.limits[1]).contains(code))
    }
}
