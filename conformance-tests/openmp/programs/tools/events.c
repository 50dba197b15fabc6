// What a tool hears of constructs and routines, in the EMI form and in the plain one.
//! flags = ["-rdynamic"]
#include "device.h"
#include "host_threads.h"
#include "tool_events.h"

#include <dlfcn.h>

enum {
  ALLOC = ompt_target_data_alloc,
  COPY_IN = ompt_target_data_transfer_to_device,
  COPY_OUT = ompt_target_data_transfer_from_device,
  DELETE = ompt_target_data_delete,
  TOFROM = ompt_target_map_flag_to | ompt_target_map_flag_from,
};

#define CHECK_ENDS(event, source, source_device, destination, destination_device, size)                  \
  do {                                                                                                   \
    CHECK_EQ((event)->from, source);                                                                     \
    CHECK_EQ((event)->from_device, source_device);                                                       \
    CHECK_EQ((event)->to, destination);                                                                  \
    CHECK_EQ((event)->to_device, destination_device);                                                    \
    CHECK_EQ((event)->bytes, size);                                                                      \
  } while (0)

#define THIRD NTH_DEVICE(2)
#define FOURTH NTH_DEVICE(3)

static uintptr_t words[100];

static void check_region(void) {
#pragma omp target teams num_teams(3) map(words) device(THIRD)
  if (omp_get_team_num() == 0)
    words[0] = (uintptr_t)words;
  Event *in_order[] = {ONLY(BEGIN, ompt_target), ONLY(DATA, ALLOC),  ONLY(DATA, COPY_IN),   ONLY(SUBMIT, 3),
                       ONLY(DATA, COPY_OUT),     ONLY(DATA, DELETE), ONLY(END, ompt_target)};
  for (int i = 1; i < 7; i++)
    CHECK(in_order[i - 1] < in_order[i]);
  CHECK(events[0].target != ompt_id_none);
  for (int i = 0; i < event_count; i++)
    CHECK_EQ(events[i].target, events[0].target);
  CHECK(ONLY(BEGIN, ompt_target)->device == THIRD && ONLY(END, ompt_target)->device == THIRD);
  CHECK_ENDS(ONLY(DATA, ALLOC), words, HOST, words[0], THIRD, sizeof words);
  CHECK_ENDS(ONLY(DATA, COPY_IN), words, HOST, words[0], THIRD, sizeof words);
  CHECK_ENDS(ONLY(DATA, COPY_OUT), words[0], THIRD, words, HOST, sizeof words);
  CHECK_EQ(ONLY(DATA, DELETE)->from, words[0]);
  CHECK_EQ(ONLY(DATA, DELETE)->from_device, THIRD);
}

CASE(emi_a_region_reports_each_step) { check_region(); }
//! env.PLAIN_CALLBACKS = "1"
CASE(plain_a_region_reports_each_step) { check_region(); }

// The events since the last call are one construct of this kind.
static void check_construct(ompt_target_t kind) {
#pragma omp taskwait
  CHECK(ONLY(BEGIN, kind) == events && ONLY(END, kind) == events + event_count - 1);
  CHECK_EQ(events[event_count - 1].target, events[0].target);
  event_count = 0;
}

static void check_kinds(void) {
#pragma omp target enter data map(to : words)
  check_construct(ompt_target_enter_data);
#pragma omp target update from(words)
  check_construct(ompt_target_update);
#pragma omp target
  words[0]++;
  check_construct(ompt_target);
#pragma omp target exit data map(from : words)
  check_construct(ompt_target_exit_data);
#pragma omp target data map(words)
  check_construct(ompt_target_enter_data);
  check_construct(ompt_target_exit_data);

#pragma omp target enter data map(to : words) nowait
  check_construct(ompt_target_enter_data_nowait);
#pragma omp target update from(words) nowait
  check_construct(ompt_target_update_nowait);
#pragma omp target nowait
  words[0]++;
  check_construct(ompt_target_nowait);
#pragma omp target exit data map(from : words) nowait
  check_construct(ompt_target_exit_data_nowait);
}

//! needs.kernels = "unchecked"
CASE(emi_each_construct_has_its_kind) { check_kinds(); }
//! env.PLAIN_CALLBACKS = "1"
//! needs.kernels = "unchecked"
CASE(plain_each_construct_has_its_kind) { check_kinds(); }

