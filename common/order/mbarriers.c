// The phases of an mbarrier (PTX ISA 9.7.13.15). A copy counts from its issue, so a phase may be
// complete here before it is on the GPU, and a wait learns only of the phase whose parity it names.
// Every operation orders data, whatever its scope.
#include "common/order/state.h"

static uint32_t new_mbarrier(Detector *detector, const Occurrence *step, uint32_t address) {
  uint32_t id = ++detector->mbarriers.last;
  detector->mbarriers.items[id] =
      (Mbarrier){.agent = new_agent(detector, step), .first_use = party_in(detector, step)};
  take_note(detector, NOTE_MBARRIER, step->block->cluster, address, id);
  return id;
}

uint32_t mbarrier_at(Detector *detector, const Occurrence *step, uint32_t address) {
  uint32_t id = noted(detector, NOTE_MBARRIER, step->block->cluster, address);
  return id ? id : new_mbarrier(detector, step, address);
}

static ActorId actor_of(const Detector *detector, const Mbarrier *mbarrier) {
  return detector->threads.items[mbarrier->agent].actor;
}

static Race fault_of(const Detector *detector, const Occurrence *step, const Mbarrier *mbarrier,
                     RaceCause cause, Party first) {
  return (Race){.first = first,
                .second = party_in(detector, step),
                .address = step->event->address,
                .cause = cause,
                .release.operation = mbarrier->state.init};
}

static void initialize(Detector *detector, const Occurrence *step) {
  uint32_t address = (uint32_t)step->address, count = step->event->number;
  uint32_t old = noted(detector, NOTE_MBARRIER, step->block->cluster, address);
  const Mbarrier *used = &detector->mbarriers.items[old];
  if (old && !used->init_thread && !detector->times_forgotten) {
    Race race = fault_of(detector, step, used, CAUSE_UNSEEN_INIT, party_in(detector, step));
    race.second = used->first_use;
    keep_race(detector, race);
  }
  Mbarrier *mbarrier = &detector->mbarriers.items[new_mbarrier(detector, step, address)];
  mbarrier->state =
      (MbarrierState){.count = count, .pending = (int32_t)count, .init = step->event->operation};
  mbarrier->init_thread = step->thread_id;
  mbarrier->init_at = detector->history.now;
}

static void check_init(Detector *detector, const Occurrence *step, uint32_t id) {
  const Mbarrier *mbarrier = &detector->mbarriers.items[id];
  uint32_t maker = mbarrier->init_thread;
  if (!maker || noted(detector, NOTE_SAW_INIT, id, step->thread_id))
    return;
  take_note(detector, NOTE_SAW_INIT, id, step->thread_id, true);
  if (!may_follow(detector, sources_of(detector, maker, mbarrier->init_at), step->thread_id))
    keep_race(detector, fault_of(detector, step, mbarrier, CAUSE_UNSEEN_INIT,
                                 party_of(detector, maker, mbarrier->state.init)));
}

// Whatever a box holds, the same copies bring the same bytes.
static void compare_boxes(Detector *detector, const Occurrence *step, const Mbarrier *mbarrier) {
  uint32_t grid = step->block->grid, maps = mbarrier->maps;
  uint32_t bytes = (uint32_t)(mbarrier->state.expected_bytes - mbarrier->state.delivered_bytes);
  uint32_t earlier = noted(detector, NOTE_BYTES_OF_MAPS, grid, maps);
  if (!earlier) {
    take_note(detector, NOTE_BYTES_OF_MAPS, grid, maps, bytes);
    take_note(detector, NOTE_EXPECTER_OF_MAPS, grid, maps, mbarrier->expecter.operation);
  } else if (earlier != bytes) {
    Race race = fault_of(detector, step, mbarrier, CAUSE_UNEVEN_BYTES, mbarrier->expecter);
    race.first.operation = noted(detector, NOTE_EXPECTER_OF_MAPS, grid, maps);
    race.second = mbarrier->expecter;
    race.counts[0] = earlier;
    race.counts[1] = bytes;
    keep_race(detector, race);
  }
}

