#include "verifier/watch/listener.h"

#include "verifier/watch/protocol.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

// Binding to no name makes the kernel choose a free one in the abstract namespace.
const char *open_listener(Arena *arena, int *listener) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  socklen_t size = sizeof address;
  *listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (*listener < 0 || bind(*listener, (struct sockaddr *)&address, sizeof address.sun_family) ||
      listen(*listener, SOMAXCONN) || getsockname(*listener, (struct sockaddr *)&address, &size))
    return NULL;
  return arena_printf(arena, SOCKET_VARIABLE "=%s", address.sun_path + 1);
}

// Any user can reach an abstract socket, so the peer must be checked.
int accept_process(int listener, pid_t *process) {
  int socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
  struct ucred peer;
  socklen_t size = sizeof peer;
  if (socket < 0)
    return -1;
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) || peer.uid != geteuid()) {
    close(socket);
    return -1;
  }
  // A process that is stopped in the middle of a message must not stop the runner too.
  const struct timeval limit = {.tv_sec = 10};
  setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  *process = peer.pid;
  return socket;
}
