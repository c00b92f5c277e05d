#include "verifier/judge/evidence.h"

#include "verifier/watch/samples.h"
#include "verifier/watch/symptoms.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *describe_triple(Arena *arena, const uint32_t triple[3], uint32_t unused) {
  if (triple[1] == unused && triple[2] == unused)
    return arena_printf(arena, "%u", triple[0]);
  return arena_printf(arena, "(%u, %u, %u)", triple[0], triple[1], triple[2]);
}

const char *describe_launch(Arena *arena, const SeenLaunch *launch) {
  return arena_printf(arena, "%s<<<%s, %s>>>", kernel_name(arena, launch->symbol),
                      describe_triple(arena, launch->record.grid, 1),
                      describe_triple(arena, launch->record.block, 1));
}

// The driver and the runtime give these the same numbers (cuda.h, driver_types.h).
const char *describe_status(Arena *arena, int status) {
  static const struct {
    int status;
    const char *name;
  } names[] = {
      {1, "InvalidValue"},
      {STATUS_ILLEGAL_ADDRESS, "IllegalAddress"},
      {701, "LaunchOutOfResources"},
      {702, "LaunchTimeout"},
      {STATUS_ASSERT, "Assert"},
      {715, "IllegalInstruction"},
      {STATUS_MISALIGNED, "MisalignedAddress"},
      {STATUS_LAUNCH_FAILURE, "LaunchFailure"},
      {STATUS_GRID_TOO_LARGE, "CooperativeLaunchTooLarge"},
  };
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (names[i].status == status)
      return arena_printf(arena, "cudaError%s (%d)", names[i].name, status);
  return arena_printf(arena, "CUDA error %d", status);
}

const char *describe_place(Arena *arena, const PlannedLoop *loop) {
  return describe_line(arena, loop_place(loop));
}

Span place_of_probe(const Probe *probe) {
  return source_place(probe->plan, probe->statement->location);
}

const char *describe_line(Arena *arena, Span place) {
  return place.file ? arena_printf(arena, "%s:%u", place.file, place.line)
                    : "an unknown line (build with -lineinfo)";
}

const char *describe_address(Arena *arena, uint64_t address, MemoryRecord allocation) {
  return allocation.size
             ? arena_printf(arena, "byte %" PRIu64 " of the %" PRIu64 " allocated at 0x%" PRIx64,
                            address - allocation.address, allocation.size, allocation.address)
             : arena_printf(arena, "address 0x%" PRIx64, address);
}

static uint32_t start_of(const SeenLaunch *launch, const PtxSymbol *variable) {
  const uint32_t *start = launch->offsets && variable && variable->space == PTX_SPACE_SHARED
                              ? map_get(launch->offsets, &variable, sizeof variable)
                              : NULL;
  return start ? *start : UINT32_MAX;
}

static const PtxSymbol *last_start_before(const SeenLaunch *launch, const PtxSymbol *best,
                                          const PtxSymbol *variable, uint32_t offset) {
  return start_of(launch, variable) <= offset &&
                 (!best || start_of(launch, variable) > start_of(launch, best))
             ? variable
             : best;
}

const char *describe_variable(Arena *arena, const SeenLaunch *launch, const PtxSymbol *variable,
                              uint64_t address) {
  uint32_t offset = address & SHARED_ADDRESS ? address & ((1U << RANK_SHIFT) - 1) : 0;
  const PtxSymbol *holder = NULL;
  EACH (each, launch->plan->ptx.variables)
    holder = last_start_before(launch, holder, *each, offset);
  EACH (each, launch->kernel->function->symbols)
    holder = last_start_before(launch, holder, *each, offset);
  variable = variable ? variable : holder;
  if (!variable)
    return address & SHARED_ADDRESS ? "shared memory" : "global memory";
  const char *name = arena_printf(arena, "'%s'", variable_name(arena, variable->name));
  return start_of(launch, variable) < offset
             ? arena_printf(arena, "%s (at byte %u)", name, offset - start_of(launch, variable))
             : name;
}

