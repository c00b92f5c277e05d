// Time is counted in ticks in which a waiter ran, so a GPU that is busy with another process does
// not make a kernel look stuck.
#include "verifier/gpu/stall.h"
#include "common/base/process.h"

#include "verifier/gpu/rewrite/probes.h"
#include "verifier/watch/symptoms.h"

enum {
  QUIET_BEATS = 20,   // Without progress, before a survey.
  SUSPECT_BEATS = 50, // In a loop that may be blind to writes, before a survey amid progress.
  SILENT_TICKS = 15,  // Without a pulse, before a loop counts as left.
  SETTLED_TICKS = 4,  // Without a new answer, before a survey closes.
  LONGEST_SURVEY = 25,
};

static void follow_streams(StallTracker *tracker, const Board *board) {
  uint64_t digest = 0;
  bool is_running = false;
  for (size_t stream = 0; stream < MAX_STREAMS; stream++) {
    uint64_t marker = board->signals.streams[stream];
    digest = digest * 31 + marker;
    is_running |= (uint32_t)marker != 0;
  }
  double now = monotonic_time();
  tracker->still_ticks++;
  if (digest != tracker->streams_digest || !is_running) {
    tracker->still_ticks = 0;
    tracker->still_since = now;
  }
  tracker->streams_digest = digest;
  tracker->running_for = now - tracker->still_since;
}

static void follow_waits(StallTracker *tracker, const Client *client) {
  bool pulsed = false, progressed = false, has_waiters = false;
  for (size_t i = 0; i < client->waits.count; i++) {
    const volatile WaitSlot *slot = &client->board->signals.waits[i];
    SlotHistory *history = &tracker->slots[i];
    uint32_t pulse = slot->pulse, activity = slot->activity;
    progressed |= activity != history->activity;
    if (pulse != history->pulse) {
      pulsed = true;
      history->beats++;
      history->silent = 0;
    } else if (history->beats && ++history->silent > SILENT_TICKS) {
      history->beats = 0;
    }
    history->pulse = pulse;
    history->activity = activity;
    has_waiters |= history->beats > 0;
  }
  tracker->quiet_beats = progressed || !has_waiters ? 0 : tracker->quiet_beats + pulsed;
  if (!tracker->quiet_beats)
    tracker->stall.count = 0;
}

static bool is_flagged_poll(const PlannedLoop *loop) {
  EACH (finding, loop->findings)
    if (symptom_of(*finding) == SYMPTOM_POLL)
      return true;
  return false;
}

static bool has_suspect_waiter(const StallTracker *tracker, const Client *client) {
  for (size_t i = 0; i < client->waits.count; i++)
    if (tracker->slots[i].beats >= SUSPECT_BEATS &&
        (is_endless(&client->waits.items[i]->loop->waiting) ||
         is_flagged_poll(client->waits.items[i])))
      return true;
  return false;
}

static uint32_t answers_in(const volatile WaitSlot *slot, uint32_t survey) {
  uint64_t count = slot->count;
  return count >> 32 == survey ? (uint32_t)count : 0;
}

// A thread remembers only the low byte of the last survey that it answered, and begins with 0.
static void open_survey(StallTracker *tracker, const Client *client) {
  if (!(++tracker->survey & 0xff))
    tracker->survey++;
  tracker->survey_is_open = true;
  tracker->survey_works = running_works(client->arena, client);
  tracker->survey_ticks = tracker->settled_ticks = 0;
  tracker->answers = 0;
  Arena scratch = {0};
  tracker->host_was_free = read_host_state(&scratch, client->process, client->board).free_thread;
  arena_free(&scratch);
  client->board->signals.command = tracker->survey;
}

static bool has_settled(const StallTracker *tracker) {
  return tracker->settled_ticks >= SETTLED_TICKS || tracker->survey_ticks >= LONGEST_SURVEY;
}

