//! Plays the peer of a client, or of a server, from a tape in memory.
//!
//! An input is a byte that picks the end, a byte that says how the transport cuts the stream up, and the stream.

#![no_main]

mod client;
mod device;
mod links;
mod server;

use offload_fuzz::{Seeds, sow, within};
use offload_remote::protocol::LARGEST_FRAME;

use crate::links::{Tape, link};

const TO_CLIENT: u8 = 0;
const TO_SERVER: u8 = 1;

libfuzzer_sys::fuzz_target!(init: sow(seeds), |input: &[u8]| {
    let [end, step, stream @ ..] = input else { return };
    let tape = Tape::new(stream, *step);
    // Room for a frame is made on the word of its header, while the inbox may still have that of another.
    within(4 * LARGEST_FRAME, || match end % 2 {
        TO_CLIENT => _ = client::work(link(tape)),
        _ => _ = server::serve(tape),
    });
});

/// Both halves of a real conversation, and the replies that it has no cause for.
fn seeds() -> Seeds {
    let (requests, replies) = links::conversation();
    assert!(
        client::work(link(Tape::new(&replies, 0))).is_ok() && server::serve(Tape::new(&requests, 0)) > 20
    );
    let to_client = links::unprompted().into_iter().chain([replies]).map(|it| (TO_CLIENT, it));
    let streams = to_client.chain([(TO_SERVER, requests)]);
    Ok(streams.map(|(end, stream)| [vec![end, 0], stream].concat()).collect())
}
