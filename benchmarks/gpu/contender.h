// `compare`'s end of a worker. worker.c describes what the two say.
#pragma once
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct {
  const char *name;
  // The worker, which lies beside `compare`.
  const char *program;
  // Folders to put first in its LD_LIBRARY_PATH, or null.
  const char *libraries;
  // The file that it loaded as the library under test.
  char *library;
  bool has_failed;

  pid_t process;
  FILE *requests, *replies;
} contender;

enum { NO_SUCH_OPERATION = -1, FAILED = -2 };

// These return seconds, or one of the values above. A failure is reported, and ends the worker.
double contender_start(contender *contender, bool is_short);
double contender_time(contender *contender, const char *operation, long count);

void contender_stop(contender *contender);