static void complete_phase(Detector *detector, const Occurrence *step, Mbarrier *mbarrier) {
  MbarrierState *state = &mbarrier->state;
  mbarrier->completed_at[state->phase++ % 2] = detector->history.now++;
  mbarrier->finisher = party_in(detector, step);
  mbarrier->has_arrival = false;
  mbarrier->maps = 0;
  state->pending += (int32_t)state->count;
  state->expected_bytes = state->delivered_bytes = 0;
}

static bool complete_if_due(Detector *detector, const Occurrence *step, Mbarrier *mbarrier) {
  const MbarrierState *state = &mbarrier->state;
  bool is_due = mbarrier->init_thread && state->pending <= 0 && !mbarrier->maps &&
                state->expected_bytes == state->delivered_bytes;
  if (is_due)
    complete_phase(detector, step, mbarrier);
  mbarrier->was_ended_by_bytes &= !is_due;
  return is_due;
}

// With unsized copies, only what threads do next shows that all bytes have come.
static void settle_unsized(Detector *detector, const Occurrence *step, Mbarrier *mbarrier) {
  if (!mbarrier->maps || mbarrier->state.pending > 0)
    return;
  if (mbarrier->state.expected_bytes > mbarrier->state.delivered_bytes)
    compare_boxes(detector, step, mbarrier);
  complete_phase(detector, step, mbarrier);
  mbarrier->was_ended_by_bytes = false;
}

// Some thread must see each phase complete before anything counts towards the next.
static void check_phase(Detector *detector, const Occurrence *step, const Mbarrier *mbarrier,
                        RaceCause cause) {
  const MbarrierState *state = &mbarrier->state;
  Point last = {actor_of(detector, mbarrier), mbarrier->completed_at[(state->phase - 1) % 2]};
  if (!state->phase || may_follow(detector, (Points){{last}, 1}, step->thread_id))
    return;
  Race race = fault_of(detector, step, mbarrier, cause, mbarrier->finisher);
  race.counts[0] = cause == CAUSE_SPARE_ARRIVAL ? state->count : 0;
  race.acquire.operation = cause == CAUSE_SPARE_BYTES ? state->expectation : 0;
  if (mbarrier->stale_waiter.operation) {
    race.cause = CAUSE_STALE_PHASE;
    race.acquire = mbarrier->stale_waiter;
    race.counts[0] = 0;
  }
  keep_race(detector, race);
}

static void release_into(Detector *detector, const Occurrence *step, const Mbarrier *mbarrier) {
  catch_up(detector, step->thread);
  add_edge(&detector->history, now_at(detector, step->thread->actor), actor_of(detector, mbarrier));
}

// A thread that took part in the last phase too has only run ahead, which its accesses will show.
static void arrive(Detector *detector, const Occurrence *step, uint32_t id) {
  Mbarrier *mbarrier = &detector->mbarriers.items[id];
  MbarrierState *state = &mbarrier->state;
  const AsyncState *own = &detector->async_states.items[step->thread->async];
  if (own->repeats_phase)
    mbarrier->stale_waiter = party_of(detector, step->thread_id, own->stale_wait);
  if (noted(detector, NOTE_ARRIVED_IN, id, step->thread_id) < state->phase)
    check_phase(detector, step, mbarrier, CAUSE_SPARE_ARRIVAL);
  take_note(detector, NOTE_ARRIVED_IN, id, step->thread_id, state->phase + 1);
  release_into(detector, step, mbarrier);
  state->arrival = step->event->operation;
  state->pending -= (int32_t)step->event->number;
  state->count -= step->operation->action == ACTION_DROP ? step->event->number : 0;
  mbarrier->has_arrival = true;
  complete_if_due(detector, step, mbarrier);
}

