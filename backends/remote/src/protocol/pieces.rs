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

/// As many whole planes as fit, or else rows, or else bytes. The shape is not empty.
pub fn pieces(whole: Shape) -> impl Iterator<Item = Piece> {
    let width = whole.width.min(PIECE);
    let rows = whole.rows.min(PIECE / width);
    let planes = whole.planes.min(PIECE / (width * rows));
    let piece = move |plane: usize, row: usize, byte: usize| Piece {
        to: plane * whole.to.plane + row * whole.to.row + byte,
        from: plane * whole.from.plane + row * whole.from.row + byte,
        shape: Shape {
            width: width.min(whole.width - byte),
            rows: rows.min(whole.rows - row),
            planes: planes.min(whole.planes - plane),
            ..whole
        },
    };
    (0..whole.planes).step_by(planes).flat_map(move |plane| {
        let row = move |row| (0..whole.width).step_by(width).map(move |byte| piece(plane, row, byte));
        (0..whole.rows).step_by(rows).flat_map(row)
    })
}
