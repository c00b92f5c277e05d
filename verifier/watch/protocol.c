#include "verifier/watch/protocol.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

typedef struct {
  uint64_t kind, number, size;
} Header;

int connect_to_runner(void) {
  const char *name = getenv(SOCKET_VARIABLE);
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  if (!name || strlen(name) + 1 >= sizeof address.sun_path)
    return -1;
  memcpy(address.sun_path + 1, name, strlen(name));
  int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  size_t size = offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name);
  if (connection < 0 || !connect(connection, (struct sockaddr *)&address, (socklen_t)size))
    return connection;
  close(connection);
  return -1;
}

static bool send_all(int socket, const char *bytes, size_t size) {
  while (size) {
    ssize_t sent = send(socket, bytes, size, MSG_NOSIGNAL);
    if (sent < 0 && errno == EINTR)
      continue;
    if (sent <= 0)
      return false;
    bytes += sent;
    size -= (size_t)sent;
  }
  return true;
}

static bool receive_all(int socket, char *bytes, size_t size) {
  while (size) {
    ssize_t received = recv(socket, bytes, size, 0);
    if (received < 0 && errno == EINTR)
      continue;
    if (received <= 0)
      return false;
    bytes += received;
    size -= (size_t)received;
  }
  return true;
}

bool send_message(int socket, Message message) {
  Header header = {message.kind, message.number, message.size};
  return send_all(socket, (const char *)&header, sizeof header) &&
         send_all(socket, message.body, message.size);
}

bool send_text(int socket, MessageKind kind, uint64_t number, const char *text) {
  return send_message(socket, (Message){kind, number, text, strlen(text)});
}

bool receive_message(Arena *arena, int socket, Message *message) {
  Header header;
  if (!receive_all(socket, (char *)&header, sizeof header) || header.size > UINT32_MAX)
    return false;
  char *body = arena_alloc(arena, header.size + 1);
  *message = (Message){(MessageKind)header.kind, header.number, body, header.size};
  return receive_all(socket, body, header.size);
}
