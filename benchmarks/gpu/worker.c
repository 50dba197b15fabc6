// A worker is one contender's process. It stays alive and times what `compare` asks for, so that the contenders can
// take turns every few milliseconds.
//
//   worker:  "ready LIBRARY", once its first kernel has run
//   compare: "OPERATION COUNT"
//   worker:  the seconds that each took, or "none" if it has no such operation
//
// A worker ends with status 1 on an error or a wrong result, and with 0 when its input ends.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

#include "copies.h"
#include "operation.h"
#include "triad.h"

data_sizes sizes;

static double seconds_each(const operation *operation, long count) {
  // The GPU and the caches were last another contender's.
  operation->repeat(1 + count / 10);
  double begin = now();
  operation->repeat(count);
  return (now() - begin) / count;
}

static void serve(void) {
  const operation *current = NULL;
  char name[64];
  long count;
  while (scanf("%63s %ld", name, &count) == 2) {
    if (!current || strcmp(current->name, name) != 0) {
      current = find_launch(name) ?: select_copy(name);
      if (current) prepare_and_check(current);
    }
    if (current)
      printf("%.9e\n", seconds_each(current, count));
    else
      puts("none");
  }
}

int main(int argc, char **argv) {
  sizes = sizes_for(argc > 1 && strcmp(argv[1], "--short") == 0);
  setlinebuf(stdout);

  Dl_info library;
  if (!dladdr(start(), &library)) errx(1, "cannot tell which library is under test");
  printf("ready %s\n", library.dli_fname);
  serve();

  free_copy_buffers();
  free_triad_arrays();
  stop();
}
