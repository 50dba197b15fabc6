// Takes the place of ssh, and connects to nothing. It joins its streams to the socket MOCK_SSH_SOCKET, where a test listens.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static int link_to_test;

static void copy(int from, int to) {
  char bytes[1 << 16];
  for (ssize_t count; (count = read(from, bytes, sizeof bytes)) > 0;)
    for (ssize_t done = 0, more; done < count; done += more)
      if ((more = write(to, bytes + done, count - done)) < 0)
        return;
}

static void *copy_input(void *unused) {
  copy(0, link_to_test);
  shutdown(link_to_test, SHUT_WR);
  return NULL;
}

int main(void) {
  pthread_t thread;
  struct sockaddr_un address = {AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "%s", getenv("MOCK_SSH_SOCKET"));
  link_to_test = socket(AF_UNIX, SOCK_STREAM, 0);
  if (connect(link_to_test, (struct sockaddr *)&address, sizeof address) || pthread_create(&thread, NULL, copy_input, NULL))
    return 254;
  copy(link_to_test, 1);
  _exit(255);
}
