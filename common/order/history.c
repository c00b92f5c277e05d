#include "common/order/history.h"

enum { FORWARD, BACKWARD };

typedef struct {
  History *history;
  Time earliest;
  Cursor *heads[2], *tails[2];
} Search;

// Returns true when the two sides meet.
static inline bool reach(Search *search, unsigned side, Point point, uint32_t first_edge) {
  History *history = search->history;
  Label *labels = history->actors.items[point.actor].labels;
  bool is_better =
      side == FORWARD ? point.time < labels[side].time : point.time > labels[side].time;
  if (labels[side].search == history->search && !is_better)
    return false;
  labels[side] = (Label){history->search, point.time};
  if (first_edge)
    *search->tails[side]++ = (Cursor){first_edge, point.time};
  return labels[!side].search == history->search && labels[FORWARD].time <= labels[BACKWARD].time;
}

// One edge at a time, so that an actor with a million edges does not hold up the others.
static inline bool step(Search *search, unsigned side) {
  const History *history = search->history;
  Cursor cursor = *search->heads[side]++;
  const OrderEdge *edge = &history->edges.items[cursor.edge];
  if (edge->to.time < (side == FORWARD ? cursor.bound : search->earliest))
    return false;
  cursor.edge = side == FORWARD ? edge->next_out : edge->next_in;
  if (cursor.edge)
    *search->tails[side]++ = cursor;
  if (side == FORWARD)
    return edge->from.time >= cursor.bound &&
           reach(search, side, edge->to, history->actors.items[edge->to.actor].last_out);
  return edge->to.time <= cursor.bound && edge->from.time >= search->earliest &&
         reach(search, side, edge->from, edge->last_into_from);
}

__attribute__((noinline)) Reach find_path(History *history, const Points *sources,
                                          const Points *targets) {
  Search search = {history,
                   sources->points[0].time,
                   {history->queues[0], history->queues[1]},
                   {history->queues[0], history->queues[1]}};
  const Actor *actors = history->actors.items;
  history->search++;
  for (const Point *point = sources->points; point < sources->points + sources->count; point++)
    reach(&search, FORWARD, *point, actors[point->actor].last_out);
  for (const Point *point = targets->points; point < targets->points + targets->count; point++)
    if (point->time >= search.earliest &&
        reach(&search, BACKWARD, *point, actors[point->actor].last_in))
      return PATH_FOUND;
  for (unsigned steps = 0; steps < LONGEST_SEARCH; steps++) {
    if (search.heads[FORWARD] == search.tails[FORWARD] ||
        search.heads[BACKWARD] == search.tails[BACKWARD])
      return PATH_NONE;
    if (step(&search, FORWARD) || step(&search, BACKWARD))
      return PATH_FOUND;
  }
  return PATH_TOO_FAR;
}
