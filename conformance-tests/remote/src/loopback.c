// Preloaded into mpirun, whose control port would listen on every interface whatever its settings say.
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int socket, const struct sockaddr *address, socklen_t size) {
  struct sockaddr_in four;
  struct sockaddr_in6 six;
  if (address->sa_family == AF_INET) {
    four = *(const struct sockaddr_in *)address;
    four.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return syscall(SYS_bind, socket, &four, sizeof four);
  }
  if (address->sa_family == AF_INET6) {
    six = *(const struct sockaddr_in6 *)address;
    six.sin6_addr = in6addr_loopback;
    return syscall(SYS_bind, socket, &six, sizeof six);
  }
  return syscall(SYS_bind, socket, address, size);
}
