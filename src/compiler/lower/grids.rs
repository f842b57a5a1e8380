//! The functions on grids.

use super::{Lowered, Lowerer, Sym, unsupported};
use crate::compiler::ir::{Op, Operand};
use crate::language::program::{Builtin, Type};
use Operand::Const;

impl Lowerer<'_> {
    /// `ty` is the type of the result.
    pub(super) fn on_grid(&mut self, function: Builtin, args: &[Sym], ty: &Type) -> Lowered<Sym> {
        let grid = &args[0];
        match function {
            Builtin::Cells if self.use_heap && matches!(grid, Sym::Table(_)) => self.cells_on_heap(grid, ty),
            Builtin::Cells => {
                let (height, width) = self.extent(grid)?;
                let cells = (0..height * width).map(|at| Sym::pair(Const(at / width), Const(at % width)));
                self.collection(&Sym::List(cells.collect()), ty)
            }
            Builtin::Inside => {
                let extent = self.extent(grid)?;
                Ok(Sym::Int(self.inside(extent, args[1].cell()?)))
            }
            Builtin::Adjacent => {
                let ((height, width), (row, column)) = (self.extent(grid)?, args[1].cell()?);
                let row = self.code.within(row, Operand::ZERO, Const(height - 1));
                let column = self.code.within(column, Operand::ZERO, Const(width - 1));
                let neighbours = [(-1, 0), (0, -1), (0, 1), (1, 0)].map(|(down, across)| {
                    let next = (self.code.op(Op::Add, row, Const(down)), self.code.op(Op::Add, column, Const(across)));
                    (self.inside((height, width), next), Sym::pair(next.0, next.1))
                });
                Ok(Sym::sparse(neighbours.into()))
            }
            Builtin::Mirror if !matches!(ty.item(), Some(Type::List { .. })) => self.reversed(grid),
            Builtin::Mirror => {
                let rows = self.rows(grid)?.into_iter().map(|row| Sym::List(row.into_iter().rev().collect()));
                Ok(Sym::List(rows.collect()))
            }
            Builtin::Transpose | Builtin::Rotate => {
                let mut rows = self.rows(grid)?;
                if function == Builtin::Rotate {
                    rows.reverse();
                }
                let column = |at: usize| Sym::List(rows.iter().map(|row| row[at].clone()).collect());
                Ok(Sym::List((0..rows[0].len()).map(column).collect()))
            }
            _ => self.in_a_row(grid, &args[1], args[2].int()?).map(Sym::Int),
        }
    }

    /// The cells of a grid whose size is not known until the code runs.
    fn cells_on_heap(&mut self, grid: &Sym, ty: &Type) -> Lowered<Sym> {
        let (height, top) = (self.length(grid)?, self.index(grid, &Sym::constant(0))?);
        let width = self.length(&top)?;
        let is_ragged = self.exists(grid, true, &mut |lowerer, row| {
            let length = lowerer.length(&row)?;
            Ok(Sym::Int(lowerer.code.op(Op::Ne, length, width)))
        })?;
        self.code.bail_if(is_ragged);
        let count = self.code.checked(Op::Mul, height, width);
        let numbers = Sym::Range(Operand::ONE, count);
        let cell = &mut |lowerer: &mut Self, at: Operand, _: Sym| {
            Ok(Sym::pair(lowerer.code.op(Op::Div, at, width), lowerer.code.op(Op::Mod, at, width)))
        };
        self.written(&numbers, ty, cell).map(Sym::Table)
    }

    /// The height and width of the first grid in the state.
    pub(super) fn board(&self) -> Option<(usize, usize)> {
        self.inputs.iter().find_map(|state| match state {
            Sym::Grid(grid) if let [height, width] = grid.sizes[..] => Some((height, width)),
            _ => None,
        })
    }

    /// Whether the state has a packed array or a set, on which constant indices pay.
    pub(super) fn has_board(&self) -> bool {
        self.inputs.iter().any(|state| matches!(state, Sym::Grid(_) | Sym::Bits(..)))
    }

    /// The cells of a grid whose size is known, row by row.
    pub(super) fn rows(&mut self, grid: &Sym) -> Lowered<Vec<Vec<Sym>>> {
        let rows = self.items(grid)?;
        // Rows whose length is not known are taken to make a grid of the board's shape, or of its transpose.
        let sides = self.board().into_iter().flat_map(|(height, width)| [(height, width), (width, height)]);
        let width = sides.into_iter().find(|&(height, _)| height == rows.len()).map(|(_, width)| width);
        let cells = |row| match (width, row) {
            (Some(width), &Sym::Sparse(_) | &Sym::Table(_)) => self.sized(row, width),
            _ => self.items(row),
        };
        let rows: Vec<Vec<Sym>> = rows.iter().map(cells).collect::<Lowered<_>>()?;
        let even = rows.first().is_some_and(|top| !top.is_empty() && rows.iter().all(|row| row.len() == top.len()));
        if even { Ok(rows) } else { self.bail() }
    }

    /// The height and width of a grid.
    pub(super) fn extent(&mut self, grid: &Sym) -> Lowered<(i64, i64)> {
        match grid {
            Sym::Grid(grid) if grid.sizes.len() > 1 => Ok((grid.sizes[0] as i64, grid.sizes[1] as i64)),
            Sym::Known(rows, _) => {
                let mut widths = rows.items().iter().map(|row| row.items().len() as i64);
                match widths.next() {
                    Some(width) if widths.all(|other| other == width) => Ok((rows.items().len() as i64, width)),
                    _ => self.bail(),
                }
            }
            _ => self.rows(grid).map(|rows| (rows.len() as i64, rows[0].len() as i64)),
        }
    }

    pub(super) fn inside(&mut self, (height, width): (i64, i64), (row, column): (Operand, Operand)) -> Operand {
        let sides = [(Const(-1), row), (row, Const(height)), (Const(-1), column), (column, Const(width))];
        sides.into_iter().fold(Operand::ONE, |all, (low, high)| {
            let holds = self.code.op(Op::Lt, low, high);
            self.code.op(Op::And, all, holds)
        })
    }

    /// Spelt out as a test for each line, which the builder merges into shifts as it does for hand-written lines.
    fn in_a_row(&mut self, grid: &Sym, value: &Sym, length: Operand) -> Lowered<Operand> {
        let Const(length) = length else { return unsupported("a line whose length depends on the position") };
        let rows = self.rows(grid)?;
        if length < 1 {
            return self.bail();
        }
        let (height, width) = (rows.len() as i64, rows[0].len() as i64);
        let (reach, mut found) = (length.min(height + width) - 1, Operand::ZERO);
        for (down, across) in [(0, 1), (1, 0), (1, 1), (1, -1)] {
            let starts = (0..height - down * reach).flat_map(|row| (0..width).map(move |column| (row, column)));
            for (row, column) in starts.filter(|(_, column)| (0..width).contains(&(column + across * reach))) {
                let mut line = Operand::ONE;
                for step in 0..=reach {
                    let matches =
                        self.equal(&rows[(row + down * step) as usize][(column + across * step) as usize], value)?;
                    line = self.code.op(Op::And, line, matches);
                }
                found = self.code.op(Op::Or, found, line);
            }
        }
        Ok(found)
    }
}
