#include "table.h"

#include <math.h>
#include <stdio.h>

#include "common.h"

static const char *const unit_names[] = {[MICROSECONDS] = "us", [MILLISECONDS] = "ms", [GIGABYTES_PER_SECOND] = "GB/s"};

static int ascending(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

// The median, in the row's unit. Not a number if there is none.
static double figure(row *row, int contender) {
  samples *samples = &row->samples[contender];
  if (samples->has_failed || samples->count == 0) return NAN;
  qsort(samples->seconds, samples->count, sizeof(double), ascending);
  double seconds = (samples->seconds[(samples->count - 1) / 2] + samples->seconds[samples->count / 2]) / 2;
  return row->unit == GIGABYTES_PER_SECOND ? row->bytes / seconds / 1e9
                                           : seconds * (row->unit == MILLISECONDS ? 1e3 : 1e6);
}

static void print_number(double number, int decimals) {
  if (isnan(number))
    printf("%10s", "-");
  else
    printf("%10.*f", decimals, number);
}

static void print_pair(row *row, int peer, int ours) {
  for (int side = 0; side < 2; side++) {
    int contender = side ? ours : peer;
    if (row->samples[contender].has_failed)
      printf("%10s", "failed");
    else
      print_number(figure(row, contender), 2);
  }
  print_number(figure(row, ours) / figure(row, peer), 3);
}

static void print_aim(row *row) {
  double ratio = figure(row, OL) / figure(row, DRIVER);
  if (row->aim == 0 || isnan(ratio) || !kernels_run()) return;
  bool is_rate = row->unit == GIGABYTES_PER_SECOND;
  bool is_met = is_rate ? ratio >= row->aim : ratio <= row->aim;
  printf("  %s %.2f, %s", is_rate ? ">=" : "<=", row->aim, is_met ? "met" : "missed");
}

void print_table(row *rows, size_t count) {
  static const char heading[] = "%-29s%10s%10s%10s%10s%10s%10s  %s\n";
  printf(heading, "", "", "", "ol* /", "OpenMP:", "", "ours /", "aim for");
  printf(heading, "", "driver", "ol*", "driver", "LLVM 19", "ours", "LLVM 19", "ol* / driver");
  for (row *row = rows; row < rows + count; row++) {
    printf("%-24s%-5s", row->operation, unit_names[row->unit]);
    print_pair(row, DRIVER, OL);
    print_pair(row, LLVM, OPENMP);
    print_aim(row);
    putchar('\n');
  }
}
