// A named barrier opens for whichever warps make up its count (PTX ISA 9.7.13.1). So each round is
// meant for the warps that got it only if none of the next round could have come in time.
#include "common/order/state.h"

static uint32_t rounds_of(Detector *detector, const Occurrence *step) {
  uint32_t id = noted(detector, NOTE_ROUNDS, step->thread->block, step->event->number);
  if (!id) {
    detector->rounds.items[id = ++detector->rounds.last] = (Rounds){0};
    take_note(detector, NOTE_ROUNDS, step->thread->block, step->event->number, id);
  }
  return id;
}

static void count_warp(Detector *detector, const Occurrence *step, Rounds *rounds,
                       ActorId barrier) {
  uint32_t count = step->event->value;
  Race race = {.first = rounds->last,
               .second = party_in(detector, step),
               .address = SHARED_ADDRESS,
               .cause = CAUSE_SHARED_NUMBER,
               .counts = {rounds->count}};
  if (rounds->completed.actor &&
      !may_follow(detector, (Points){{rounds->completed}, 1}, step->thread_id)) {
    keep_race(detector, race);
  } else if (rounds->warps && rounds->count != count && !detector->times_forgotten) {
    race.cause = CAUSE_UNEVEN_COUNTS;
    race.counts[1] = count;
    keep_race(detector, race);
  }
  rounds->last = race.second;
  rounds->count = count;
  if (++rounds->warps * GROUP_SIZE < count)
    return;
  rounds->completed = now_at(detector, barrier);
  rounds->warps = 0;
}

// The first lane to come stands for its warp.
void count_arrival(Detector *detector, const Occurrence *step, ActorId barrier) {
  uint32_t id = rounds_of(detector, step);
  uint32_t round = noted(detector, NOTE_ROUND_OF_WARP, id, step->thread->warp);
  if (round == noted(detector, NOTE_ROUND_OF_THREAD, id, step->thread_id)) {
    take_note(detector, NOTE_ROUND_OF_WARP, id, step->thread->warp, ++round);
    count_warp(detector, step, &detector->rounds.items[id], barrier);
  }
  take_note(detector, NOTE_ROUND_OF_THREAD, id, step->thread_id, round);
}
