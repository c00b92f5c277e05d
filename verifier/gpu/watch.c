#include "verifier/gpu/watch.h"

#include "common/base/files.h"
#include "common/base/process.h"
#include "verifier/gpu/deadlock.h"
#include "verifier/gpu/stall.h"
#include "verifier/watch/guard.h"
#include "verifier/watch/listener.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define INJECTION_VARIABLE "CUDA_INJECTION64_PATH"

typedef struct {
  Client client;
  StallTracker tracker;
  DeadlockTracker deadlocks;
} Watched;

typedef struct {
  Arena *arena;
  const RunRequest *request;
  unsigned capability;
  Observation *observation;
  int listener;
  pid_t program;
  VEC(Watched *) processes;
  bool was_joined, has_hung;
} Watch;

static void accept_client(Watch *watch) {
  pid_t process = 0;
  int socket = accept_process(watch->listener, &process);
  if (socket < 0)
    return;
  Watched *watched = NEW(watch->arena, Watched);
  watched->client = (Client){.arena = watch->arena,
                             .request = watch->request,
                             .capability = watch->capability,
                             .process = process,
                             .socket = socket};
  watch->was_joined = true;
  if (open_client(&watched->client)) {
    PUSH(watch->arena, watch->processes, watched);
    return;
  }
  watch->observation->trouble =
      arena_printf(watch->arena, "no memory could be shared with the program: %s", strerror(errno));
  close(socket);
}

static void keep_stall(Watch *watch, const StallTracker *tracker) {
  EACH (waiters, tracker->stall)
    keep_waiters(watch->arena, waiters, &watch->observation->stall);
  if (tracker->stall.count && tracker->doubt)
    watch->observation->doubt = arena_strdup(watch->arena, tracker->doubt);
}

static void note_hang(Watch *watch, const StallTracker *tracker) {
  keep_stall(watch, tracker);
  watch->has_hung = true;
  say_progress("a kernel hangs");
}

static void retire(Watch *watch, size_t index) {
  Watched *watched = watch->processes.items[index];
  if (!watch->has_hung && close_survey(&watched->tracker, &watched->client))
    note_hang(watch, &watched->tracker);
  record_client(&watched->client, watch->observation);
  close_client(&watched->client);
  arena_free(&watched->tracker.arena);
  watch->processes.items[index] = watch->processes.items[--watch->processes.count];
}

// Returns whether anything came.
static bool serve(Watch *watch, int milliseconds) {
  Arena scratch = {0};
  size_t count = watch->processes.count;
  struct pollfd *sockets = NEW_ARRAY(&scratch, struct pollfd, count + 1);
  for (size_t i = 0; i < count; i++)
    sockets[i] = (struct pollfd){.fd = watch->processes.items[i]->client.socket, .events = POLLIN};
  sockets[count] = (struct pollfd){.fd = watch->listener, .events = POLLIN};
  bool any = poll(sockets, count + 1, milliseconds) > 0;
  for (size_t i = count; i--;)
    if (sockets[i].revents && !serve_client(&watch->processes.items[i]->client))
      retire(watch, i);
  if (sockets[count].revents)
    accept_client(watch);
  arena_free(&scratch);
  return any;
}

static void tick(Watch *watch) {
  Observation *observation = watch->observation;
  EACH (watched, watch->processes) {
    StallTracker *tracker = &(*watched)->tracker;
    if (!watch->has_hung &&
        (track_stalls(tracker, &(*watched)->client) ||
         track_deadlocks(&(*watched)->deadlocks, &(*watched)->client, observation)))
      note_hang(watch, tracker);
    if (tracker->running_for > observation->longest_launch)
      observation->longest_launch = tracker->running_for;
  }
}

// Returns how long the next wait for a message may be.
static int read_logs(Watch *watch) {
  enum { MESSAGES_AT_A_TIME = 256 };
  if (!watch->request->logs)
    return TICK_MILLISECONDS / 4;
  for (int i = 0; i < MESSAGES_AT_A_TIME && serve(watch, 0); i++)
    continue;
  bool has_read = false;
  EACH (watched, watch->processes)
    has_read |= read_log(&(*watched)->client.reader);
  return !has_read;
}

