// Usage: fake_program MODULE.ptx KERNEL BEHAVIOUR
// Plays a CUDA process that launches one kernel, speaking the protocol as the injected library
// does. A child process plays the GPU, with five threads in the module's first waiting loop.
#include "common/base/files.h"
#include "common/base/process.h"
#include "verifier/watch/protocol.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORK = 2, WAITERS = 5 };

static Arena arena;
static int runner;
static const char *behaviour;

static bool behaves(const char *name) {
  return !strcmp(behaviour, name);
}

static Message receive(void) {
  Message message;
  if (!receive_message(&arena, runner, &message))
    exit(EXIT_FAILURE);
  return message;
}

static Board *join_runner(void) {
  const char *name = getenv(SOCKET_VARIABLE);
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  runner = socket(AF_UNIX, SOCK_STREAM, 0);
  if (!name || runner < 0)
    exit(EXIT_FAILURE);
  memcpy(address.sun_path + 1, name, strlen(name));
  if (connect(runner, (struct sockaddr *)&address,
              (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name))))
    exit(EXIT_FAILURE);
  send_text(runner, MESSAGE_HELLO, 0, "");
  int file = open(receive().body, O_RDWR);
  if (file < 0)
    exit(EXIT_FAILURE);
  return mmap(NULL, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}

// The text that the runner wants loaded, or NULL.
static const char *load(const char *path) {
  send_text(runner, MESSAGE_IMAGE, 0, read_file(&arena, path, NULL));
  if (receive().kind == MESSAGE_KEEP)
    return NULL;
  send_text(runner, MESSAGE_REGISTERS, 0, "");
  const char *ptx = receive().body;
  send_text(runner, MESSAGE_LOADED, behaves("refuses-module"), "the driver's log");
  return behaves("refuses-module") || behaves("ignores-swap") ? NULL : ptx;
}

static void announce(const char *kernel, bool is_rewritten) {
  KernelRecord record = {.grid = {1, 1, 1}, .block = {32, 1, 1}, .module = is_rewritten};
  WorkRecord work = {.api = "cuLaunchKernel"};
  size_t size = sizeof record + strlen(kernel);
  char *body = memcpy(arena_alloc(&arena, size + 1), &record, sizeof record);
  memcpy(body + sizeof record, kernel, strlen(kernel) + 1);
  send_message(runner, (Message){MESSAGE_KERNEL, WORK, body, size});
  send_message(runner, (Message){MESSAGE_WORK, WORK, (const char *)&work, sizeof work});
}

static void wait_until_told_to_leave(volatile Signals *signals) {
  volatile WaitSlot *slot = &signals->waits[0];
  for (uint32_t command; (command = signals->command) != COMMAND_LEAVE; usleep(1000)) {
    slot->pulse++;
    slot->activity += behaves("computes");
    for (uint32_t i = 0; i < WAITERS; i++)
      slot->samples[i] = (WaitSample){.survey = command,
                                      .thread = i + 1,
                                      .seen = 1,
                                      .reread = 1,
                                      .actual = behaves("reads-stale") ? 2 : 1};
    slot->count = (uint64_t)command << 32 | WAITERS;
    if (command && behaves("reads-stale"))
      return;
  }
}

int main(int count, char **words) {
  if (count != 4)
    return EXIT_FAILURE;
  behaviour = words[3];
  Board *board = join_runner();
  const char *ptx = load(words[1]);
  announce(words[2], ptx);
  board->works[WORK].launches = 1;
  board->signals.streams[0] = WORK;
  board->signals.reached[0] = ptx != NULL;
  bool stalls = behaves("hangs") || behaves("reads-stale") || behaves("computes") ||
                behaves("keeps-host-busy") ||
                (behaves("needs-volta") && ptx && strstr(ptx, ".target sm_60"));
  if (!fork()) {
    if (stalls)
      wait_until_told_to_leave(&board->signals);
    board->signals.streams[0] = 0;
    _exit(0);
  }
  board->threads[board->thread_count++].id = getpid();
  board->threads[0].blocked_since = behaves("keeps-host-busy") ? 0 : monotonic_time();
  wait(NULL);
  arena_free(&arena);
  return 0;
}