static bool has_stale_sample(const StallTracker *tracker, const Client *client) {
  for (size_t i = 0; i < client->waits.count; i++) {
    WaitSample first = client->board->signals.waits[i].samples[0];
    if (first.survey == tracker->survey && is_stale(client->waits.items[i], &first))
      return true;
  }
  return false;
}

static bool survey_is_over(StallTracker *tracker, const Client *client) {
  if (has_stale_sample(tracker, client))
    return true;
  uint64_t answers = 0;
  for (size_t i = 0; i < client->waits.count; i++)
    answers += answers_in(&client->board->signals.waits[i], tracker->survey);
  tracker->settled_ticks = answers && answers == tracker->answers ? tracker->settled_ticks + 1 : 0;
  tracker->answers = answers;
  tracker->survey_ticks++;
  return has_settled(tracker);
}

static StalledThreads read_waiters(StallTracker *tracker, const Client *client, size_t index) {
  const volatile WaitSlot *slot = &client->board->signals.waits[index];
  StalledThreads waiters = {.loop = client->waits.items[index],
                            .count = answers_in(slot, tracker->survey)};
  uint64_t last_address = 0;
  for (size_t i = 0; i < SAMPLES_PER_WAIT; i++) {
    WaitSample sample = slot->samples[i];
    if (sample.survey != tracker->survey)
      continue;
    PUSH(&tracker->arena, waiters.samples, sample);
    if (sample.address && sample.address != last_address)
      waiters.reads_host_memory |= host_can_write(client->process, sample.address);
    last_address = sample.address;
  }
  if (waiters.count < waiters.samples.count)
    waiters.count = waiters.samples.count;
  EACH (work, tracker->survey_works)
    EACH (launch, (*work)->launches)
      if (!waiters.launch && holds_loop(launch, waiters.loop))
        waiters.launch = launch;
  return waiters;
}

// These waiters are stuck whatever else the program does.
static bool is_proof(const StalledThreads *waiters) {
  const Waiting *waiting = &waiters->loop->loop->waiting;
  EACH (sample, waiters->samples)
    if (is_stale(waiters->loop, sample) &&
        (is_flagged_poll(waiters->loop) || !waiting->may_refresh))
      return true;
  return waiters->count && is_endless(waiting);
}

bool close_survey(StallTracker *tracker, const Client *client) {
  if (!tracker->survey_is_open)
    return false;
  Arena *arena = &tracker->arena;
  arena_free(arena);
  tracker->survey_is_open = false;
  Standstill standstill = {.running = running_works(arena, client),
                           .streams_moved = tracker->still_ticks < QUIET_BEATS,
                           .host = read_host_state(arena, client->process, client->board)};
  // The threads are read one after another, so one look could miss a hand-off between two.
  if (tracker->host_was_free && !standstill.host.free_thread)
    standstill.host.free_thread = "unknown";
  Stall proved = {0};
  for (size_t i = 0; i < client->waits.count; i++) {
    StalledThreads waiters = read_waiters(tracker, client, i);
    if (waiters.count)
      PUSH(arena, standstill.stall, waiters);
    if (is_proof(&waiters))
      PUSH(arena, proved, waiters);
  }
  bool is_quiet =
      tracker->quiet_beats > QUIET_BEATS && standstill.stall.count && has_settled(tracker);
  tracker->doubt = is_quiet ? doubt_about(arena, &standstill) : "other threads still make progress";
  tracker->stall = tracker->doubt && proved.count ? proved : standstill.stall;
  return !tracker->doubt || proved.count;
}

bool track_stalls(StallTracker *tracker, const Client *client) {
  follow_streams(tracker, client->board);
  follow_waits(tracker, client);
  if (tracker->survey_is_open)
    return survey_is_over(tracker, client) && close_survey(tracker, client);
  if (tracker->quiet_beats >= QUIET_BEATS || has_suspect_waiter(tracker, client))
    open_survey(tracker, client);
  return false;
}