static Ending watch_until_end(Watch *watch) {
  const RunRequest *request = watch->request;
  Observation *observation = watch->observation;
  double start = monotonic_time();
  for (double next_tick = start;;) {
    serve(watch, read_logs(watch));
    int status = 0;
    double now = monotonic_time();
    observation->seconds = now - start;
    if (waitpid(watch->program, &status, WNOHANG) > 0) {
      while (serve(watch, 0) && monotonic_time() - now < 1)
        continue;
      observation->status = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
      if (watch->has_hung)
        return ENDING_HANG;
      return WIFEXITED(status) ? ENDING_EXIT : ENDING_SIGNAL;
    }
    if (now < next_tick)
      continue;
    next_tick = now + (double)TICK_MILLISECONDS / 1000;
    tick(watch);
    if (watch->has_hung)
      return ENDING_HANG;
    if (observation->seconds > request->timeout ||
        (request->patience > 0 && observation->longest_launch > request->patience))
      return ENDING_TIMEOUT;
  }
}

// The host is stopped first, since it would go on with the results of a kernel that was cut short.
static void release_waiters(const Client *client) {
  enum { LONGEST_WAIT_MILLISECONDS = 500 };
  Arena scratch = {0};
  kill(client->process, SIGSTOP);
  client->board->signals.command = COMMAND_LEAVE;
  int waited = 0;
  while (running_works(&scratch, client).count && waited++ < LONGEST_WAIT_MILLISECONDS)
    usleep(1000);
  if (waited > LONGEST_WAIT_MILLISECONDS)
    say("the GPU still has work; killing the program");
  arena_free(&scratch);
}

// What each process did is recorded before its waiters leave, which would change it.
static void finish(Watch *watch) {
  Observation *observation = watch->observation;
  EACH (watched, watch->processes) {
    Client *client = &(*watched)->client;
    record_client(client, observation);
    if (observation->ending == ENDING_TIMEOUT)
      keep_stall(watch, &(*watched)->tracker);
    if ((*watched)->tracker.stall.count &&
        (observation->ending == ENDING_HANG || observation->ending == ENDING_TIMEOUT))
      release_waiters(client);
  }
  end_descendants();
  EACH (watched, watch->processes) {
    close_client(&(*watched)->client);
    arena_free(&(*watched)->tracker.arena);
  }
  if (!watch->was_joined)
    observation->trouble =
        "CUPTI did not attach: the program made no CUDA call, cleared " INJECTION_VARIABLE
        ", or could not load libcupti";
}

static const char *start_program(Watch *watch, const char *library) {
  Arena *arena = watch->arena;
  const char *setting = open_listener(arena, &watch->listener);
  if (!setting)
    return arena_printf(arena, "cannot open a socket: %s", strerror(errno));
  Command command = {.words = watch->request->command};
  PUSH(arena, command.environment, arena_printf(arena, INJECTION_VARIABLE "=%s", library));
  PUSH(arena, command.environment, setting);
  watch->program = start_command(arena, command);
  return watch->program < 0
             ? arena_printf(arena, "cannot start %s: %s", command.words.items[0], strerror(errno))
             : NULL;
}

const char *watch_on_gpu(Arena *arena, const RunRequest *request, unsigned capability,
                         Observation *observation) {
  *observation = (Observation){.schedule = request->schedule,
                               .reached = NEW_ARRAY(arena, bool, request->report->findings.count)};
  const char *library = own_file(arena, "libcudalint-inject.so");
  if (access(library, R_OK))
    return arena_printf(arena,
                        "%s is missing; build cudalint where the CUDA Toolkit and CUPTI "
                        "are installed",
                        library);
  const char *rival = getenv(INJECTION_VARIABLE);
  if (rival && *rival) {
    observation->trouble = "another tool is set to use CUPTI; unset " INJECTION_VARIABLE;
    observation->ending = ENDING_NOT_STARTED;
    return NULL;
  }
  Watch watch = {
      .arena = arena, .request = request, .capability = capability, .observation = observation};
  const char *problem = start_program(&watch, library);
  if (!problem) {
    observation->ending = watch_until_end(&watch);
    finish(&watch);
  }
  if (watch.listener >= 0)
    close(watch.listener);
  return problem;
}
