#define _GNU_SOURCE
#include "contender.h"

#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

enum { PATIENCE_SECONDS = 15, LINE_BYTES = 4200 };

static const char READY[] = "ready ";

[[noreturn]] static void become_worker(const contender *contender, bool is_short) {
  if (contender->libraries) {
    const char *inherited = getenv("LD_LIBRARY_PATH");
    char *folders;
    bool has_more = inherited && *inherited;
    if (asprintf(&folders, "%s%s%s", contender->libraries, has_more ? ":" : "", has_more ? inherited : "") < 0)
      err(1, "asprintf");
    setenv("LD_LIBRARY_PATH", folders, 1);
  }
  setenv("OMP_TARGET_OFFLOAD", "mandatory", 1);

  char *self = realpath("/proc/self/exe", NULL), *path;
  if (!self || asprintf(&path, "%s/%s", dirname(self), contender->program) < 0) err(1, "cannot find the workers");
  execl(path, path, is_short ? "--short" : NULL, NULL);
  err(1, "cannot run %s", path);
}

// False if the worker is silent for too long. Its end counts as speaking.
static bool await(const contender *contender) {
  struct pollfd replies = {fileno(contender->replies), POLLIN};
  return poll(&replies, 1, PATIENCE_SECONDS * 1000) > 0;
}

// Waits for the worker's end, and reports any but a clean one that was asked for.
static void reap(contender *contender, const char *during, bool was_asked) {
  fclose(contender->requests);
  bool hangs;
  while (!(hangs = !await(contender)) && fgetc(contender->replies) != EOF) {}
  if (hangs) kill(contender->process, SIGKILL);
  int status;
  waitpid(contender->process, &status, 0);
  fclose(contender->replies);
  contender->process = 0;

  if (was_asked && status == 0) return;
  contender->has_failed = true;
  if (WIFSIGNALED(status))
    warnx("%s: %s in %s", contender->name, strsignal(WTERMSIG(status)), during);
  else
    warnx("%s: ended with status %d in %s", contender->name, WEXITSTATUS(status), during);
}

static bool read_reply(contender *contender, char line[LINE_BYTES]) {
  if (!await(contender)) {
    warnx("%s: no answer for %d seconds", contender->name, PATIENCE_SECONDS);
    kill(contender->process, SIGKILL);
    return false;
  }
  if (!fgets(line, LINE_BYTES, contender->replies)) return false;
  line[strcspn(line, "\n")] = 0;
  return true;
}

double contender_start(contender *contender, bool is_short) {
  int requests[2], replies[2];
  if (pipe2(requests, O_CLOEXEC) || pipe2(replies, O_CLOEXEC)) err(1, "pipe");
  fflush(stdout);
  double begin = now();
  contender->process = fork();
  if (contender->process < 0) err(1, "fork");
  if (contender->process == 0) {
    dup2(requests[0], STDIN_FILENO);
    dup2(replies[1], STDOUT_FILENO);
    become_worker(contender, is_short);
  }
  close(requests[0]);
  close(replies[1]);
  contender->requests = fdopen(requests[1], "w");
  contender->replies = fdopen(replies[0], "r");
  // A reply in a buffer would be hidden from `poll`.
  setbuf(contender->replies, NULL);

  char line[LINE_BYTES];
  if (!read_reply(contender, line) || strncmp(line, READY, strlen(READY)) != 0) {
    reap(contender, "start-up", false);
    return FAILED;
  }
  double seconds = now() - begin;
  free(contender->library);
  contender->library = strdup(line + strlen(READY));
  return seconds;
}

double contender_time(contender *contender, const char *operation, long count) {
  fprintf(contender->requests, "%s %ld\n", operation, count);
  fflush(contender->requests);

  char line[LINE_BYTES];
  if (read_reply(contender, line)) {
    double seconds;
    if (strcmp(line, "none") == 0) return NO_SUCH_OPERATION;
    if (sscanf(line, "%lf", &seconds) == 1) return seconds;
  }
  reap(contender, operation, false);
  return FAILED;
}

void contender_stop(contender *contender) {
  if (contender->process) reap(contender, "shutdown", true);
}
