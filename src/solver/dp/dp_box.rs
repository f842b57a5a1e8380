//! The box of positions that a sweep covers, numbered in the order in which it solves them.

use super::MAX_COORDINATES;
use super::affine::Affine;
use super::invariant::Invariant;
use super::trace::{Arrow, Stencil, Target, UNFENCED};

/// No box has more cells, so that indices never overflow.
const MAX_CELLS: i64 = 1 << 61;

/// A dictionary order of the positions, in which every move leads to an earlier one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Order {
    /// Each coordinate, the most significant first, and whether a sweep counts it up (1) or down (-1).
    pub digits: Vec<(usize, i64)>,
    /// Which of the digits stencils run along. Those after it are *lanes*, and each lane has a stencil of its own.
    pub axis: usize,
    pub skew: Option<Skew>,
}

/// The digit of `coordinate` counts that coordinate plus `slope` times the axis's, so rows run diagonally. Moves that
/// stay within a row or a column, as in a game on an interval, then all lead to earlier rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Skew {
    pub coordinate: usize,
    pub slope: i64,
}

impl Order {
    /// How each coordinate changes in a step along the axis.
    pub fn direction(&self) -> Vec<i64> {
        let (mut direction, (axis, sign)) = (vec![0; MAX_COORDINATES], self.digits[self.axis]);
        direction[axis] = sign;
        if let Some(Skew { coordinate, slope }) = self.skew {
            direction[coordinate] = -slope * sign;
        }
        direction
    }
}

/// How many steps in a direction, whose parts are -1, 0 or 1, stay within the bounds.
pub fn steps_within(bounds: &[(i64, i64)], point: &[i64], direction: &[i64]) -> i64 {
    let moving = bounds.iter().zip(point).zip(direction).filter(|&(_, &change)| change != 0);
    moving.map(|((&(low, high), at), &change)| if change > 0 { high - at } else { at - low }).min().unwrap_or(0)
}

#[derive(Debug)]
pub struct DpBox {
    /// By coordinate, where the box is narrower than the range.
    pub bounds: Vec<(i64, i64)>,
    pub digits: Vec<Digit>,
    /// See [`Order::direction`].
    pub direction: Vec<i64>,
    /// The coordinate that has no digit.
    pub derived: Option<Derived>,
    axis: usize,
    /// With the bounds of its coordinate. The rows overhang those, and the cells there are no positions.
    skew: Option<(Skew, (i64, i64))>,
}

/// A coordinate within `low..=high` that gives an invariant this value.
#[derive(Clone, Copy, Debug)]
pub struct Derived {
    pub invariant: Invariant,
    pub value: i64,
    pub low: i64,
    pub high: i64,
}

