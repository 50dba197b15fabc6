// `whole PROGRAM` prints "nanoseconds kilobytes": the program's best time from start to exit, and its peak memory.
// A child's peak counts its parent's memory before the exec, so only a parent as small as this one can tell it.
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "timer.h"

extern char **environ;

int main(int argc, char **argv) {
  if (argc < 2) return fputs("usage: whole PROGRAM [ARGUMENT...]\n", stderr), 2;
  Timer timer = {0};
  while (again(&timer)) {
    pid_t child;
    int status;
    if (posix_spawn(&child, argv[1], NULL, NULL, argv + 1, environ) || wait(&status) < 0 || status) {
      fprintf(stderr, "%s failed\n", argv[1]);
      return 1;
    }
  }
  struct rusage children;
  getrusage(RUSAGE_CHILDREN, &children);
  printf("%.0f %ld\n", timer.best, children.ru_maxrss);
}
