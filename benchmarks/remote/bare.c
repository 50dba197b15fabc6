// The bytes that regions.c must move, over a bare transport and with no runtime.
#include "link.h"
#include "timing.h"
#include <sys/mman.h>

enum row { EMPTY, SMALL_MAPS, COPY_TO, COPY_FROM, END };

// A message starts with these, and is about as long as a launch.
struct header {
  long count, unused[2];
  // What the client's next message is for, so that the server knows its length.
  long next;
};

static struct {
  struct header header;
  char maps[2 * SMALL_MAP];
} message;

static const size_t REQUEST[] = {[SMALL_MAPS] = 2 * SMALL_MAP, [END] = 0};
static const size_t REPLY[] = {[SMALL_MAPS] = SMALL_MAP, [END] = 0};
static char *source, *copy;
static long round_trips;

static void serve(void) {
  // The runtime's server asks for huge pages too.
  char *memory = aligned_alloc(2 << 20, LARGE_COPY);
  expect(memory != NULL, "aligned_alloc");
  madvise(memory, LARGE_COPY, MADV_HUGEPAGE);

  for (enum row row = EMPTY; row != END; row = message.header.next) {
    link_receive(&message, sizeof message.header + REQUEST[row]);
    if (row == COPY_TO)
      link_receive(memory, LARGE_COPY);
    if (row == COPY_FROM)
      link_send(memory, LARGE_COPY);
    message.header.count++;
    link_send(&message, sizeof message.header + REPLY[row]);
  }
}

static void round_trip(void) {
  static enum row row = EMPTY;
  link_send(&message, sizeof message.header + REQUEST[row]);
  if (row == COPY_TO)
    link_send(source, LARGE_COPY);
  if (row == COPY_FROM)
    link_receive(copy, LARGE_COPY);
  link_receive(&message, sizeof message.header + REPLY[row]);
  row = message.header.next;
  round_trips++;
}

static void turn_to(enum row row) {
  message.header.next = row;
  round_trip();
}

static void measure_row(const char *name, enum row row) {
  turn_to(row);
  measure(name, round_trip, 1);
}

static void lead(void) {
  if (!is_start_only()) {
    measure_row("empty_region", EMPTY);
    measure_row("small_maps", SMALL_MAPS);
    source = filled(1), copy = filled(0);
    measure_row("copy_to", COPY_TO);
    measure_row("copy_from", COPY_FROM);
    expect(holds_only(copy, 1), "the copy came back");
    turn_to(EMPTY);
  }
  turn_to(END);
  expect(message.header.count == round_trips, "every message was answered");
}

int main(int argc, char **argv) {
  if (link_open(argc, argv))
    lead();
  else
    serve();
  link_close();
}
