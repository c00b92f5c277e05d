// Starts the program, and serves it until it ends, hangs or runs out of time.
#include "common/base/process.h"
#include "verifier/judge/hang.h"
#include "verifier/sim/server.h"
#include "verifier/watch/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// Returns false once the program has closed its end.
static bool serve(Server *server, int socket) {
  Arena scratch = {0};
  Message request, answer = {0};
  const Machine *machine = &server->machine;
  bool goes_on = receive_message(&scratch, socket, &request) &&
                 answer_request(server, &scratch, request, &answer);
  if (goes_on && !server->has_hung && !machine->observation->trouble)
    goes_on = send_message(socket, answer);
  arena_free(&scratch);
  return goes_on;
}

static Ending serve_until_end(Server *server, pid_t program, int socket) {
  enum { MILLISECONDS_BETWEEN_LOOKS = 2 };
  Observation *observation = server->machine.observation;
  struct pollfd waiting = {.fd = socket, .events = POLLIN};
  for (double start = monotonic_time(); observation->seconds <= server->request->timeout;) {
    bool has_request = poll(&waiting, 1, MILLISECONDS_BETWEEN_LOOKS) > 0;
    if (has_request && !serve(server, socket))
      waiting.fd = -1;
    observation->seconds = monotonic_time() - start;
    if (server->has_hung || observation->trouble)
      return server->has_hung ? ENDING_HANG : ENDING_GIVEN_UP;
    int status = 0;
    if (!has_request && waitpid(program, &status, WNOHANG) > 0) {
      observation->status = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
      return WIFEXITED(status) ? ENDING_EXIT : ENDING_SIGNAL;
    }
  }
  return ENDING_TIMEOUT;
}

static void finish(Server *server) {
  Machine *machine = &server->machine;
  Observation *observation = machine->observation;
  Arena *arena = machine->arena;
  end_descendants();
  Stall stall = observation->stall;
  observation->stall = (Stall){0};
  EACH (waiters, stall)
    keep_waiters(arena, waiters, &observation->stall);
  observation->doubt = observation->doubt ? arena_strdup(arena, observation->doubt) : NULL;
  observation->instructions = machine->instructions;
  drop_grids(machine);
  EACH (launch, server->launches)
    PUSH(arena, observation->launches, **launch);
  if (server->request->logs)
    close_recorder(&server->recorder, observation);
  empty_table(&server->grid_by_serial);
  arena_free(&server->stall_arena);
}

static const char *run_program(Server *server, int memory) {
  Arena *arena = server->machine.arena;
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) || fcntl(sockets[0], F_SETFD, FD_CLOEXEC))
    return arena_printf(arena, "cannot open a socket: %s", strerror(errno));
  // A process that is stopped in the middle of a message must not stop the runner too.
  setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 10},
             sizeof(struct timeval));
  Command command = {.words = server->request->command};
  PUSH(arena, command.environment, arena_printf(arena, SIM_VARIABLE "=%d %d", sockets[1], memory));
  pid_t program = start_command(arena, command);
  const char *problem = program < 0 ? arena_printf(arena, "cannot start %s: %s",
                                                   command.words.items[0], strerror(errno))
                                    : NULL;
  close(sockets[1]);
  if (!problem)
    server->machine.observation->ending = serve_until_end(server, program, sockets[0]);
  finish(server);
  close(sockets[0]);
  return problem;
}

const char *simulate(Arena *arena, const RunRequest *request, ModuleFilter *filter,
                     Observation *observation) {
  *observation = (Observation){.schedule = request->schedule,
                               .is_simulated = true,
                               .reached = NEW_ARRAY(arena, bool, request->report->findings.count)};
  int memory = memfd_create("cudalint-memory", 0);
  char *bytes = memory < 0 || ftruncate(memory, SIM_MEMORY_SPAN)
                    ? MAP_FAILED
                    : mmap(NULL, SIM_MEMORY_SPAN, PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_NORESERVE, memory, 0);
  const char *problem =
      bytes == MAP_FAILED
          ? arena_printf(arena, "cannot map the simulator's memory: %s", strerror(errno))
          : NULL;
  Server server = {.machine = {arena, observation, .report = request->report,
                               .schedule = request->schedule, .seed = request->seed,
                               .random = request->seed, .memory.bytes = bytes},
                   .request = request,
                   .filter = filter};
  if (!problem && request->logs)
    open_recorder(arena, server.machine.recorder = &server.recorder, request);
  if (!problem) {
    problem = run_program(&server, memory);
    munmap(bytes, SIM_MEMORY_SPAN);
  }
  if (memory >= 0)
    close(memory);
  return problem;
}
