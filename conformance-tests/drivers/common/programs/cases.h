// A program is a set of cases. Its first argument names one, and the others are that case's files.
#pragma once

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                       \
  do {                                                                         \
    if (!(condition)) {                                                        \
      fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition); \
      exit(2);                                                                 \
    }                                                                          \
  } while (0)

static struct {
  const char *name;
  void (*run)(void);
} cases[128];
static int case_count;
static char **files;

#define CASE(title)                                                            \
  static void case_##title(void);                                              \
  __attribute__((constructor)) static void add_##title(void) {                 \
    cases[case_count].name = #title;                                           \
    cases[case_count++].run = case_##title;                                    \
  }                                                                            \
  static void case_##title(void)

static inline void run_case(char **arguments) {
  int index = 0;
  while (index < case_count && strcmp(cases[index].name, arguments[1]))
    index++;
  CHECK(index < case_count);
  files = arguments + 2;
  cases[index].run();
}

typedef struct {
  const char *bytes;
  size_t size;
} file_t;

// The contents are followed by a NUL.
static inline file_t read_file(int index) {
  enum { MOST = 1 << 20 };
  FILE *file = fopen(files[index], "rb");
  CHECK(file);
  char *bytes = calloc(MOST + 1, 1);
  size_t size = fread(bytes, 1, MOST, file);
  fclose(file);
  return (file_t){bytes, size};
}

// Names this point in the double's log.
static inline void mark(const char *name) {
  FILE *log = fopen(getenv("DOUBLE_LOG"), "a");
  CHECK(log);
  fprintf(log, "{\"event\": \"mark\", \"name\": \"%s\"}\n", name);
  fclose(log);
}
