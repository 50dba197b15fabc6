//! The real server's orders, carried out on this thread.

use offload_remote::protocol::{Call, Inbox, Order, Request, SLICE};
use offload_remote::{Job, Link, Sender, Server};

use crate::device::Card;
use crate::links::{Nowhere, Tape, link};

pub fn new(replies: impl Sender + 'static) -> Server {
    let link = Link { sender: Box::new(replies), ..link(Tape::new(&[], 0)) };
    Server::new(link, vec![Box::new(Card::default())]).unwrap()
}

/// Gives the number of requests that were read.
pub fn serve(requests: Tape) -> usize {
    answer_all(&new(Nowhere), &mut Inbox::new(Box::new(requests), None))
}

pub fn answer_all(server: &Server, inbox: &mut Inbox) -> usize {
    let mut next = || {
        let (request, length) = offload_fuzz::told(inbox.next(SLICE))??;
        let payload = inbox.payload(length).ok()?;
        if let Request::Order { lane, device, is_alone, order } = request {
            let mut job = Job { lane, device, is_alone, order: kept_to_the_device(order), payload };
            let _ = (job.is_brief(), job.kernel());
            server.carry_out(&mut job, true);
        }
        Some(())
    };
    std::iter::from_fn(&mut next).count()
}

/// A server does as its client says, even to its own memory and libraries, which here are the fuzzer's.
fn kept_to_the_device(mut order: Order) -> Order {
    match &mut order {
        Order::Copy { to, from, .. } | Order::CopyBox { to, from, .. } => {
            [to, from].into_iter().for_each(|place| _ = place.device.get_or_insert(0));
        }
        Order::Call(call) => match &mut **call {
            Call::Load(load) => load.libraries.clear(),
            // Its answer says that the memory is there, as a true one would.
            Call::Show { .. } => **call = Call::Limit(offload_hal::Limit::Stack),
            Call::Hide(_) | Call::Guard { .. } => **call = Call::SetLimit(offload_hal::Limit::Stack, 1),
            _ => {}
        },
        _ => {}
    }
    order
}
