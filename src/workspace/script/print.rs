//! Prints the values of compiled code.

use crate::compiler::ir::record::width;
use crate::compiler::runtime::Memory;
use crate::language::program::{Program, Type};

/// Appends the value of a record as `print` writes it.
pub fn write(program: &Program, mut record: &[i64], ty: &Type, memory: &Memory, out: &mut String) -> Option<()> {
    match (ty, record) {
        (Type::Int, &[number]) => write_integer(number, out),
        (Type::List { item, .. }, &[first, length]) if **item == Type::Char => {
            for &code in memory.slice(first, length as usize)? {
                out.push(char::from_u32(code as u32)?);
            }
        }
        (Type::List { item, .. } | Type::Set(item), &[first, length]) => {
            for (index, item_record) in
                memory.slice(first, length as usize * width(item))?.chunks(width(item)).enumerate()
            {
                out.extend((index > 0).then_some(' '));
                write(program, item_record, item, memory, out)?;
            }
        }
        _ => program.print(&memory.take(&mut record, ty)?, ty, out).ok()?,
    }
    Some(())
}

fn write_integer(number: i64, out: &mut String) {
    let (mut digits, mut length, mut rest) = ([0_u8; 20], 0, number.unsigned_abs());
    while length == 0 || rest > 0 {
        (digits[length], length, rest) = ((rest % 10) as u8, length + 1, rest / 10);
    }
    if number < 0 {
        out.push('-');
    }
    digits[..length].iter().rev().for_each(|digit| out.push(char::from(b'0' + digit % 16)));
}
