// Times the same work through the bare driver, the ol* API, and OpenMP on two runtimes, and prints the medians.
// The exit status is 1 if a contender fails or computes a wrong result, 2 for wrong arguments, and 3 if no row
// fits the filter. No time decides it.
#include <getopt.h>
#include <signal.h>

#include "common.h"
#include "contender.h"
#include "table.h"

// A process keeps its luck with cores and pages, so each session starts new ones.
enum { SESSIONS = 5, ROUNDS = 5, SHORT_COUNT_DIVISOR = 100, LAST_START_SECONDS = 30 };
static_assert(SESSIONS * ROUNDS <= MOST_SAMPLES);

#define LATENCY_AIM 1.05
#define BANDWIDTH_AIM 0.95

static const char USAGE[] = "usage: compare [--short] [--no-driver] [--llvm FOLDERS] [PART-OF-A-ROW'S-NAME]";
static const char START_UP[] = "start_to_first_kernel";

static bool is_short, has_driver = true;

static contender contenders[CONTENDER_COUNT] = {
    [DRIVER] = {"the driver", "driver"},
    [OL] = {"ol*", "ol"},
    [OPENMP] = {"OpenMP on ours", "openmp"},
    [LLVM] = {"OpenMP on LLVM 19", "openmp"},
};

static void record(samples *samples, double seconds) {
  if (seconds == FAILED) samples->has_failed = true;
  if (seconds >= 0) samples->seconds[samples->count++] = seconds;
}

// A worker that failed in one row is started again for the next.
static void sample(row *row, int index) {
  contender *contender = &contenders[index];
  samples *samples = &row->samples[index];
  if (!contender->library || samples->has_failed) return;
  if (!contender->process && contender_start(contender, is_short) == FAILED) return record(samples, FAILED);
  long count = is_short ? 1 + row->count / SHORT_COUNT_DIVISOR : row->count;
  record(samples, contender_time(contender, row->operation, count));
}

// Who goes first changes with every round.
static void run_session(int session, row *rows, size_t row_count, row *start_up) {
  for (int turn = 0; turn < CONTENDER_COUNT; turn++) {
    int index = (session + turn) % CONTENDER_COUNT;
    bool takes_part = index == LLVM ? contenders[LLVM].libraries != NULL : index != DRIVER || has_driver;
    samples *starts = &start_up->samples[index];
    if (takes_part && !starts->has_failed) record(starts, contender_start(&contenders[index], is_short));
  }
  for (row *row = rows; row < rows + row_count; row++)
    for (int round = 0; round < (is_short ? 1 : ROUNDS); round++)
      for (int turn = 0; turn < CONTENDER_COUNT; turn++) sample(row, (session + round + turn) % CONTENDER_COUNT);
  for (int index = 0; index < CONTENDER_COUNT; index++) contender_stop(&contenders[index]);
}

// Returns the filter.
static const char *parse_arguments(int argc, char **argv) {
  static const struct option options[] = {
      {"short", no_argument, NULL, 's'},
      {"no-driver", no_argument, NULL, 'n'},
      {"llvm", required_argument, NULL, 'l'},
      {},
  };
  for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
    if (option == 's')
      is_short = true;
    else if (option == 'n')
      has_driver = false;
    else if (option == 'l')
      contenders[LLVM].libraries = optarg;
    else
      errx(2, USAGE);
  }
  if (argc - optind > 1) errx(2, USAGE);
  return optind < argc ? argv[optind] : "";
}

static bool report_contenders(void) {
  bool all_passed = true;
  for (contender *contender = contenders; contender < contenders + CONTENDER_COUNT; contender++) {
    printf("%-20s%s%s\n", contender->name, contender->library ?: "not run", contender->has_failed ? " (failed)" : "");
    all_passed &= !contender->has_failed;
  }
  // The loader falls back on another copy without a word.
  const char *ours = contenders[OPENMP].library, *llvm = contenders[LLVM].library;
  if (ours && llvm && strcmp(ours, llvm) == 0) errx(1, "both OpenMP contenders loaded %s", ours);
  return all_passed;
}

int main(int argc, char **argv) {
  const char *filter = parse_arguments(argc, argv);
  data_sizes sizes = sizes_for(is_short);
  row rows[] = {
      {"launch_and_wait", 1000, MICROSECONDS, .aim = LATENCY_AIM},
      {"launch_queued", 500, MICROSECONDS},
      {"small_copy_to_device", 500, MICROSECONDS},
      {"small_copy_from_device", 500, MICROSECONDS},
      {"pageable_to_device", 2, GIGABYTES_PER_SECOND, sizes.copy_bytes, BANDWIDTH_AIM},
      {"pageable_from_device", 2, GIGABYTES_PER_SECOND, sizes.copy_bytes, BANDWIDTH_AIM},
      {"pinned_to_device", 4, GIGABYTES_PER_SECOND, sizes.copy_bytes, BANDWIDTH_AIM},
      {"pinned_from_device", 4, GIGABYTES_PER_SECOND, sizes.copy_bytes, BANDWIDTH_AIM},
      {"triad", 20, GIGABYTES_PER_SECOND, 3 * sizeof(double) * sizes.triad_length, BANDWIDTH_AIM},
      {"region_present_data", 500, MICROSECONDS},
      {"region_fresh_maps", 250, MICROSECONDS},
      {"region_reduction", 250, MICROSECONDS},
      {START_UP, 1, MILLISECONDS},
  };
  size_t chosen = 0;
  for (size_t i = 0; i < LENGTH(rows) - 1; i++)
    if (strstr(rows[i].operation, filter)) rows[chosen++] = rows[i];
  if (chosen == 0 && !strstr(START_UP, filter)) errx(3, "no row's name holds \"%s\"", filter);
  row *start_up = &rows[chosen];
  *start_up = rows[LENGTH(rows) - 1];

  signal(SIGPIPE, SIG_IGN);
  double begin = now();
  int sessions = 0;
  while (sessions < (is_short ? 1 : SESSIONS) && now() - begin < LAST_START_SECONDS)
    run_session(sessions++, rows, chosen, start_up);

  bool all_passed = report_contenders();
  printf("\nMedians over %d x %d samples (processes x rounds). A copy moves %d bytes or %zu MiB.\n", sessions,
         is_short ? 1 : ROUNDS, SMALL_COPY_BYTES, sizes.copy_bytes >> 20);
  if (!kernels_run()) puts("No kernel ran: what kernels compute was not checked, and these are not a GPU's figures.");
  putchar('\n');
  print_table(rows, chosen + 1);
  return !all_passed;
}