impl Derived {
    #[inline]
    pub fn holds(&self, point: &[i64]) -> bool {
        self.invariant.value(point) == self.value && (self.low..=self.high).contains(&point[self.invariant.coordinate])
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Digit {
    pub coordinate: usize,
    pub sign: i64,
    pub origin: i64,
    pub size: i64,
    pub stride: i64,
}

impl DpBox {
    /// The most significant coordinate runs on to the end of its range in `whole`, as a sweep stops when it has an answer.
    pub fn new(order: &Order, mut bounds: Vec<(i64, i64)>, whole: &[(i64, i64)]) -> Option<DpBox> {
        let mut digits: Vec<Digit> = Vec::with_capacity(bounds.len());
        let mut stride: i64 = 1;
        let axis = order.digits[order.axis].0;
        for (place, &(coordinate, sign)) in order.digits.iter().enumerate().rev() {
            let ((from, to), (low, high)) = (bounds[axis], &mut bounds[coordinate]);
            if place == 0 && order.skew.is_none() && sign > 0 {
                *high = whole[coordinate].1.min(*low + MAX_CELLS / stride - 1);
            } else if place == 0 && order.skew.is_none() {
                *low = whole[coordinate].0.max(*high - MAX_CELLS / stride + 1);
            }
            let slope = order.skew.filter(|skew| skew.coordinate == coordinate).map_or(0, |skew| skew.slope);
            let (low, high) = (*low + (slope * from).min(slope * to), *high + (slope * from).max(slope * to));
            let size = high - low + 1;
            digits.push(Digit { coordinate, sign, origin: if sign > 0 { low } else { high }, size, stride });
            stride = stride.checked_mul(size).filter(|&cells| (1..=MAX_CELLS).contains(&cells))?;
        }
        digits.reverse();
        let skew = order.skew.map(|skew| (skew, bounds[skew.coordinate]));
        bounds.iter_mut().zip(whole).filter(|(own, whole)| **own == **whole).for_each(|(own, _)| *own = UNFENCED);
        Some(DpBox { bounds, digits, direction: order.direction(), derived: None, axis: order.axis, skew })
    }

    pub fn lanes(&self) -> i64 {
        self.digits[self.axis].stride
    }

    /// How many positions lie along the axis.
    pub fn row(&self) -> i64 {
        self.digits[self.axis].size
    }

    /// The index of the last cell.
    pub fn last(&self) -> i64 {
        self.digits[0].size * self.digits[0].stride - 1
    }

    pub fn has_one_row(&self) -> bool {
        self.axis == 0
    }

    pub fn is_skewed(&self) -> bool {
        self.skew.is_some()
    }

    /// Whether a point lies in the overhang, and for how many more steps of its row that stays so.
    pub fn overhang(&self, point: &[i64]) -> (bool, i64) {
        let Some((Skew { coordinate, .. }, (low, high))) = self.skew else { return (false, i64::MAX) };
        let at = point[coordinate];
        let (behind, ahead) =
            if self.direction[coordinate] > 0 { (at - low, high - at) } else { (high - at, at - low) };
        match (behind, ahead) {
            (..0, _) => (true, -1 - behind),
            (_, ..0) => (true, i64::MAX),
            _ => (false, ahead),
        }
    }

    #[inline]
    pub fn index(&self, point: &[i64]) -> Option<i64> {
        self.derived.as_ref().is_none_or(|derived| derived.holds(point)).then_some(())?;
        self.digits.iter().try_fold(0, |index, digit| {
            let mut at = point[digit.coordinate];
            if let Some((skew, (low, high))) = self.skew.filter(|(skew, _)| skew.coordinate == digit.coordinate) {
                at = (low..=high).contains(&at).then(|| at + skew.slope * point[self.digits[self.axis].coordinate])?;
            }
            let place = (at - digit.origin) * digit.sign;
            (0..digit.size).contains(&place).then(|| index + place * digit.stride)
        })
    }

    /// Finds the point with this index, and returns how many steps its row goes on for.
    pub fn point(&self, mut index: i64, point: &mut [i64]) -> i64 {
        let mut steps = 0;
        for (at, digit) in self.digits.iter().enumerate() {
            let place = if digit.stride == 1 { index } else { index / digit.stride };
            index -= place * digit.stride;
            point[digit.coordinate] = digit.origin + place * digit.sign;
            if at == self.axis {
                steps = digit.size - 1 - place;
            }
        }
        if let Some((Skew { coordinate, slope }, _)) = self.skew {
            point[coordinate] -= slope * point[self.digits[self.axis].coordinate];
        }
        if let Some(Derived { invariant, value, low, .. }) = self.derived {
            point[invariant.coordinate] = low;
            point[invariant.coordinate] =
                low.wrapping_add(value.wrapping_sub(invariant.value(point)) & invariant.mask());
        }
        steps
    }

    /// Works out the indices that the arrows lead to, for a stencil that is used for `steps` steps beyond its point.
    pub fn aim(&self, stencil: &mut Stencil, steps: i64) {
        for (arrow, target) in stencil.arrows.iter_mut().zip(stencil.targets.chunks(self.digits.len())) {
            let mut index = self.digits.iter().fold(Affine::default(), |index, digit| {
                let mut place = target[digit.coordinate].plus(Affine::flat(digit.origin), -1);
                if let Some((skew, _)) = self.skew.filter(|(skew, _)| skew.coordinate == digit.coordinate) {
                    place = place.plus(target[self.digits[self.axis].coordinate], skew.slope);
                }
                index.plus(place, digit.sign * digit.stride)
            });
            // A slope along which the region has no room means nothing.
            if steps == 0 {
                (index.per_step, arrow.picks.per_step) = (0, 0);
            }
            if arrow.picks == Affine::default() {
                index.per_pick = 0;
            }
            if let Target::Cell(cell) = &mut arrow.target {
                *cell = index;
            }
        }
    }
}

impl Arrow {
    /// The least and the greatest index that the arrow leads to, after `steps` steps.
    #[inline]
    pub fn span(&self, steps: i64) -> Option<(i64, i64)> {
        let Target::Cell(cell) = self.target else { return None };
        let (first, reach) = (cell.after(steps), cell.per_pick * self.picks.after(steps));
        Some((first + reach.min(0), first + reach.max(0)))
    }
}
