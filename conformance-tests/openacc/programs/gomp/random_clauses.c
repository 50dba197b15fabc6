// Applies random data clauses and routines to sections of a few arrays, and prints what both sides hold after each.
// It takes a first seed and a count. Every step is one that OpenACC defines, so two runtimes must print the same.

#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

enum { ARRAYS = 3, LENGTH = 8, STEPS = 60, DEPTH = 4 };

static int data[ARRAYS][LENGTH + 1], stamp, steps_left;
static unsigned long long state;

static int pick(int count) {
  state = state * 6364136223846793005 + 1442695040888963407;
  return (state >> 33) % count;
}

static int is_present(int *p, int n) { return acc_is_present(p, n * sizeof *p); }

static void show(const char *what) {
  printf("%s:", what);
  for (int array = 0; array < ARRAYS; array++)
    for (int *p = data[array]; p < data[array] + LENGTH; p++) {
      int value;
      printf(" %d", *p);
      if (is_present(p, 1)) {
        acc_memcpy_from_device(&value, acc_deviceptr(p), sizeof value);
        printf("/%d", value);
      }
    }
  putchar('\n');
}

static void write_on_device(int *p, int n) {
  int value = ++stamp;
#pragma acc parallel loop present(p[0 : n])
  for (int i = 0; i < n; i++)
    p[i] = value;
}

#define PRAGMA(text) _Pragma(#text)
#define CASE(number, text, ...)                                                                              \
  case number:                                                                                               \
    what = text;                                                                                             \
    __VA_ARGS__ break;
// New device memory is undefined until it is written.
#define DEFINE if (!was_present) write_on_device(p, n);
#define INSIDE { show("inside"); while (steps_left > 0 && pick(5)) step(depth + 1); }
#define DIRECTIVE(number, text, ...) CASE(number, #text, PRAGMA(acc text) __VA_ARGS__)
#define CALL(number, routine, ...) CASE(number, #routine, routine(p, n * sizeof *p); __VA_ARGS__)
#define LOOP(body) for (int i = 0; i < n; i++) body;
#define WAIT PRAGMA(acc wait)

static void step(int depth) {
  static const int sections[][2] = {{0, 8}, {0, 8}, {0, 4}, {4, 4}, {2, 2}};
  const int *section = sections[pick(5)];
  int array = pick(ARRAYS), *p = data[array] + section[0], n = section[1], was_present = is_present(p, n);
  int choice = pick(depth < DEPTH ? 31 : 25), value = ++stamp;
  steps_left--;
  for (int i = 0; i < n; i++)
    if (!was_present && is_present(p + i, 1))
      return;
  if (!was_present && ((choice >= 19 && choice < 25) || choice == 30))
    return;

  const char *what;
  switch (choice) {
    CASE(0, "host write", LOOP(p[i] = value))
    DIRECTIVE(1, enter data copyin(p[0:n]))
    DIRECTIVE(2, enter data create(p[0:n]), DEFINE)
    DIRECTIVE(3, exit data copyout(p[0:n]))
    DIRECTIVE(4, exit data delete(p[0:n]))
    DIRECTIVE(5, exit data copyout(p[0:n]) finalize)
    DIRECTIVE(6, exit data delete(p[0:n]) finalize)
    DIRECTIVE(7, update self(p[0:n]) if_present)
    DIRECTIVE(8, update device(p[0:n]) if_present)
    CALL(9, acc_copyin)
    CALL(10, acc_create, DEFINE)
    CALL(11, acc_copyout)
    CALL(12, acc_delete)
    DIRECTIVE(13, parallel loop copy(p[0:n]), LOOP(p[i] += value))
    DIRECTIVE(14, parallel loop copyin(p[0:n]), LOOP(p[i] += value))
    DIRECTIVE(15, parallel loop copyout(p[0:n]), LOOP(p[i] = value))
    DIRECTIVE(16, parallel loop copy(p[0:n]) async(1), LOOP(p[i] += value) WAIT)
    DIRECTIVE(17, enter data copyin(p[0:n]) async(2), WAIT)
    DIRECTIVE(18, exit data copyout(p[0:n]) async(1), WAIT)
    // These need the data to be present.
    CASE(19, "device write", write_on_device(p, n);)
    DIRECTIVE(20, update self(p[0:n]))
    DIRECTIVE(21, update device(p[0:n]) async(2), WAIT)
    CALL(22, acc_update_self)
    CALL(23, acc_copyout_finalize)
    CALL(24, acc_delete_finalize)
    // These nest.
    DIRECTIVE(25, data copy(p[0:n]), INSIDE)
    DIRECTIVE(26, data copyin(p[0:n]), INSIDE)
    DIRECTIVE(27, data copyout(p[0:n]), { DEFINE INSIDE })
    DIRECTIVE(28, data create(p[0:n]), { DEFINE INSIDE })
    DIRECTIVE(29, data no_create(p[0:n]), INSIDE)
  default:
    DIRECTIVE(30, data present(p[0:n]), INSIDE)
  }
  printf("depth %d, array %d [%d:%d], ", depth, array, section[0], n);
  show(what);
}

int main(int argc, char **argv) {
  for (int first = atoi(argv[1]), seed = first; seed < first + atoi(argv[2]); seed++) {
    printf("seed %d\n", seed);
    state = seed, stamp = 0;
    for (steps_left = STEPS; steps_left > 0;)
      step(0);
    for (int array = 0; array < ARRAYS; array++)
      for (int i = 0; i < LENGTH; i++) {
        acc_delete_finalize(&data[array][i], sizeof(int));
        data[array][i] = 0;
      }
  }
}