static void check_routines(void) {
  char *memory = omp_target_alloc(256, SECOND), *other = omp_target_alloc(64, FOURTH);
  CHECK(count_events(DATA, ALLOC) == 2 && events[0].to == memory && events[1].to == other);
  CHECK(events[0].to_device == SECOND && events[0].bytes == 256);

  CHECK_EQ(omp_target_memcpy(memory, words, 40, 16, 8, SECOND, HOST), 0);
  CHECK_ENDS(ONLY(DATA, COPY_IN), words + 1, HOST, memory + 16, SECOND, 40);
  CHECK_EQ(omp_target_memcpy(words, memory, 24, 8, 32, HOST, SECOND), 0);
  CHECK_ENDS(ONLY(DATA, COPY_OUT), memory + 32, SECOND, words + 1, HOST, 24);
  CHECK_EQ(omp_target_associate_ptr(words, memory, 64, 128, SECOND), 0);
  CHECK_ENDS(ONLY(DATA, ompt_target_data_associate), words, HOST, memory + 128, SECOND, 64);
  CHECK_EQ(omp_target_disassociate_ptr(words, SECOND), 0);
  CHECK_EQ(ONLY(DATA, ompt_target_data_disassociate)->from, words);
  CHECK_EQ(event_count, 6);

  CHECK_EQ(omp_target_memcpy(other, memory, 64, 0, 0, FOURTH, SECOND), 0);
  CHECK_ENDS(&events[6], memory, SECOND, other, FOURTH, 64);
  omp_target_free(memory, SECOND);
  CHECK(ONLY(DATA, DELETE)->from == memory && ONLY(DATA, DELETE)->from_device == SECOND);

  event_count = 0;
  CHECK_EQ(omp_target_memcpy_async(other, words, 8, 0, 0, FOURTH, HOST, 0, NULL), 0);
#pragma omp taskwait
  CHECK_EQ(event_count, 1);
  CHECK_ENDS(&events[0], words, HOST, other, FOURTH, 8);
}

CASE(emi_routines_report_their_data_operations) { check_routines(); }
//! env.PLAIN_CALLBACKS = "1"
CASE(plain_routines_report_their_data_operations) { check_routines(); }

static void check_maps(void) {
  int in[2] = {0}, out[3], scratch[4];
#pragma omp target data map(to : in) map(from : out) map(alloc : scratch) map(tofrom : words[10 : 5])
  {
    CHECK_ENDS(ONLY(MAP, ompt_target_map_flag_to), in, 0, device_address(in), 0, sizeof in);
    CHECK_ENDS(ONLY(MAP, ompt_target_map_flag_from), out, 0, device_address(out), 0, sizeof out);
    CHECK_ENDS(ONLY(MAP, ompt_target_map_flag_alloc), scratch, 0, device_address(scratch), 0, sizeof scratch);
    Event *section = ONLY(MAP, TOFROM);
    CHECK_ENDS(section, words + 10, 0, device_address(words + 10), 0, 5 * sizeof *words);
    CHECK_EQ(section->target, events[0].target);
    // Otherwise what is copied out would be uninitialised.
    omp_target_memset(device_address(out), 0, sizeof out, DEVICE);
  }
#pragma omp target enter data map(to : in, out)
  void *copy = device_address(out);
  event_count = 0;
#pragma omp target exit data map(release : in) map(delete : out)
  CHECK_EQ(ONLY(MAP, ompt_target_map_flag_release)->from, in);
  CHECK_ENDS(ONLY(MAP, ompt_target_map_flag_delete), out, 0, copy, 0, sizeof out);
#pragma omp target
  in[0]++;
  CHECK_EQ(ONLY(MAP, TOFROM | ompt_target_map_flag_implicit)->from, in);
}

//! needs.kernels = "unchecked"
CASE(emi_maps_come_with_addresses_and_flags) { check_maps(); }
//! env.PLAIN_CALLBACKS = "1"
//! needs.kernels = "unchecked"
CASE(plain_maps_come_with_addresses_and_flags) { check_maps(); }

static void offload_often(int thread) {
  for (int round = 0; round < 20; round++) {
#pragma omp target map(words[thread : 1]) device(NTH_DEVICE(thread % 2))
    words[thread]++;
  }
}

