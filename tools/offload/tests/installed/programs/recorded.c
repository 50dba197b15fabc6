// Regions to record. The first argument picks a case, which checks its own results.
#include <omp.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 1000 };

static int saxpy(void) {
  static float x[N], y[N];
  for (int i = 0; i < N; i++)
    x[i] = i, y[i] = 1;
#pragma omp target teams distribute parallel for map(to : x) map(y)
  for (int i = 0; i < N; i++)
    y[i] += 2 * x[i];
  return y[N - 1] == 2 * N - 1;
}

typedef struct node {
  struct node *next;
  long value;
} node;

// The links are device addresses, and the kernel is given only the first.
static int list(void) {
  node *head = NULL;
  for (long value = 1; value <= 50; value++) {
    node *fresh = omp_target_alloc(sizeof(node) * value * value, 0);
    omp_target_memcpy(fresh, &(node){head, value}, sizeof(node), 0, 0, 0, omp_get_initial_device());
    head = fresh;
  }
  long sum = 0, numbers[100] = {[60] = 7};
  struct {
    long *numbers;
  } holder = {numbers};
#pragma omp target is_device_ptr(head) map(sum, holder, holder.numbers[60 : 4])
  for (node *each = head; each; each = each->next)
    sum += each->value *= holder.numbers[60];
  return sum == 7 * 1275;
}

#pragma omp begin declare target
static int twice(int value) { return 2 * value; }
static int thrice(int value) { return 3 * value; }
static int next_ticket(void) {
  static int tickets;
  return ++tickets;
}
int table[8] = {1, 2, 3, 4, 5, 6, 7, 8}, *cursor, (*operation)(int) = twice, (*magnitude)(int) = abs, *scratch;
const int offsets[2] = {10, 20};
#pragma omp end declare target

int linked[4];
#pragma omp declare target link(linked)

int square(int value) { return value * value; }
#pragma omp declare target enter(square) indirect

// The second kernel needs all that the first left behind.
static int globals(void) {
  int *kept = NULL, result = 0, (*on_host)(int) = square, which = 1;
  scratch = calloc(4, sizeof *scratch);
#pragma omp target enter data map(to : scratch[ : 4], kept, linked)
#pragma omp target map(present, alloc : kept)
  {
    cursor = &table[2], kept = &table[5], operation = thrice, scratch[1] = 100, linked[2] = 1000;
    next_ticket();
  }
#pragma omp target map(present, alloc : kept) map(result)
  result = operation(*cursor++) + *kept + magnitude(-scratch[1]) + linked[2] + next_ticket() + on_host(4) +
           offsets[which];
  return result == 9 + 6 + 100 + 1000 + 2 + 16 + 20;
}

static int clauses(void) {
  long weights[300] = {[299] = 3}, sum = 0;
  int entries = 0;
  double scale = 2;
  for (int round = 0; round < 2; round++) {
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(1) firstprivate(weights, scale) \
    reduction(+ : sum) map(entries)
    for (int i = 0; i < N; i++) {
      sum += weights[299] * scale;
#pragma omp critical
      entries++;
    }
  }
  return sum == 12 * N && entries == 2 * N;
}

// What it computes tells how it was run.
static int shape(void) {
  int seen[3] = {0};
#pragma omp target teams map(seen)
#pragma omp parallel
  if (omp_get_team_num() == 0 && omp_get_thread_num() == 0)
    seen[0] = omp_get_num_teams(), seen[1] = omp_get_num_threads(), seen[2] = omp_get_device_num();
  return seen[0] > 0;
}

static int threads(void) {
  static int rows[8][N];
#pragma omp parallel for num_threads(4)
  for (int row = 0; row < 8; row++) {
    int *own = rows[row], *spare = omp_target_alloc(sizeof rows[0], 0);
#pragma omp target teams distribute parallel for nowait map(own[ : N]) depend(out : own[0])
    for (int i = 0; i < N; i++)
      own[i] += row + i;
    for (int round = 0; round < 20; round++)
      omp_target_memcpy(spare + round, &round, sizeof round, 0, 0, 0, omp_get_initial_device());
#pragma omp target map(own[ : N]) depend(inout : own[0])
    own[1] *= 2;
    omp_target_free(spare, 0);
  }
  return rows[7][1] == 16;
}

// One large input that never changes, and one that is gone before the kernels.
static int steps(void) {
  static char input[1 << 20], gone[2 << 20];
  long counter = 0;
  memset(input, 1, sizeof input);
#pragma omp target enter data map(to : gone)
#pragma omp target exit data map(delete : gone)
  omp_target_free(omp_target_alloc(3 << 20, 0), 0);
#pragma omp target data map(to : input) map(counter)
  for (int step = 0; step < 12; step++) {
#pragma omp target map(counter)
    counter += input[step];
  }
  return counter == 12;
}

