#include "verifier/sim/process.h"

#include "verifier/judge/hang.h"
#include "verifier/watch/symptoms.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

// Returns false once the process has closed its end, or can get no further.
static bool serve(Server *server, int socket) {
  Arena scratch = {0};
  Message request, answer = {0};
  bool goes_on = receive_message(&scratch, socket, &request) &&
                 answer_request(server, &scratch, request, &answer) && !server->has_hung &&
                 !server->has_given_up && send_message(socket, answer);
  arena_free(&scratch);
  return goes_on;
}

static void finish(Server *server) {
  Machine *machine = &server->machine;
  Observation *observation = machine->observation;
  Arena *arena = machine->arena;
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
  free_scratch(machine);
  munmap(machine->memory.bytes, machine->memory.span);
}

static void *serve_until_end(void *data) {
  enum { MILLISECONDS_BETWEEN_LOOKS = 10 };
  SimProcess *process = data;
  Server *server = &process->server;
  if (server->request->logs)
    open_recorder(server->machine.arena, server->machine.recorder = &server->recorder,
                  server->request);
  struct pollfd waiting = {.fd = process->socket, .events = POLLIN};
  while (!process->must_stop &&
         (poll(&waiting, 1, MILLISECONDS_BETWEEN_LOOKS) <= 0 || serve(server, process->socket)))
    process->instructions = server->machine.instructions;
  finish(server);
  process->is_done = true;
  return NULL;
}

// Each thread reserves a stack and a heap.
static unsigned usable_jobs(const RunRequest *request) {
  enum { ROOM_OF_A_THREAD = 128 << 20, SHARE_OF_ADDRESS_SPACE = 8 };
  size_t room =
      within_address_space((size_t)request->jobs * ROOM_OF_A_THREAD, SHARE_OF_ADDRESS_SPACE);
  return room > ROOM_OF_A_THREAD ? (unsigned)(room / ROOM_OF_A_THREAD) : 1;
}

SimProcess *start_serving(Arena *arena, const RunRequest *request, ModuleFilter *filter, int socket,
                          pid_t id) {
  enum { SHARE_OF_ADDRESS_SPACE = 6 };
  uint64_t span = within_address_space(SIM_MEMORY_SPAN, SHARE_OF_ADDRESS_SPACE);
  int memory = memfd_create("cudalint-memory", MFD_CLOEXEC);
  char *bytes =
      memory < 0 || ftruncate(memory, (off_t)span)
          ? MAP_FAILED
          : mmap(NULL, span, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, memory, 0);
  SimProcess *process = NEW(arena, SimProcess);
  *process = (SimProcess){
      .server = {.machine = {arena_child(arena), &process->observation, .report = request->report,
                             .schedule = request->schedule, .jobs = usable_jobs(request),
                             .seed = request->seed, .random = request->seed,
                             .memory = {.bytes = bytes, .span = span, .process = id}},
                 .request = request,
                 .filter = filter,
                 .memory_file = memory},
      .observation.reached = NEW_ARRAY(arena, bool, request->report->findings.count),
      .socket = socket};
  int error = bytes == MAP_FAILED
                  ? errno
                  : pthread_create(&process->thread, NULL, serve_until_end, process);
  if (!error)
    return process;
  close(socket);
  if (memory >= 0)
    close(memory);
  errno = error;
  return NULL;
}

static bool is_of_note(const Report *report, const Observation *part) {
  bool is_so = part->races.count || part->early_sums.count || part->clashes.count ||
               part->absences.count || part->stall.count || part->blockage;
  EACH (finding, report->findings) {
    is_so |= is_about_streams(finding);
    EACH (launch, part->launches)
      is_so |= names_kernel(finding, launch->symbol) ||
               remains_of(launch->plan, launch->kernel, finding).has_code;
  }
  EACH (launch, part->launches)
    is_so |= launch->fault || launch->obstacle;
  return is_so;
}

#define ADD_ALL(list)                                                                              \
  EACH (item, part->list)                                                                          \
  PUSH(arena, whole->list, *item)

static void add_details(Arena *arena, const Observation *part, Observation *whole) {
  ADD_ALL(launches);
  ADD_ALL(races);
  ADD_ALL(early_sums);
  ADD_ALL(clashes);
  ADD_ALL(stacks);
  ADD_ALL(absences);
  ADD_ALL(probes);
}

static void add_stall(Arena *arena, const Observation *part, bool has_hung, Observation *whole) {
  if (whole->ending == ENDING_HANG && !has_hung)
    return;
  if (has_hung && whole->ending != ENDING_HANG) {
    whole->ending = ENDING_HANG;
    whole->stall.count = 0;
    whole->blockage = part->blockage;
    whole->blocked_at = part->blocked_at;
    whole->blocked_launch = part->blocked_launch;
    whole->counted_barrier = part->counted_barrier;
  }
  ADD_ALL(stall);
  whole->doubt = part->doubt ? part->doubt : whole->doubt;
}

void stop_serving(Arena *arena, SimProcess *process, Observation *whole) {
  Server *server = &process->server;
  const Observation *part = &process->observation;
  const Report *report = server->request->report;
  process->must_stop = true;
  pthread_join(process->thread, NULL);
  // It is waiting for an answer, so the number is still its own.
  if (server->has_hung || server->has_given_up)
    kill(server->machine.memory.process, SIGKILL);
  close(server->memory_file);
  if (server->has_given_up && !whole->ending)
    whole->ending = ENDING_GIVEN_UP;
  if (part->trouble && !whole->trouble)
    whole->trouble = arena_strdup(arena, part->trouble);
  if (part->unmodelled)
    whole->unmodelled = arena_strdup(arena, part->unmodelled);
  for (size_t i = 0; i < report->findings.count; i++)
    whole->reached[i] |= part->reached[i];
  whole->instructions += part->instructions;
  whole->tally.events += part->tally.events;
  if (part->tally.sampling_level > whole->tally.sampling_level)
    whole->tally.sampling_level = part->tally.sampling_level;
  whole->tally.times_forgotten += part->tally.times_forgotten;
  if (is_of_note(report, part)) {
    add_details(arena, part, whole);
    add_stall(arena, part, server->has_hung, whole);
    return;
  }
  // A suite of tests has many processes, and most leave only their counts.
  EACH (launch, part->launches)
    PUSH(arena, whole->launches,
         (SeenLaunch){arena_strdup(arena, launch->symbol), arena_strdup(arena, launch->api),
                      launch->record, .count = launch->count, .refusal = launch->refusal,
                      .is_unfinished = launch->is_unfinished});
  arena_free(server->machine.arena);
}