static void pass(Detector *detector, const Occurrence *step, uint32_t id) {
  Mbarrier *mbarrier = &detector->mbarriers.items[id];
  uint32_t parity = step->event->number;
  Time last = noted(detector, NOTE_PASSED_AT, id, step->thread_id);
  if (parity == ANY_PARITY || parity == mbarrier->state.phase % 2)
    settle_unsized(detector, step, mbarrier);
  Time time = !mbarrier->init_thread ? detector->history.now
              : parity == ANY_PARITY ? mbarrier->completed_at[(mbarrier->state.phase - 1) % 2]
                                     : mbarrier->completed_at[parity];
  AsyncState *waiter = async_state_of(detector, step->thread);
  waiter->queues[PTX_MBARRIER_QUEUE].last_wait = step->event->operation;
  bool repeats = last == time + 1;
  if (repeats || (!time && !waiter->repeats_phase)) {
    waiter->stale_wait = step->event->operation;
    waiter->stale_mbarrier = id;
    waiter->repeats_phase = repeats;
  }
  take_note(detector, NOTE_PASSED_AT, id, step->thread_id, time + 1);
  if (!time || repeats)
    return;
  add_edge(&detector->history, (Point){actor_of(detector, mbarrier), time}, step->thread->actor);
  note_news(detector, step->thread_id, IN_GRID);
}

static void track(Detector *detector, const Occurrence *step, const Mbarrier *mbarrier) {
  uint32_t agent = async_state_of(detector, step->thread)->queues[step->operation->queue].agent;
  if (agent)
    add_edge(&detector->history, now_at(detector, detector->threads.items[agent].actor),
             actor_of(detector, mbarrier));
}

void begin_delivery(Detector *detector, const Occurrence *step, uint32_t id) {
  Mbarrier *mbarrier = &detector->mbarriers.items[id];
  check_init(detector, step, id);
  if (mbarrier->was_ended_by_bytes && !mbarrier->has_arrival && !mbarrier->state.expected_bytes)
    check_phase(detector, step, mbarrier, CAUSE_SPARE_BYTES);
  release_into(detector, step, mbarrier);
}

void end_delivery(Detector *detector, const Occurrence *step, uint32_t id) {
  Mbarrier *mbarrier = &detector->mbarriers.items[id];
  mbarrier->state.copy = step->event->operation;
  if (step->operation->is_unsized)
    mbarrier->maps += step->event->number | 1;
  else
    mbarrier->state.delivered_bytes += step->event->number;
  mbarrier->was_ended_by_bytes |= complete_if_due(detector, step, mbarrier);
}

void use_mbarrier(Detector *detector, const Occurrence *step) {
  Action action = step->operation->action;
  if (action == ACTION_INIT) {
    initialize(detector, step);
    return;
  }
  uint32_t id = mbarrier_at(detector, step, (uint32_t)step->address);
  Mbarrier *mbarrier = &detector->mbarriers.items[id];
  if (step->block->start)
    check_visit(detector, step, (uint32_t)step->address);
  check_init(detector, step, id);
  if (action == ACTION_PASS) {
    pass(detector, step, id);
    return;
  }
  settle_unsized(detector, step, mbarrier);
  if (action == ACTION_TRACK) {
    track(detector, step, mbarrier);
  } else if (action == ACTION_DELIVER) {
    begin_delivery(detector, step, id);
    end_delivery(detector, step, id);
  } else if (action == ACTION_EXPECT) {
    mbarrier->state.expected_bytes += step->event->number;
    mbarrier->state.expectation = step->event->operation;
    mbarrier->expecter = party_in(detector, step);
  } else {
    arrive(detector, step, id);
  }
}

bool look_at_mbarrier(const Detector *detector, uint32_t grid, uint32_t block, uint32_t address,
                      MbarrierState *state) {
  uint32_t id = table_get(&detector->block_by_number, block, grid);
  id = id ? noted(detector, NOTE_MBARRIER, detector->blocks.items[id].cluster, address) : 0;
  *state = detector->mbarriers.items[id].state;
  return state->init;
}