static int wanders(void) { return saxpy() && !chdir("..") && saxpy(); }

static int forks(void) {
  int value = 0, status;
  pid_t child = -1;
  for (int round = 0; round < 2; round++) {
#pragma omp target map(value)
    value++;
    child = round == 0 ? fork() : child;
  }
  if (child == 0)
    _exit(value != 2);
  return waitpid(child, &status, 0) == child && status == 0;
}

// Its output is its process's id.
static int unsteady(void) {
  int steady[4] = {0}, ids[8] = {0};
#pragma omp target map(steady, ids)
  steady[0] = 1, ids[5] = getpid();
  return ids[5] == getpid();
}

static int host_pointer(void) {
  int *on_host = calloc(1, sizeof *on_host);
  uintptr_t address = (uintptr_t)on_host;
#pragma omp target
  *(int *)address = 1;
  return *on_host;
}

static int crash(void) {
#pragma omp target
  raise(SIGABRT);
  return 0;
}

static int prints(void) {
#pragma omp target
  printf("from the kernel\n");
  return 1;
}

static int hostile(void) __asm__("../../a\033[2J $(b) c");
static int hostile(void) {
  int value = 0;
#pragma omp target map(value)
  value = 1;
  return value;
}

int __tgt_activate_record_replay(int64_t device, uint64_t size, void *address, bool records, bool saves_outputs,
                                 uint64_t *offset);

static int activates(void) {
  uint64_t offset = 1;
  void *address = (void *)0x300000000000;
  return !__tgt_activate_record_replay(0, 64 << 20, address, true, true, &offset) && offset == 0 && list() &&
         __tgt_activate_record_replay(0, 64 << 20, NULL, true, true, &offset);
}

int __tgt_target_kernel_replay(void *location, int64_t device, void *key, void *memory, int64_t size, void **arguments,
                               ptrdiff_t *offsets, int count, int teams, int threads, uint64_t trips);

void add_to_next(node *first, long amount) {
#pragma omp target is_device_ptr(first)
  first->next->value = first->value + amount;
}

// What stands for a kernel, from the table that clang leaves.
static void *key_of(const char *function) {
  extern struct entry {
    uint64_t header[2];
    void *key;
    const char *name;
    uint64_t rest[3];
  } __start_llvm_offload_entries[], __stop_llvm_offload_entries[];
  for (struct entry *entry = __start_llvm_offload_entries; entry < __stop_llvm_offload_entries; entry++)
    if (strstr(entry->name, function))
      return entry->key;
  return NULL;
}

static int replays(void) {
  node *start = (node *)0x300000000000, block[2] = {{start + 1, 5}}, result;
  void *key = key_of("add_to_next"), *arguments[] = {NULL, start + 1, (void *)37};
  ptrdiff_t offsets[] = {0, -(ptrdiff_t)sizeof(node), 0};
  uint64_t offset;
#define REPLAY(size) __tgt_target_kernel_replay(NULL, 0, key, block, size, arguments, offsets, 3, 1, 0, 0)
  return REPLAY(sizeof block) && !__tgt_activate_record_replay(0, 4096, start, false, true, &offset) &&
         REPLAY(4 << 20) && REPLAY(-1) && !REPLAY(sizeof block) && !REPLAY(sizeof block) &&
         !omp_target_memcpy(&result, start + 1, sizeof result, 0, 0, omp_get_initial_device(), 0) && result.value == 42;
}

void __tgt_register_requires(int64_t flags);

static int shares_memory(void) {
  enum { UNIFIED_SHARED_MEMORY = 8 };
  __tgt_register_requires(UNIFIED_SHARED_MEMORY);
  return saxpy();
}

// A kernel lasts until the input ends, and another thread starts one meanwhile.
static int queues_up(void) {
  int ends[2], value = 0;
  if (pipe(ends))
    return false;
  alarm(60);
#pragma omp parallel num_threads(2)
  {
    char byte = 0;
    int to_other = ends[1];
    if (omp_get_thread_num() == 0) {
#pragma omp target map(value)
      value += write(to_other, &byte, 1) + read(STDIN_FILENO, &byte, 1);
    } else if (read(ends[0], &byte, 1) == 1) {
#pragma omp target map(value)
      value++;
    }
  }
  return value == 2;
}

int main(int count, char **arguments) {
#define CASE(name)                                                                                                     \
  if (!strcmp(arguments[1], #name))                                                                                    \
    return name() ? 0 : 3;
  CASE(saxpy) CASE(list) CASE(globals) CASE(clauses) CASE(shape) CASE(threads) CASE(steps) CASE(wanders) CASE(forks)
  CASE(unsteady) CASE(host_pointer) CASE(crash) CASE(prints) CASE(hostile) CASE(activates) CASE(replays)
  CASE(shares_memory) CASE(queues_up)
  return 4;
}
