// What `LIBOMPTARGET_INFO` and the routines that print have to say.
//! needs.kernels = "unchecked"
#include "device.h"

#include <sys/mman.h>

void __tgt_set_info_flag(uint32_t bits);
int __tgt_print_device_info(int64_t device);
void ompx_dump_mapping_tables(void);

static char printed[16384];

// Keeps in `printed` what `action` writes to the stream.
static void capture(int stream, void (*action)(void)) {
  int original = dup(stream), file = memfd_create("printed", 0);
  CHECK_EQ(dup2(file, stream), stream);
  action();
  CHECK_EQ(dup2(original, stream), stream);
  ssize_t length = pread(file, printed, sizeof printed - 1, 0);
  CHECK(length >= 0);
  printed[length] = 0;
}

// How many printed lines hold all the words.
#define LINES(...) count_lines((const char *[]){__VA_ARGS__, NULL})

static int count_lines(const char **words) {
  int count = 0;
  for (char *rest = strdupa(printed), *line; (line = strsep(&rest, "\n"));) {
    bool has_all = true;
    for (const char **word = words; *word; word++)
      has_all &= strstr(line, *word) != NULL;
    count += has_all;
  }
  return count;
}

static const char *hex(const void *address) {
  char *text;
  CHECK(asprintf(&text, "%p", address) > 0);
  return text;
}

static const char *named(int device) {
  char *text;
  CHECK(asprintf(&text, "device %d", device) > 0);
  return text;
}

static int resident[111], visitor[222];
static void *resident_copy;

static void offload(void) {
#pragma omp target data map(to : resident) device(SECOND)
  {
    resident_copy = omp_get_mapped_ptr(resident, SECOND);
#pragma omp target teams num_teams(3) thread_limit(5) map(alloc : resident) map(from : visitor) device(SECOND)
    if (omp_get_team_num() == 0)
      for (int i = 0; i < 222; i++)
        visitor[i] = resident[0];
  }
}

// Each bit prints its own topic, and no other.
static void check_topics(int bits) {
  capture(STDERR_FILENO, offload);
  CHECK_EQ(LINES("alloc", "resident", "444 bytes", hex(resident)), !!(bits & 0x1));
  CHECK_EQ(LINES("resident", "is present", hex(resident_copy), named(SECOND)) > 0, !!(bits & 0x2));
  CHECK_EQ(LINES("visitor", "is present"), 0);
  CHECK_EQ(LINES(" mapped", "resident", hex(resident), hex(resident_copy), named(SECOND)), !!(bits & 0x8));
  CHECK_EQ(LINES("unmapped", "visitor", "888 bytes", "info.c"), !!(bits & 0x8));
  CHECK_EQ(LINES("launching", "offload", "3 teams", "5 threads", named(SECOND)), !!(bits & 0x10));
  CHECK_EQ(LINES("copied"), bits & 0x20 ? 2 : 0);
  CHECK_EQ(LINES("copied in", "resident", "444 bytes", hex(resident_copy)), !!(bits & 0x20));
  CHECK_EQ(LINES("copied out", "visitor", "888 bytes"), !!(bits & 0x20));
  CHECK_EQ(*printed != 0, (bits & ~0x4) != 0);
}

CASE(each_bit_has_its_topic) {
  check_topics(0);
  for (int bit = 0x1; bit <= 0x20; bit <<= 1) {
    __tgt_set_info_flag(bit);
    check_topics(bit);
  }
}

//! env.LIBOMPTARGET_INFO = "48"
CASE(the_variable_holds_until_the_program_overrides_it) {
  check_topics(0x30);
  __tgt_set_info_flag(0);
  check_topics(0);
}

//! env.LIBOMPTARGET_INFO = "-1"
CASE(minus_one_is_everything) { check_topics(-1); }

//! env.LIBOMPTARGET_INFO = "lots"
//! warning = ["LIBOMPTARGET_INFO", "lots"]
CASE(a_value_that_is_no_number_prints_nothing_more) { offload(); }

static void say_whether_the_table_came(void) {
  CHECK(pread(STDERR_FILENO, printed, sizeof printed - 1, 0) > 0);
  CHECK_EQ(LINES("error", "visitor"), 1);
  SAY(LINES("resident", hex(resident), "444") ? "with the table" : "without the table");
}

static void fail_to_find_visitor(void) {
#pragma omp target enter data map(to : resident)
  atexit(say_whether_the_table_came);
#pragma omp target update to(present : visitor)
}

//! env.LIBOMPTARGET_INFO = "4"
//! status = 1
//! stdout = ["with the table"]
CASE(a_failure_dumps_the_table_on_request) { capture(STDERR_FILENO, fail_to_find_visitor); }

//! status = 1
//! stdout = ["without the table"]
CASE(a_failure_dumps_no_table_otherwise) { capture(STDERR_FILENO, fail_to_find_visitor); }

//! needs.devices = 2
CASE(the_dump_lists_what_each_device_holds) {
  for (int i = 0; i < 7; i++) {
#pragma omp target enter data map(to : resident) device(0)
  }
#pragma omp target data map(to : visitor) device(SECOND)
  {
    capture(STDERR_FILENO, ompx_dump_mapping_tables);
    CHECK_EQ(LINES("resident", hex(resident), hex(omp_get_mapped_ptr(resident, 0)), " 444 ", " 7 "), 1);
    CHECK_EQ(LINES("visitor", hex(visitor), hex(omp_get_mapped_ptr(visitor, SECOND)), " 888 ", " 1 "), 1);
    CHECK(strstr(printed, "resident") < strstr(printed, "device 1"));
    CHECK(strstr(printed, "device 1") < strstr(printed, "visitor"));
  }
  capture(STDERR_FILENO, ompx_dump_mapping_tables);
  CHECK(LINES("resident") == 1 && LINES("visitor") == 0);
}

static int did_print;
static void print_second_device(void) { did_print = __tgt_print_device_info(SECOND); }

CASE(a_device_describes_itself) {
  capture(STDOUT_FILENO, print_second_device);
  CHECK(did_print && LINES(SECOND ? "Device 1" : "Device 0") == 1);
  CHECK(LINES("Architecture") == 1 && LINES("Memory", "bytes") == 1);
}

//! error = ["__tgt_print_device_info", "99"]
CASE(an_unknown_device_has_no_description) { CHECK(!__tgt_print_device_info(99)); }
