// What `offload check` must bear with. The argument names a function.
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static int overrun(void) {
  int cells[4] = {0}, index = 4;
#pragma omp target map(cells)
  cells[index] = 1;
  return 0;
}

static int echo(void) {
  int letter = getchar();
#pragma omp target map(letter)
  letter++;
  printf("%c of %d\n", letter, omp_get_num_devices());
  fputs("own words\n", stderr);
  return 7;
}

static int in_a_child(void) {
  if (fork() == 0)
    exit(overrun());
  wait(NULL);
  return 0;
}

static int in_a_captured_child(void) {
  if (fork() == 0)
    exit(freopen("/dev/null", "w", stderr) ? overrun() : 0);
  int status;
  wait(&status);
  return status == 0;
}

// A child that only exits has mapped nothing.
static int with_idle_child(void) {
  int kept = 1;
#pragma omp target data map(kept)
  {
#pragma omp target map(kept)
    kept++;
    if (fork() == 0)
      exit(0);
    wait(NULL);
  }
  return kept != 2;
}

static int not_present(void) {
  int absent = 0;
#pragma omp target map(present, to : absent)
  (void)absent;
  return 0;
}

static int kernel_exits(void) {
#pragma omp target
  _exit(3);
  return 0;
}

// More than the system would give a mapping each, by default.
static int crowd(void) {
  enum { COUNT = 70000 };
  int(*rows)[2] = calloc(COUNT, sizeof *rows), beyond = 2;
  for (int i = 0; i < COUNT; i++) {
#pragma omp target enter data map(to : rows[i][0 : 2])
  }
  int *first = rows[0], *last = rows[COUNT - 1];
#pragma omp target
  last[1] = first[0];
#pragma omp target
  last[beyond] = 1;
  return 0;
}

// Host memory need not be readable unless it is copied.
static int unreadable(void) {
  char *space = mmap(NULL, 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char seen;
#pragma omp target data map(alloc : space[0 : 8192])
  {
#pragma omp target
    strcpy(space, "text");
#pragma omp target map(from : seen)
    seen = space[0];
  }
  return seen != 't';
}

// The C library reads around a string, and padding that has come back once goes to the device and back again.
static int strings_and_padding(void) {
  char word[] = "guarded";
  struct {
    char kind;
    double size;
  } records[2];
#pragma omp target map(to : word) map(from : records)
  for (int i = 0; i < 2; i++)
    records[i].kind = *strrchr(word, 'd'), records[i].size = strlen(word);
  int *words = (int *)records;
#pragma omp target map(words[0 : 8])
  words[0] = 0;
  return records[1].kind != 'd' || records[1].size != 7;
}

// Clang copies an array variable with instructions that count on its alignment.
static int array_variables(void) {
  static int everywhere[11];
  int wrong = 0;
#pragma omp parallel num_threads(2) reduction(+ : wrong)
  {
    int local[11] = {1};
#pragma omp target map(to : local, everywhere) map(wrong)
#pragma omp parallel num_threads(1) firstprivate(local, everywhere)
    wrong += local[omp_get_thread_num()] + everywhere[omp_get_thread_num()] != 1;
  }
  return wrong;
}

static int short_vectors(void) {
  typedef float triple __attribute__((ext_vector_type(3)));
  triple points[4];
#pragma omp target map(from : points)
  for (int i = 0; i < 4; i++)
    for (int axis = 0; axis < 3; axis++)
      ((float *)&points[i])[axis] = i;
  return points[3].z != 3;
}

static int odd_overrun(void) {
  int cells[5] = {0}, index = 5;
#pragma omp target map(cells)
  cells[index] = 1;
  return 0;
}

// Memory from an allocator ends right at its guard, whatever its size.
static int allocated_ends(void) {
  int wrong = 0;
  for (size_t count = 11; count < 100000; count *= 11) {
    int *cells = calloc(count, sizeof *cells);
#pragma omp target map(to : cells[0 : count]) map(wrong)
    wrong += (uintptr_t)(cells + count) % 4096 != 0;
    free(cells);
  }
  return wrong;
}

static int uninitialised_pointer(void) {
  int *slots[1];
#pragma omp target map(alloc : slots)
  *slots[0] = 1;
  return 0;
}

static int alignment(void) {
  _Alignas(64) float values[5] = {0};
  uintptr_t address;
#pragma omp target map(to : values) map(from : address)
  address = (uintptr_t)values;
  return address % 64 != 0;
}

#line 1 "evil\033[2J\n$(name)\342\200\256.c"
static int hostile(void) {
  int größe[2] = {0};
#pragma omp target map(to : größe)
  größe[0] = 1;
  return 0;
}

int main(int argc, char **argv) {
#define CHOICE(name)                                                                                                   \
  if (argc > 1 && !strcmp(argv[1], #name))                                                                             \
    return name();
  CHOICE(overrun) CHOICE(echo) CHOICE(in_a_child) CHOICE(in_a_captured_child) CHOICE(with_idle_child) CHOICE(not_present)
  CHOICE(kernel_exits) CHOICE(crowd) CHOICE(unreadable) CHOICE(strings_and_padding) CHOICE(alignment) CHOICE(hostile)
  CHOICE(uninitialised_pointer) CHOICE(array_variables) CHOICE(odd_overrun) CHOICE(allocated_ends) CHOICE(short_vectors)
  return 0;
}
