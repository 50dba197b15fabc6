// Runs a number of regions, and then ends in the way that it is told.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void regions(long count) {
  for (long i = 0; i < count; i++) {
#pragma omp target // @region
    ;
  }
}

// Each piece has a place and contents of its own, so there is always something new to remember.
static void pieces(long count) {
  enum { PIECE = 256, PLACES = 1 << 20 };
  static char bytes[PLACES + PIECE];
  for (long i = 0; i < count; i++) {
    char *piece = bytes + i % PLACES;
#pragma omp target map(tofrom : piece[0 : PIECE])
    piece[0]++;
  }
}

static void print_peak_memory(void) {
  char line[200];
  for (FILE *status = fopen("/proc/self/status", "r"); fgets(line, sizeof line, status);)
    if (!strncmp(line, "VmHWM:", 6)) printf("%ld\n", atol(line + 6));
}

static int is_late;

__attribute__((destructor)) static void late(void) { regions(is_late); }

int main(int, char **words) {
  const char *ending = words[1];
  long count = atol(words[2]);
  if (!strcmp(ending, "peak")) {
    pieces(count / 100), print_peak_memory();
    pieces(count / 10), regions(count), print_peak_memory();
    return 0;
  }
  regions(count);
  if (!strcmp(ending, "_exit")) _exit(7);
  if (!strcmp(ending, "kill")) raise(SIGKILL);
  if (!strcmp(ending, "exec")) execl(words[0], words[0], "return", "2", NULL);
  if (!strcmp(ending, "fork")) {
    pid_t child = fork();
    regions(child ? 1 : 2);
    if (child) wait(NULL);
  }
  if (!strcmp(ending, "wander")) {
    closefrom(3);
    FILE *own = fopen("own", "w");
    if (chdir("/")) return 1;
    regions(1000);
    fputs("mine", own);
  }
  is_late = !strcmp(ending, "destructor");
}
