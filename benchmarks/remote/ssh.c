// The standard streams of an ssh session. The client's arguments are the command that starts the server, which has none.
#define _GNU_SOURCE
#include "link.h"
#include "timing.h"
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// As much as the runtime asks for.
static const int BUFFER = 1 << 20;

static int in = STDIN_FILENO, out = STDOUT_FILENO;
static pid_t ssh;

int link_open(int argc, char **argv) {
  if (argc > 1) {
    int ends[2];
    expect(!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "socketpair");
    setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &BUFFER, sizeof BUFFER);
    ssh = fork();
    expect(ssh >= 0, "fork");
    if (!ssh) {
      dup2(ends[1], STDIN_FILENO);
      dup2(ends[1], STDOUT_FILENO);
      execvp(argv[1], argv + 1);
      expect(0, "execvp");
    }
    close(ends[1]);
    in = out = ends[0];
  }
  // Each applies to one kind of descriptor.
  setsockopt(out, SOL_SOCKET, SO_SNDBUF, &BUFFER, sizeof BUFFER);
  fcntl(in, F_SETPIPE_SZ, BUFFER);
  fcntl(out, F_SETPIPE_SZ, BUFFER);
  return ssh != 0;
}

void link_send(const void *bytes, size_t length) {
  for (ssize_t done = 0, count; done < length; done += count)
    expect((count = write(out, (const char *)bytes + done, length - done)) > 0, "write");
}

void link_receive(void *into, size_t length) {
  for (ssize_t done = 0, count; done < length; done += count)
    expect((count = read(in, (char *)into + done, length - done)) > 0, "read");
}

void link_close(void) {
  close(out);
  if (ssh)
    waitpid(ssh, NULL, 0);
}
