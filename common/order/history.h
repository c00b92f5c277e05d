// Happens-before, kept as a graph and searched on demand.
//
// An actor is anything that accumulates knowledge over time: a thread, a barrier, a word of memory.
// An edge says that what one actor knew at some time, another knew from a later time on. Adding one
// costs the same however many threads have passed a lock, which vector clocks cannot offer. Nearly
// every question is about a recent hand-off, so a search from both ends meets within a few steps.
#ifndef CUDALINT_ORDER_HISTORY_H
#define CUDALINT_ORDER_HISTORY_H

#include "common/order/store.h"

#include <stdbool.h>

typedef uint32_t ActorId, Time;

typedef struct {
  ActorId actor;
  Time time;
} Point;

typedef struct {
  uint32_t search; // The label holds only during this one.
  Time time;
} Label;

typedef struct {
  uint32_t last_in, last_out; // Lists of edges, newest first.
  Label labels[2];            // How early the sources reach it; how late it reaches the targets.
} Actor;

typedef struct {
  Point from, to;
  uint32_t next_in, next_out;
  uint32_t last_into_from; // Spares a search the edges that came later.
} OrderEdge;

typedef struct {
  uint32_t edge;
  Time bound;
} Cursor;

typedef struct {
  POOL(Actor) actors;
  POOL(OrderEdge) edges;
  Time now;
  uint32_t search;
  Cursor *queues[2];
} History;

typedef struct {
  Point points[4];
  unsigned count;
} Points;

typedef enum { PATH_NONE, PATH_FOUND, PATH_TOO_FAR } Reach;

enum { LONGEST_SEARCH = 1 << 17, QUEUE_SIZE = 2 * LONGEST_SEARCH + 8 };

// The sources must share one time.
Reach find_path(History *history, const Points *sources, const Points *targets);

static inline ActorId new_actor(History *history) {
  history->actors.items[++history->actors.last] = (Actor){0};
  return history->actors.last;
}

static inline void add_edge(History *history, Point from, ActorId to) {
  Actor *source = &history->actors.items[from.actor], *target = &history->actors.items[to];
  uint32_t id = ++history->edges.last;
  history->edges.items[id] =
      (OrderEdge){from, {to, history->now}, target->last_in, source->last_out, source->last_in};
  source->last_out = target->last_in = id;
}

// Whether the last thing that `to` learned came straight from `from`, through one actor between.
// That is how a lock passes on, and it takes no search.
static inline bool was_handed_over(const History *history, Point from, ActorId to) {
  const OrderEdge *second = &history->edges.items[history->actors.items[to].last_in];
  const OrderEdge *first = &history->edges.items[second->last_into_from];
  return first->from.actor == from.actor && first->from.time >= from.time &&
         first->to.time <= second->from.time;
}

#endif
