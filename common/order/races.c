// Keeps the races, and works out which edge each one lacks.
#include "common/order/state.h"

// A doubtful race is looked at again, in case another pair of threads shows it beyond doubt.
enum { LOOKS_AT_A_DOUBT = 16 };

static uint64_t pair_key(uint32_t first, uint32_t second) {
  return first < second ? (uint64_t)first << 32 | second : (uint64_t)second << 32 | first;
}

enum { KEY_RACE, KEY_LOOKS };

bool is_reported(const Detector *detector, uint32_t first, uint32_t second) {
  return table_get(&detector->race_by_pair, pair_key(first, second), KEY_LOOKS) >= LOOKS_AT_A_DOUBT;
}

Party party_of(const Detector *detector, uint32_t id, uint32_t operation) {
  const ThreadState *thread = &detector->threads.items[id];
  thread = thread->issuer ? &detector->threads.items[thread->issuer] : thread;
  const BlockState *block = &detector->blocks.items[thread->block];
  return (Party){operation, block->grid, block->number, thread->number};
}

static bool leads(Detector *detector, Points sources, Points targets) {
  return sources.points[0].actor && targets.points[0].actor &&
         find_path(&detector->history, &sources, &targets) == PATH_FOUND;
}

typedef struct {
  uint32_t first, second; // Threads.
  Time time;              // Of the first access.
  Signal release, acquire;
} HandOff;

static bool is_narrower(const Detector *detector, Signal signal, Time since, Level needed) {
  const ThreadState *thread = &detector->threads.items[signal.thread];
  return level_of(&detector->operations.items[signal.operation]) < needed ||
         (thread->fenced_at[LEVEL_BLOCK] > since && thread->fenced_at[needed] <= since);
}

static void explain_hand_off(Detector *detector, const HandOff *hand_off, Race *race) {
  Signal release = hand_off->release, acquire = hand_off->acquire;
  race->release = party_of(detector, release.thread, release.operation);
  race->acquire = party_of(detector, acquire.thread, acquire.operation);
  Points access = sources_of(detector, hand_off->first, hand_off->time);
  if (release.thread != hand_off->first &&
      (release.time < hand_off->time ||
       !leads(detector, access, targets_of(detector, release.thread)))) {
    race->cause = CAUSE_RELEASED_TOO_EARLY;
    return;
  }
  race->cause = CAUSE_FENCES;
  Level needed = level_between(detector, hand_off->first, hand_off->second);
  race->lacks_release = true;
  for (Level level = needed; level < LEVELS; level++) {
    ActorId channel =
        channel_of(detector, release.cell, level, &detector->threads.items[release.thread]);
    race->lacks_release &= !leads(detector, access, (Points){{{channel, acquire.time}}, 1});
  }
  const Operation *taker = &detector->operations.items[acquire.operation];
  bool is_excused = acquires(taker) || !detector->cells.items[acquire.cell].is_lock;
  race->lacks_acquire =
      !race->lacks_release || level_of(taker) < needed ||
      (!is_excused && detector->threads.items[acquire.thread].fenced_at[needed] < acquire.time);
  race->is_fence_narrow =
      (race->lacks_release && is_narrower(detector, release, hand_off->time, needed)) ||
      (race->lacks_acquire && is_narrower(detector, acquire, acquire.time, needed));
}

// Either thread may have left the signalling to a leader.
static void explain(Detector *detector, HandOff hand_off, Race *race) {
  const ThreadState *first = &detector->threads.items[hand_off.first],
                    *second = &detector->threads.items[hand_off.second];
  const Signal writes[] = {first->last_write, detector->blocks.items[first->block].last_write};
  const Signal reads[] = {second->last_read, detector->blocks.items[second->block].last_read};
  for (size_t pair = 0; pair < COUNT_OF(writes) * COUNT_OF(reads); pair++) {
    hand_off.release = writes[pair / COUNT_OF(reads)];
    hand_off.acquire = reads[pair % COUNT_OF(reads)];
    bool is_own_and_stale =
        hand_off.release.thread == hand_off.first && hand_off.release.time <= hand_off.time;
    if (hand_off.release.cell && hand_off.release.cell == hand_off.acquire.cell &&
        hand_off.release.time < hand_off.acquire.time &&
        hand_off.release.thread != hand_off.acquire.thread && !is_own_and_stale) {
      explain_hand_off(detector, &hand_off, race);
      return;
    }
  }
}

static bool leads_to_unknown(Detector *detector, const Points *sources) {
  return find_path(&detector->history, sources,
                   &(Points){{now_at(detector, detector->unknown)}, 1}) != PATH_NONE;
}

bool may_follow(Detector *detector, Points sources, uint32_t thread) {
  Points targets = targets_of(detector, thread);
  return detector->times_forgotten ||
         find_path(&detector->history, &sources, &targets) != PATH_NONE ||
         leads_to_unknown(detector, &sources);
}

void keep_race(Detector *detector, Race race) {
  if (detector->listener) {
    detector->listener(detector->listener_data, &race);
    return;
  }
  if (is_reported(detector, race.first.operation, race.second.operation))
    return;
  uint64_t key = pair_key(race.first.operation, race.second.operation);
  *table_slot(&detector->race_by_pair, key, KEY_LOOKS) += race.is_doubtful ? 1 : LOOKS_AT_A_DOUBT;
  uint32_t *known = table_slot(&detector->race_by_pair, key, KEY_RACE);
  if (!*known) {
    PUSH(&detector->arena, detector->races, race);
    *known = (uint32_t)detector->races.count;
  }
  detector->races.items[*known - 1] = race;
}

static bool overlaps_by_launch(const Detector *detector, const Race *race) {
  const GridState *grids = detector->grids.items;
  return grids[race->first.grid].predecessor == race->second.grid + 1 ||
         grids[race->second.grid].predecessor == race->first.grid + 1;
}

void report_race(Detector *detector, const Occurrence *step, uint32_t thread, Time time,
                 uint32_t operation, Reach path) {
  Race race = {.first = party_of(detector, thread, operation),
               .second = party_in(detector, step),
               .address = step->event->address,
               .is_doubtful = path == PATH_TOO_FAR};
  const Operation *old = &detector->operations.items[operation];
  if (overlaps_by_launch(detector, &race))
    race.cause = CAUSE_EARLY_START;
  else if (is_strong(old) && is_strong(step->operation) &&
           !(old->roles & step->operation->roles & ROLE_DATA))
    race.cause = CAUSE_NARROW_ATOMICS;
  else if (!explain_asynchronous(detector, step, thread, time, &race) && !detector->listener)
    explain(detector, (HandOff){.first = thread, .second = step->thread_id, .time = time}, &race);
  Points sources = sources_of(detector, thread, time);
  race.is_doubtful |= !detector->listener && leads_to_unknown(detector, &sources);
  keep_race(detector, race);
}

Races races_so_far(const Detector *detector) {
  return detector->races;
}

bool is_checked_peek(const Detector *detector, const Race *race) {
  return race->cause <= CAUSE_FENCES && (detector->is_peek.items[race->first.operation] ||
                                         detector->is_peek.items[race->second.operation]);
}
