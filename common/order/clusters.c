// A block's shared memory exists only from its start to the exit of its last thread (PTX
// ISA 2.2.2).
#include "common/order/state.h"

static void report_visit(Detector *detector, RaceCause cause, Party visitor, Party owner) {
  keep_race(detector, (Race){owner, visitor, SHARED_ADDRESS, .cause = cause});
}

static void check_start(Detector *detector, const Occurrence *step, const BlockState *owner,
                        unsigned rank) {
  AsyncState *state = async_state_of(detector, step->thread);
  if (state->started_ranks >> rank & 1)
    return;
  state->started_ranks |= 1U << rank;
  if (!may_follow(detector, (Points){{{owner->start, 0}}, 1}, step->thread_id))
    report_visit(detector, CAUSE_NOT_STARTED, party_in(detector, step),
                 (Party){step->event->operation, owner->grid, owner->number, 0});
}

static bool has_ended(const Detector *detector, const BlockState *block) {
  return block->exits && block->exits == detector->grids.items[block->grid].traits.block_size;
}

void check_visit(Detector *detector, const Occurrence *step, uint32_t address) {
  const BlockState *first = &detector->blocks.items[step->block->cluster];
  unsigned rank = address >> RANK_SHIFT;
  if (first->number + rank == step->block->number ||
      rank >= detector->grids.items[first->grid].traits.cluster_size)
    return;
  uint32_t id = find_block(detector, first->grid, first->number + rank);
  BlockState *owner = &detector->blocks.items[id];
  check_start(detector, step, owner, rank);
  if (has_ended(detector, owner))
    report_visit(detector, CAUSE_MAY_HAVE_EXITED, party_in(detector, step), owner->last_exit);
  uint32_t visit = noted(detector, NOTE_VISIT, id, step->agent);
  if (!visit) {
    detector->moments.items[visit = ++detector->moments.last] =
        (Moment){step->agent, .earlier = owner->last_visit};
    take_note(detector, NOTE_VISIT, id, step->agent, owner->last_visit = visit);
  }
  detector->moments.items[visit].operation = step->event->operation;
  detector->moments.items[visit].time = detector->history.now;
}

void end_thread(Detector *detector, const Occurrence *step) {
  BlockState *block = step->block;
  if (!block->start)
    return;
  catch_up(detector, step->thread);
  add_edge(&detector->history, now_at(detector, step->thread->actor), block->end);
  block->exits++;
  block->last_exit = party_in(detector, step);
  Points ends = {{now_at(detector, block->end), now_at(detector, detector->unknown)}, 2};
  for (uint32_t id = has_ended(detector, block) ? block->last_visit : 0; id;
       id = detector->moments.items[id].earlier) {
    const Moment *visit = &detector->moments.items[id];
    Points sources = sources_of(detector, visit->thread, visit->time);
    if (find_path(&detector->history, &sources, &ends) == PATH_NONE)
      report_visit(detector, CAUSE_MAY_HAVE_EXITED,
                   party_of(detector, visit->thread, visit->operation), block->last_exit);
  }
}
