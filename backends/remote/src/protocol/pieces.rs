//! Cuts a copy into pieces that each fit in a frame.

use offload_hal::{Pitch, Shape};

/// The most bytes of one piece. Other lanes get their turn between two.
pub const PIECE: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Piece {
    /// Where it starts in the destination and in the source.
    pub to: usize,
    pub from: usize,
    pub shape: Shape,
}

impl Piece {
    pub fn size(&self) -> usize {
        self.shape.width * self.shape.rows * self.shape.planes
    }

    pub fn is_one_row(&self) -> bool {
        self.shape.rows == 1 && self.shape.planes == 1
    }
}

/// The pitch of a box with no gaps.
pub fn packed(shape: &Shape) -> Pitch {
    Pitch { row: shape.width, plane: shape.width * shape.rows }
}

/// A piece is as many whole planes as fit, or else rows, or else bytes. The shape is not empty.
#[inline]
pub fn each_piece<E>(whole: Shape, mut visit: impl FnMut(Piece) -> Result<(), E>) -> Result<(), E> {
    if whole.width.saturating_mul(whole.rows).saturating_mul(whole.planes) <= PIECE {
        return visit(Piece { to: 0, from: 0, shape: whole });
    }
    let width = whole.width.min(PIECE);
    let rows = whole.rows.min(PIECE / width);
    let planes = whole.planes.min(PIECE / (width * rows));
    for plane in (0..whole.planes).step_by(planes) {
        for row in (0..whole.rows).step_by(rows) {
            for byte in (0..whole.width).step_by(width) {
                let [to, from] =
                    [whole.to, whole.from].map(|pitch| plane * pitch.plane + row * pitch.row + byte);
                let (width, rows) = (width.min(whole.width - byte), rows.min(whole.rows - row));
                visit(Piece {
                    to,
                    from,
                    shape: Shape { width, rows, planes: planes.min(whole.planes - plane), ..whole },
                })?;
            }
        }
    }
    Ok(())
}