const char *describe_phase(Arena *arena, const MbarrierState *state) {
  if (!state->init)
    return "";
  const char *bytes =
      state->expected_bytes == state->delivered_bytes
          ? ""
          : arena_printf(arena, ", and %" PRId64 " bytes where %" PRId64 " are expected",
                         state->delivered_bytes, state->expected_bytes);
  return arena_printf(arena, ": its phase %u has had %d of %u arrivals%s", state->phase,
                      (int)state->count - state->pending, state->count, bytes);
}

const char *describe_index(Arena *arena, uint32_t index, const uint32_t *sizes) {
  if (!sizes[0] || !sizes[1] || (sizes[1] == 1 && sizes[2] == 1))
    return arena_printf(arena, "%u", index);
  return arena_printf(arena, "(%u, %u, %u)", index % sizes[0], index / sizes[0] % sizes[1],
                      index / sizes[0] / sizes[1]);
}

const char *describe_thread_set(Arena *arena, const uint32_t warps[MOST_WARPS]) {
  enum { MOST_RUNS = 8 };
  const char *list = "";
  unsigned count = 0, runs = 0;
  for (unsigned thread = 0, length = 0; thread <= MOST_WARPS * WARP_SIZE; thread++) {
    if (thread < MOST_WARPS * WARP_SIZE && warps[thread / WARP_SIZE] >> thread % WARP_SIZE & 1) {
      length++;
      continue;
    }
    if (length && ++runs <= MOST_RUNS)
      list = arena_printf(arena, length > 1 ? "%s%s%u-%u" : "%s%s%u", list, count ? ", " : "",
                          thread - length, thread - 1);
    count += length;
    length = 0;
  }
  return arena_printf(arena, "thread%s %s%s", count == 1 ? "" : "s", list,
                      runs > MOST_RUNS ? " and more" : "");
}

const char *describe_absence(Arena *arena, const SeenAbsence *absence) {
  const char *absent = describe_thread_set(arena, absence->absent);
  bool is_barrier = absence->probe->statement->instruction.class == PTX_BARRIER;
  const char *outcome =
      absence->kind == ABSENT_FROM_OWN_MASK ? " with a mask that leaves it out"
      : absence->kind == ABSENT_AS_SOURCE
          ? arena_printf(arena, " to read from %s, which its mask leaves out", absent)
      : absence->kind == ABSENT_AT_OTHER_PLACE
          ? arena_printf(arena, ", and met %s, which was at %s", absent,
                         describe_line(arena, place_of_probe(absence->other)))
          : arena_printf(arena, ", and %s%s ended without coming", absent,
                         is_barrier ? "" : ", which its mask names,");
  return arena_printf(arena, "thread %u of block %s of %s came to the %s at %s%s", absence->present,
                      describe_index(arena, absence->block, absence->launch->record.grid),
                      describe_launch(arena, absence->launch),
                      is_barrier ? "barrier" : "collective",
                      describe_line(arena, place_of_probe(absence->probe)), outcome);
}

static int compare_samples(const void *left, const void *right) {
  const WaitSample *a = left, *b = right;
  for (size_t axis = 3; axis--;)
    if (a->block[axis] != b->block[axis])
      return a->block[axis] < b->block[axis] ? -1 : 1;
  return (a->thread > b->thread) - (a->thread < b->thread);
}

// "threads 1-5, 9 of block 0": the sampled threads of the lowest block, which `samples` begins
// with.
static const char *describe_threads(Arena *arena, const WaitSample *samples, size_t count,
                                    unsigned long total) {
  size_t shown = 1;
  while (shown < count && !memcmp(samples[shown].block, samples->block, sizeof samples->block))
    shown++;
  const char *list = "";
  for (size_t first = 0, last = 0; first < shown; first = ++last) {
    // Launches that run at once repeat a thread's number.
    while (last + 1 < shown && samples[last + 1].thread <= samples[last].thread + 1)
      last++;
    list = arena_printf(arena, "%s%s%u", list, first ? ", " : "", samples[first].thread);
    if (samples[last].thread > samples[first].thread)
      list = arena_printf(arena, "%s-%u", list, samples[last].thread);
  }
  return arena_printf(arena, " (%sthread%s %s of block %s)", shown < total ? "among them " : "",
                      samples[shown - 1].thread > samples->thread ? "s" : "", list,
                      describe_triple(arena, samples->block, 0));
}