static void check_ids(void) {
  run_on_threads(offload_often);
  CHECK_EQ(count_events(BEGIN, ompt_target), 20 * THREADS);
  CHECK_EQ(count_events(DATA, COPY_OUT), 20 * THREADS);
  for (Event *event = events; event < events + event_count; event++) {
    int begins = 0, same_operations = 0;
    for (Event *earlier = events; earlier <= event; earlier++) {
      begins += earlier->what == BEGIN && earlier->target == event->target;
      same_operations += earlier->operation == event->operation;
    }
    CHECK_EQ(begins, 1);
    if (event->what == DATA || event->what == SUBMIT)
      CHECK_EQ(same_operations, 1);
  }
}

//! needs.kernels = "unchecked"
CASE(emi_ids_are_unique_among_threads) { check_ids(); }
//! env.PLAIN_CALLBACKS = "1"
//! needs.kernels = "unchecked"
CASE(plain_ids_are_unique_among_threads) { check_ids(); }

void __wrap___tgt_target_kernel(void);

// Not static, so that `dladdr` knows it.
__attribute__((noinline)) void check_code_pointers(void) {
#pragma omp target enter data map(to : words)
#pragma omp target update to(words)
#pragma omp target
  words[0]++;
#pragma omp target exit data map(from : words)
  char *memory = omp_target_alloc(8, DEVICE);
  CHECK_EQ(omp_target_memcpy(memory, words, 8, 0, 0, DEVICE, HOST), 0);
  omp_target_free(memory, DEVICE);
  CHECK(ONLY(BEGIN, ompt_target_enter_data)->code != ONLY(BEGIN, ompt_target_update)->code);

  const Event *region = ONLY(BEGIN, ompt_target);
  for (Event *event = events; event < events + event_count; event++) {
    Dl_info found;
    if (event->what == SUBMIT)
      continue;
    CHECK(dladdr(event->code, &found));
    // A region's direct caller is the fallback guard, a short function with no dynamic symbol.
    if (event->target == region->target)
      CHECK((uintptr_t)event->code - (uintptr_t)__wrap___tgt_target_kernel < 128);
    else
      CHECK_EQ(found.dli_saddr, check_code_pointers);
  }
}

//! needs.kernels = "unchecked"
CASE(emi_code_pointers_lie_in_the_caller) { check_code_pointers(); }
//! env.PLAIN_CALLBACKS = "1"
//! needs.kernels = "unchecked"
CASE(plain_code_pointers_lie_in_the_caller) { check_code_pointers(); }

static int questions;

static void ask_about_words(void) {
  omp_target_is_present(words, DEVICE);
  omp_get_mapped_ptr(words, DEVICE);
  questions++;
}

static void check_questions(void) {
  during_data = ask_about_words;
#pragma omp target map(words)
  words[0] = 7;
  CHECK(words[0] == 7 && questions >= 4);
}

CASE(emi_a_callback_may_ask_about_the_data_being_moved) { check_questions(); }
//! env.PLAIN_CALLBACKS = "1"
CASE(plain_a_callback_may_ask_about_the_data_being_moved) { check_questions(); }

typedef struct {
  int first, second;
} Pair;
#pragma omp declare mapper(Pair pair) map(pair.first, pair.second)

CASE(adjacent_transfers_merge) {
  static Pair pairs[1000];
  FILL(pairs, 1000, ((Pair){i, 0}));
#pragma omp target map(pairs[0 : 1000])
  for (int i = 0; i < 1000; i++)
    pairs[i].second = pairs[i].first + 1;
  for (int i = 0; i < 1000; i++)
    CHECK_EQ(pairs[i].second, i + 1);
  CHECK_EQ(ONLY(DATA, COPY_IN)->bytes, sizeof pairs);
  CHECK_EQ(ONLY(DATA, COPY_OUT)->bytes, sizeof pairs);
}

CASE(transfers_do_not_merge_across_a_gap) {
  struct {
    char left, gap, right;
  } triple = {1, 2, 3};
#pragma omp target map(triple.left, triple.right)
  triple.left += triple.right;
  CHECK(triple.left == 4 && triple.gap == 2);
  CHECK(count_events(DATA, COPY_IN) == 2 && count_events(DATA, COPY_OUT) == 2);
  for (Event *event = events; event < events + event_count; event++)
    if (event->what == DATA && (event->kind == COPY_IN || event->kind == COPY_OUT))
      CHECK_EQ(event->bytes, 1);
}
