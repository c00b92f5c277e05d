// Starts the program, and serves its processes until it ends or runs out of time.
#include "common/base/files.h"
#include "common/base/process.h"
#include "verifier/sim/process.h"
#include "verifier/watch/guard.h"
#include "verifier/watch/listener.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
  Arena *arena;
  const RunRequest *request;
  ModuleFilter *filter;
  Observation *observation;
  int listener;
  VEC(SimProcess *) processes; // Those that are being served.
  size_t joined;
} Simulation;

static void accept_one(Simulation *run) {
  pid_t id = 0;
  int socket = accept_process(run->listener, &id);
  SimProcess *process =
      socket < 0 ? NULL : start_serving(run->arena, run->request, run->filter, socket, id);
  run->joined += process != NULL;
  if (process)
    PUSH(run->arena, run->processes, process);
  else if (socket >= 0)
    run->observation->trouble =
        arena_printf(run->arena, "cannot map the simulator's memory: %s", strerror(errno));
}

static void retire_finished(Simulation *run) {
  size_t kept = 0;
  EACH (process, run->processes) {
    if (!(*process)->is_done) {
      run->processes.items[kept++] = *process;
      continue;
    }
    stop_serving(run->arena, *process, run->observation);
    close((*process)->socket);
  }
  run->processes.count = kept;
}

static void show_progress(const Simulation *run) {
  uint64_t instructions = run->observation->instructions;
  EACH (process, run->processes)
    instructions += (*process)->instructions;
  say_progress("after %.0f s: %.1f billion instructions, in %zu process%s",
               run->observation->seconds, (double)instructions / 1e9, run->joined,
               run->joined == 1 ? "" : "es");
}

// A process that hangs, or meets a lack, is ended alone, so a suite of tests goes on.
static Ending serve_until_end(Simulation *run, pid_t program) {
  enum { MILLISECONDS_BETWEEN_LOOKS = 2, SECONDS_BETWEEN_REPORTS = 10 };
  Observation *observation = run->observation;
  struct pollfd waiting = {.fd = run->listener, .events = POLLIN};
  unsigned reports = 0;
  for (double start = monotonic_time(); observation->seconds <= run->request->timeout;) {
    if (poll(&waiting, 1, MILLISECONDS_BETWEEN_LOOKS) > 0)
      accept_one(run);
    retire_finished(run);
    observation->seconds = monotonic_time() - start;
    if (observation->seconds > (reports + 1.0) * (double)SECONDS_BETWEEN_REPORTS) {
      reports++;
      show_progress(run);
    }
    int status = 0;
    if (waitpid(program, &status, WNOHANG) > 0) {
      observation->status = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
      return WIFEXITED(status) ? ENDING_EXIT : ENDING_SIGNAL;
    }
  }
  return ENDING_TIMEOUT;
}

static const char *prepended(Arena *arena, const char *variable, const char *entry) {
  const char *old = getenv(variable);
  return arena_printf(arena, "%s=%s%s%s", variable, entry, old && *old ? ":" : "", old ? old : "");
}

const char *offer_stand_in(Arena *arena, const char *folder) {
  const char *library = own_file(arena, SIM_LIBRARY), *names[] = {SIM_LIBRARY, "libcuda.so.1"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const char *link = arena_printf(arena, "%s/%s", folder, names[i]);
    if (symlink(library, link) && errno != EEXIST)
      return arena_printf(arena, "cannot write %s: %s", link, strerror(errno));
  }
  return NULL;
}

static const char *run_program(Simulation *run) {
  Arena *arena = run->arena;
  const RunRequest *request = run->request;
  Observation *observation = run->observation;
  Command command = {.words = request->command};
  PUSH(arena, command.environment, open_listener(arena, &run->listener));
  if (!LAST(command.environment))
    return arena_printf(arena, "cannot open a socket: %s", strerror(errno));
  if (request->stand_in_folder)
    PUSH(arena, command.environment, prepended(arena, "LD_LIBRARY_PATH", request->stand_in_folder));
  if (request->is_prebuilt)
    PUSH(arena, command.environment, prepended(arena, "LD_PRELOAD", SIM_LIBRARY));
  pid_t program = start_command(arena, command);
  if (program < 0)
    return arena_printf(arena, "cannot start %s: %s", command.words.items[0], strerror(errno));
  Ending ending = serve_until_end(run, program);
  EACH (process, run->processes)
    stop_serving(arena, *process, observation);
  end_descendants();
  EACH (process, run->processes)
    close((*process)->socket);
  observation->ending = observation->ending ? observation->ending : ending;
  if (request->is_prebuilt && !run->joined && !observation->trouble)
    observation->trouble = "the command made no CUDA call, or cleared its environment";
  return NULL;
}

const char *simulate(Arena *arena, const RunRequest *request, ModuleFilter *filter,
                     Observation *observation) {
  *observation = (Observation){.schedule = request->schedule,
                               .is_simulated = true,
                               .reached = NEW_ARRAY(arena, bool, request->report->findings.count)};
  Simulation run = {arena, request, filter, observation, .listener = -1};
  const char *problem = run_program(&run);
  if (run.listener >= 0)
    close(run.listener);
  return problem;
}
