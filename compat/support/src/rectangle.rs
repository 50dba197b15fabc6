//! Strided copies of any rank, made with as few three-dimensional ones as possible.

use offload::{Pitch, Place, Shape};
use smallvec::SmallVec;

/// One dimension: how many steps, and how many bytes each takes in the destination and in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    pub count: usize,
    pub to: usize,
    pub from: usize,
}

/// Runs of `width` bytes, repeated along each axis. It is not empty, and its extents fit in an `isize`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rectangle {
    width: usize,
    /// Innermost first.
    axes: SmallVec<[Axis; 4]>,
    extents: (usize, usize),
}

impl Rectangle {
    /// `axes` come innermost first. Gives `None` if the rectangle is empty or overflows.
    pub fn new(element: usize, axes: impl IntoIterator<Item = Axis>) -> Option<Self> {
        let mut rectangle = Self { width: element, axes: SmallVec::new(), extents: (element, element) };
        let mut bytes = element;
        for axis in axes.into_iter().filter(|axis| axis.count != 1) {
            let steps = axis.count.checked_sub(1)?;
            let grow = |extent: usize, stride: usize| extent.checked_add(steps.checked_mul(stride)?);
            rectangle.extents = (grow(rectangle.extents.0, axis.to)?, grow(rectangle.extents.1, axis.from)?);
            bytes = bytes.checked_mul(axis.count)?;
            rectangle.extend(axis);
        }
        (bytes > 0 && isize::try_from(rectangle.extents.0 | rectangle.extents.1).is_ok()).then_some(rectangle)
    }

    /// An axis that carries on where the last one ends only lengthens it.
    fn extend(&mut self, axis: Axis) {
        let continues = |inner: &Axis| {
            inner.to.checked_mul(inner.count) == Some(axis.to)
                && inner.from.checked_mul(inner.count) == Some(axis.from)
        };
        match self.axes.last_mut() {
            None if axis.to == self.width && axis.from == self.width => self.width *= axis.count,
            Some(inner) if continues(inner) => inner.count *= axis.count,
            _ => self.axes.push(axis),
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// The bytes that a copy moves.
    pub fn bytes(&self) -> usize {
        self.axes.iter().fold(self.width, |bytes, axis| bytes * axis.count)
    }

    /// The distance from the first byte to past the last, in the destination and in the source.
    pub fn extents(&self) -> (usize, usize) {
        self.extents
    }

    /// Where each run starts, in the destination and in the source.
    pub fn runs(&self) -> impl Iterator<Item = (usize, usize)> {
        offsets(&self.axes)
    }

    /// # Safety
    /// Every run is valid at both places.
    pub unsafe fn copy(&self, to: Place, from: Place) -> offload::Result<()> {
        let axis = |index: usize| self.axes.get(index).copied().unwrap_or(Axis { count: 1, to: 0, from: 0 });
        let (rows, planes) = (axis(0), axis(1));
        let shape = Shape {
            width: self.width,
            rows: rows.count,
            planes: planes.count,
            to: Pitch { row: rows.to, plane: planes.to },
            from: Pitch { row: rows.from, plane: planes.from },
        };
        offsets(self.axes.get(2..).unwrap_or_default()).try_for_each(|(there, here)| {
            let to = Place { address: to.address + there, ..to };
            let from = Place { address: from.address + here, ..from };
            // SAFETY: as promised.
            unsafe { offload::copy_strided(None, to, from, &shape) }
        })
    }
}

fn offsets(axes: &[Axis]) -> impl Iterator<Item = (usize, usize)> {
    (0..axes.iter().map(|axis| axis.count).product()).map(move |mut rest: usize| {
        axes.iter().fold((0, 0), |(to, from), axis| {
            let step = rest % axis.count;
            rest /= axis.count;
            (to + step * axis.to, from + step * axis.from)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(count: usize, stride: usize) -> Axis {
        Axis { count, to: stride, from: stride }
    }

    #[test]
    fn axes_that_continue_each_other_fold() {
        let whole = Rectangle::new(8, [same(4, 8), same(1, 999), same(3, 32)]).unwrap();
        assert_eq!((whole.width(), whole.runs().count()), (96, 1));
        let column = Rectangle::new(8, [same(4, 64), same(2, 256)]).unwrap();
        assert_eq!(column.axes.as_slice(), [same(8, 64)]);
        assert_eq!((column.bytes(), column.extents()), (64, (456, 456)));
    }

    #[test]
    fn runs_follow_each_sides_own_strides() {
        let rectangle =
            Rectangle::new(2, [Axis { count: 2, to: 2, from: 10 }, Axis { count: 2, to: 4, from: 100 }]);
        assert_eq!(rectangle.unwrap().runs().collect::<Vec<_>>(), [(0, 0), (2, 10), (4, 100), (6, 110)]);
    }

    #[test]
    fn empty_and_overflowing_shapes_are_refused() {
        assert_eq!(Rectangle::new(0, [same(2, 8)]), None);
        assert_eq!(Rectangle::new(8, [same(0, 8)]), None);
        assert_eq!(Rectangle::new(8, [same(1 << 40, 1 << 40)]), None);
    }
}