static const char *describe_value(Arena *arena, uint64_t value) {
  return arena_printf(arena, value < 1 << 16 ? "%" PRIu64 : "0x%" PRIx64, value);
}

static const char *polled_name(Arena *arena, const PlannedLoop *loop) {
  EACH (finding, loop->findings) {
    const Site *poll = site_of(*finding, SITE_POLL);
    if (poll && poll->name)
      return arena_printf(arena, "'%s'", poll->name);
  }
  const PtxStatement *poll = loop->loop->waiting.poll;
  return poll && poll->instruction.space == PTX_SPACE_SHARED ? "shared memory" : "memory";
}

const char *describe_compiled_loop(const Waiting *loop) {
  if (loop->is_closed)
    return "the compiler took the load out of the loop, so no write can end it";
  if (loop->poll && !loop->polls_each_turn && loop->poll->instruction.order == PTX_ORDER_WEAK)
    return "the compiler keeps the value in a register, and loads it on only some paths round the "
           "loop";
  return NULL;
}

static const char *describe_read(Arena *arena, const PlannedLoop *loop, const WaitSample *sample) {
  const Waiting *waiting = &loop->loop->waiting;
  const char *compiled = describe_compiled_loop(waiting), *name = polled_name(arena, loop);
  if (compiled && loop->findings.count)
    return arena_printf(arena, "the wait is on %s, but %s", name, compiled);
  if (waiting->poll && waiting->poll->instruction.async == PTX_TEST)
    return "the wait is for a phase of an mbarrier that does not complete";
  if (waiting->is_closed)
    return "as compiled, its exit depends on nothing that another thread could change";
  Sampled sampled = sampled_in(loop->flow, loop->loop);
  if (!sample || !sampled.seen)
    return arena_printf(arena, "the wait is on %s, which no longer changes", name);
  const char *text = arena_printf(arena, "thread %u keeps reading %s from %s", sample->thread,
                                  describe_value(arena, sample->seen), name);
  if (sampled.address && sample->address)
    text = arena_printf(arena, "%s at 0x%" PRIx64, text, sample->address);
  if (is_stale(loop, sample))
    text =
        arena_printf(arena, "%s, which by now holds %s: a register or a cache keeps the old value",
                     text, describe_value(arena, sample->actual));
  return text;
}

// Their name, and what they read.
static Participant participant_of(Arena *arena, const StalledThreads *waiters) {
  size_t count = waiters->samples.count;
  const char *threads = "";
  const WaitSample *example = NULL;
  if (count) {
    WaitSample *sorted = memcpy(NEW_ARRAY(arena, WaitSample, count), waiters->samples.items,
                                count * sizeof(WaitSample));
    qsort(sorted, count, sizeof *sorted, compare_samples);
    threads = describe_threads(arena, sorted, count, waiters->count);
    example = sorted;
    for (size_t i = count; i--;)
      if (is_stale(waiters->loop, &sorted[i]))
        example = &sorted[i];
  }
  Participant participant = {
      .name = arena_printf(
          arena, "%lu thread%s of %s%s", waiters->count, waiters->count == 1 ? "" : "s",
          waiters->launch ? describe_launch(arena, waiters->launch) : "a kernel", threads)};
  PUSH(arena, participant.steps,
       (Note){loop_place(waiters->loop), describe_read(arena, waiters->loop, example)});
  return participant;
}

