//! The decoder takes any bytes, however the transport cuts them up, and either reads them or says why not.

use std::io::{self, IoSlice};
use std::sync::mpsc;
use std::time::Duration;

use offload_hal::Pitch;
use proptest::collection::vec;
use proptest::prelude::*;
use serde::de::DeserializeOwned;

use super::*;
use crate::transport::{Receiver, Sender};

/// Gives its bytes `step` at a time.
struct Tape {
    rest: std::vec::IntoIter<u8>,
    step: usize,
}

impl Receiver for Tape {
    fn receive(&mut self, into: &mut [u8], _: Duration) -> io::Result<usize> {
        match into.iter_mut().take(self.step).zip(&mut self.rest).map(|(place, byte)| *place = byte).count() {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            count => Ok(count),
        }
    }
}

impl Sender for mpsc::Sender<Vec<u8>> {
    fn send(&mut self, parts: &[IoSlice<'_>], _: Duration) -> io::Result<usize> {
        mpsc::Sender::send(self, parts[0].to_vec()).map(|()| parts[0].len()).map_err(io::Error::other)
    }
}

fn encode(frames: &[(impl Serialize, Vec<u8>)]) -> Vec<u8> {
    let (sender, sent) = mpsc::channel();
    let mut outbox = Outbox::new(Box::new(sender));
    for (message, payload) in frames {
        assert!(outbox.post(message, payload, || io::Result::Ok(())).unwrap());
    }
    outbox.flush(|| io::Result::Ok(())).unwrap();
    sent.try_iter().flatten().collect()
}

/// All the frames, and what ended them.
fn decode<T: DeserializeOwned>(bytes: Vec<u8>, step: usize) -> (Vec<(T, Vec<u8>)>, Broken) {
    let (mut inbox, mut frames) =
        (Inbox::new(Box::new(Tape { rest: bytes.into_iter(), step }), None), Vec::new());
    loop {
        let frame = inbox.next(SLICE).map(|frame| frame.expect("a tape never keeps anybody waiting"));
        match frame.and_then(|(message, length)| Ok((message, inbox.payload(length)?))) {
            Ok(frame) => frames.push(frame),
            Err(broken) => return (frames, broken),
        }
    }
}

fn greeting() -> Vec<u8> {
    encode(&[] as &[((), _)])
}

fn frame(message: &[u8], payload: u32) -> Vec<u8> {
    [&(message.len() as u32).to_le_bytes(), &payload.to_le_bytes(), message].concat()
}

fn conversation() -> Vec<(Request, Vec<u8>)> {
    let one = ol_dimensions_t { x: 1, y: 2, z: 300 };
    let launch = Launch {
        kernel: 7,
        geometry: Some(Box::new(Geometry { groups: one, group_size: one, shared_memory: 64 })),
        cooperative: false,
        word_arguments: true,
        float_arguments: 2,
        sizes: [8, 4][..].into(),
    };
    let load = Load {
        images: vec![Variant { image: 1, edits: vec![(64, [1, 2].into())] }],
        imports: vec![(b"f"[..].into(), 0x1000)],
        libraries: vec![Library { name: b"libm.so.6"[..].into(), file: None }],
    };
    let order = |order| Request::Order { lane: 3, device: 1, is_alone: true, order };
    vec![
        (order(Order::Launch(launch)), vec![9; 12]),
        (order(Order::Write(0x7f00_0000_1000)), vec![5; 20_000]),
        (order(Order::ReadBox(0x2000, Box::new(Shape::range(24)))), vec![]),
        (order(Order::Call(Box::new(Call::Load(load)))), vec![]),
        (Request::Goodbye, vec![]),
    ]
}

/// If this fails, the protocol has changed, and so must its version.
#[test]
fn the_bytes_of_this_version_stay_as_they_are() {
    let bytes = encode(&conversation()[..1]).split_off(greeting().len());
    let message = [0, 3, 1, 1, 0, 7, 1, 1, 2, 172, 2, 1, 2, 172, 2, 64, 0, 1, 2, 2, 8, 4];
    assert_eq!((VERSION, bytes), (2, [frame(&message, 12), vec![9; 12]].concat()));
}

#[test]
fn a_greeting_is_found_behind_noise_and_checked() {
    let end = |text: &str| decode::<Reply>(text.into(), 3).1.to_string();
    assert_eq!(
        end(&format!("Welcome\nno newline{}", String::from_utf8(greeting()).unwrap())),
        "the connection was closed"
    );
    assert!(end("offload-remote 99 x86_64\n").contains("version \"99\""));
    assert!(end("offload-remote 2 vax\n").contains("architecture is \"vax\""));
    assert!(end("Account \u{1b}expired\n").contains(r#""Account \u{1b}expired\n""#));
    assert!(end(&"y\n".repeat(100_000)).len() < 400);
}

#[test]
fn the_limit_holds_at_both_ends() {
    let end = |payload| decode::<Reply>([greeting(), frame(&[0, 0], payload)].concat(), 64).1;
    assert!(matches!(end(LARGEST_FRAME as u32 - 2), Broken::Closed));
    assert!(matches!(end(LARGEST_FRAME as u32 - 1), Broken::TooLarge(_)));
    let mut outbox = Outbox::new(Box::new(mpsc::channel().0));
    assert!(!outbox.post(&Reply::Heartbeat, &vec![0; LARGEST_FRAME], || io::Result::Ok(())).unwrap());
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn frames_arrive_whole_however_they_are_cut(step in 1..30_000_usize) {
        let bytes = encode(&conversation());
        let (frames, end) = decode::<Request>(bytes.clone(), step);
        prop_assert!(encode(&frames) == bytes && matches!(end, Broken::Closed));
    }

    /// Small bytes get furthest into a message.
    #[test]
    fn any_message_is_read_or_refused(messages in vec(vec(prop_oneof![0..4_u8, 0..24_u8, any::<u8>()], 0..24), 64)) {
        for bytes in messages.iter().map(|message| [greeting(), frame(message, 0)].concat()) {
            let (requests, replies) = (decode::<Request>(bytes.clone(), 64), decode::<Reply>(bytes, 64));
            for ending in [(requests.0.len(), requests.1), (replies.0.len(), replies.1)] {
                prop_assert!(matches!(ending, (1, Broken::Closed) | (0, Broken::Malformed(_))));
            }
        }
    }

    #[test]
    fn damage_spares_the_frames_before_it(damage in vec((any::<prop::sample::Index>(), any::<u8>()), 1..6), step in 1..99_usize) {
        let mut frames = conversation();
        frames[1].1.truncate(5);
        let (mut bytes, intact) = (encode(&frames), encode(&frames[..1]));
        for (index, byte) in damage {
            *index.get_mut(&mut bytes[intact.len()..]) = byte;
        }
        prop_assert_eq!(encode(&decode::<Request>(bytes, step).0[..1]), intact);
    }

    #[test]
    fn pieces_fit_a_frame_and_cover_a_box_in_order(
        width in prop_oneof![1..9_usize, 300_000..3 * PIECE], rows in 1..9_usize, planes in 1..9_usize, gap in 0..3_usize,
    ) {
        let to = Pitch { row: width + gap, plane: (width + gap) * (rows + gap) };
        let whole = Shape { width, rows, planes, to, from: Pitch { row: width, plane: width * rows } };
        let mut covered = 0;
        each_piece(whole, |piece| {
            prop_assert!(piece.size() <= PIECE);
            for (there, here) in piece.shape.row_offsets() {
                let (plane, row, byte) = (covered / (width * rows), covered / width % rows, covered % width);
                prop_assert_eq!((piece.to + there, piece.from + here), (plane * to.plane + row * to.row + byte, covered));
                covered += piece.shape.width;
            }
            Ok(())
        })?;
        prop_assert_eq!(covered, width * rows * planes);
    }
}
