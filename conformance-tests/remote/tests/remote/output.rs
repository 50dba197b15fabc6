//! A kernel's streams.

use crate::client::Client;
use crate::peers;

#[test]
fn what_a_kernel_prints_is_in_the_programs_streams_before_its_wait_returns() {
    let expected =
        |stream| String::from_iter((0..20).map(|round| format!("{stream} {round}\nafter {round}\n")));
    for peer in peers() {
        let run = Client::case("work.c", "print_in_turn").peers(&peer).succeed();
        assert_eq!([run.stdout(), run.stderr()], [expected("out"), expected("error")], "over {peer}");
    }
}

#[test]
fn more_than_a_pipe_holds_arrives_whole() {
    let expected = String::from_iter((0..100_000).map(|line| format!("{line}\n")));
    for peer in peers() {
        assert!(
            Client::case("work.c", "print_much").peers(&peer).succeed().stdout() == expected,
            "over {peer}"
        );
    }
}

#[test]
fn any_bytes_arrive_with_no_newline_to_end_them() {
    for peer in peers() {
        let run = Client::case("work.c", "print_bytes").peers(&peer).succeed();
        assert_eq!(run.stdout_bytes(), b"a\0\xff\r\n~.b", "{run}");
    }
}

#[test]
fn a_kernel_reads_neither_the_programs_input_nor_the_connection() {
    for peer in peers() {
        let mut run = Client::case("work.c", "read_input").peers(&peer).start();
        run.resume().reach("own input");
        run.succeed();
    }
}

#[test]
fn the_programs_streams_still_block() {
    for peer in peers() {
        Client::case("work.c", "streams_block").peers(&peer).succeed();
    }
}

#[test]
fn an_images_destructors_print_when_the_program_exits() {
    for peer in peers() {
        let run = Client::case("work.c", "exit_with_an_image_loaded").peers(&peer).succeed();
        assert_eq!(run.stdout(), "the image is unloaded\n", "{run}");
    }
}