const char *describe_waiters(Arena *arena, const StalledThreads *waiters) {
  Participant participant = participant_of(arena, waiters);
  return arena_printf(arena, "%s %s in the loop at %s; %s", participant.name,
                      waiters->count == 1 ? "stays" : "stay", describe_place(arena, waiters->loop),
                      participant.steps.items->message);
}

static void add_participant(Arena *arena, Account *account, const char *name, Span at,
                            const char *deed) {
  Participant participant = {.name = name};
  PUSH(arena, participant.steps, (Note){at, deed});
  if (at.file)
    PUSH(arena, account->participants, participant);
}

static void add_waiters(Arena *arena, Account *account, const StalledThreads *waiters) {
  Participant participant = participant_of(arena, waiters);
  Note *wait = participant.steps.items;
  add_participant(
      arena, account, participant.name, wait->at,
      arena_printf(arena, "%s here: %s", waiters->count == 1 ? "waits" : "wait", wait->message));
}

Account account_of_hang(Arena *arena, const Observation *observation, const StalledThreads *first) {
  Account account = {describe_hang(arena, observation, first), "threads wait for ever",
                     .edge = "waits for"};
  if (observation->stall.count) {
    add_waiters(arena, &account, first);
    EACH (finding, first->loop->findings) {
      const Site *writer = site_of(*finding, SITE_RELEASE);
      writer = writer ? writer : site_of(*finding, SITE_WRITER);
      if (writer && account.participants.count == 1)
        add_participant(arena, &account,
                        writer->role == SITE_RELEASE ? "the lock's holder" : "the writer",
                        writer->at, "would end the wait here");
    }
  }
  EACH (other, observation->stall)
    if (other != first)
      add_waiters(arena, &account, other);
  if (observation->blockage)
    add_participant(arena, &account, "other threads", observation->blocked_at,
                    arena_printf(arena, "are blocked: %s", observation->blockage));
  if (!observation->stall.count && account.participants.count)
    account.participants.items->name = "the kernel's threads";
  return account.participants.count ? account : (Account){0};
}

const char *describe_hang(Arena *arena, const Observation *observation,
                          const StalledThreads *first) {
  if (!observation->stall.count)
    return observation->blockage;
  const char *text = describe_waiters(arena, first);
  EACH (other, observation->stall)
    if (other != first)
      text = arena_printf(arena, "%s; %lu more at %s", text, other->count,
                          describe_place(arena, other->loop));
  return observation->blockage ? arena_printf(arena, "%s; %s", text, observation->blockage) : text;
}

static const char *describe_timeout(Arena *arena, const Observation *observation) {
  const char *text = arena_printf(arena, "the run was stopped after %.1f s", observation->seconds);
  if (observation->stall.count)
    return arena_printf(arena, "%s: %s; that is not proof of a hang, since %s", text,
                        describe_waiters(arena, observation->stall.items), observation->doubt);
  EACH (launch, observation->launches)
    if (launch->is_unfinished)
      return arena_printf(arena,
                          "%s, while %s was running and no watched loop was stuck; a slow "
                          "kernel needs a longer --timeout",
                          text, describe_launch(arena, launch));
  return arena_printf(arena, "%s, with no kernel running; raise --timeout", text);
}

const char *describe_interruption(Arena *arena, const Observation *observation) {
  EACH (launch, observation->launches)
    if (launch->fault)
      return arena_printf(arena, "%s failed with %s%s%s", describe_launch(arena, launch),
                          describe_status(arena, launch->fault), launch->fault_detail ? ": " : "",
                          launch->fault_detail ? launch->fault_detail : "");
  switch (observation->ending) {
  case ENDING_HANG:
    return arena_printf(arena, "the program hung: %s",
                        describe_hang(arena, observation, observation->stall.items));
  case ENDING_TIMEOUT:
    return describe_timeout(arena, observation);
  case ENDING_SIGNAL:
    return arena_printf(arena, "the program died of signal %d (%s)", observation->status,
                        strsignal(observation->status));
  default:
    return NULL;
  }
}
