//! The orders that move bytes to a server, from one, and between two.

use std::sync::atomic::{AtomicU32, Ordering};

use offload_hal::{Address, Result, Shape};

use super::device::Target;
use super::landing::Landing;
use super::lane::LaneRef;
use super::ledger::After;
use crate::pages;
use crate::protocol::{Exchange, Order, Piece, each_piece, packed};

/// The program's memory is read when an order is sent, so whatever is to write it first must be over.
#[inline]
pub fn write_comes_after(lane: LaneRef<'_>, near: Address, shape: &Shape) -> After {
    let source = near..near + shape.span(shape.from).unwrap_or(0);
    if lane.wire.mirrors.overlap(source.clone()) { After::Everything } else { After::Landings(source) }
}

/// # Safety
/// The source is valid.
pub unsafe fn write(lane: LaneRef<'_>, far: Address, near: Address, whole: Shape) -> Result<()> {
    lane.wait_for_room(&write_comes_after(lane, near, &whole))?;
    each_piece(whole, |piece| {
        let (to, from) = (far + piece.to, near + piece.from);
        let send = |order, payload: &[u8]| lane.send(order, payload, Landing::Nowhere);
        if piece.is_one_row() {
            // SAFETY: as promised.
            return send(Order::Write(to), unsafe { pages::bytes(from, piece.size()) });
        }
        let (mut rows, pitch) = (vec![0; piece.size()], packed(&piece.shape));
        // SAFETY: as promised, and the buffer holds the packed rows.
        unsafe {
            Shape { to: pitch, ..piece.shape }.copy_on_host(rows.as_mut_ptr().expose_provenance(), from)
        };
        send(Order::WriteBox(to, Box::new(Shape { from: pitch, ..piece.shape })), &rows)
    })
}

pub fn read(lane: LaneRef<'_>, near: Address, far: Address, whole: Shape) -> Result<()> {
    each_piece(whole, |piece| read_piece(lane, near, far, piece))
}

#[inline]
fn read_piece(lane: LaneRef<'_>, near: Address, far: Address, piece: Piece) -> Result<()> {
    let (to, from, size, pitch) = (near + piece.to, far + piece.from, piece.size(), packed(&piece.shape));
    if piece.is_one_row() {
        return lane.send(Order::Read { address: from, size }, &[], Landing::Range(to, size));
    }
    let order = Order::ReadBox(from, Box::new(Shape { to: pitch, ..piece.shape }));
    lane.send(order, &[], Landing::Box(to, Box::new(Shape { from: pitch, ..piece.shape })))
}

/// A copy from one server straight to another.
pub fn exchange(
    (taker, to): (Target, Address),
    (giver, from): (Target, Address),
    shape: Shape,
) -> Result<()> {
    static EXCHANGES: AtomicU32 = AtomicU32::new(0);
    let tag = (EXCHANGES.fetch_add(1, Ordering::Relaxed) % 32_000) as u16;
    let half = |other: &Target, address| {
        let rank = other.peer.wire.connection.rank().expect("only ranks reach each other");
        Exchange { rank, tag, address, size: shape.width }
    };
    let (taking, giving) = (taker.lane()?, giver.lane()?);
    for (there, here) in shape.row_offsets() {
        taking.send(Order::Take(half(&giver, to + there)), &[], Landing::Nowhere)?;
        giving.send(Order::Give(half(&taker, from + here)), &[], Landing::Nowhere)?;
    }
    giving.finish_with(taking.wire).and(taking.finish_with(giving.wire))
}
