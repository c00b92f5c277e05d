// Threads, and the order that their warps, blocks and grids give them.
#include "common/order/state.h"

GridState *grid_numbered(Detector *detector, uint32_t number) {
  GridState *grid = &detector->grids.items[number];
  if (grid->era != detector->era) {
    *grid = (GridState){.traits = grid->traits,
                        .predecessor = grid->predecessor,
                        .era = detector->era,
                        .start = new_actor(&detector->history)};
    grid->end = new_actor(&detector->history);
  }
  return grid;
}

uint32_t find_block(Detector *detector, uint32_t grid, uint32_t number) {
  uint32_t *slot = table_slot(&detector->block_by_number, number, grid);
  if (*slot)
    return *slot;
  uint32_t id = *slot = ++detector->blocks.last;
  uint32_t rank = number % grid_numbered(detector, grid)->traits.cluster_size;
  detector->blocks.items[id] =
      (BlockState){.group.actor = new_actor(&detector->history), .grid = grid, .number = number};
  if (detector->grids.items[grid].traits.cluster_size > 1) {
    detector->blocks.items[id].start = new_actor(&detector->history);
    detector->blocks.items[id].end = new_actor(&detector->history);
  }
  detector->blocks.items[id].cluster = rank ? find_block(detector, grid, number - rank) : id;
  return id;
}

// The group already has the thread's fences up to the time `shared`.
static void share_fences(Detector *detector, const ThreadState *thread, Group *group, Time shared) {
  for (Level level = LEVELS; level--;) {
    if (thread->fenced_at[level] <= shared)
      continue;
    shared = thread->fenced_at[level];
    if (!group->fenced[level])
      group->fenced[level] = new_actor(&detector->history);
    add_edge(&detector->history, (Point){thread->actor, shared}, group->fenced[level]);
  }
}

// `group` is NULL for a grid.
static void gather_news(Detector *detector, uint32_t *list, Tier tier, ActorId actor,
                        Group *group) {
  for (uint32_t id = *list; id;) {
    ThreadState *thread = &detector->threads.items[id];
    add_edge(&detector->history, now_at(detector, thread->actor), actor);
    if (group)
      share_fences(detector, thread, group, group->met_at);
    thread->has_news &= (uint8_t)~(1U << tier);
    id = thread->next_with_news[tier];
  }
  *list = 0;
}

static void meet(Detector *detector, Group *group, Tier tier, uint32_t barriers) {
  detector->history.now++;
  gather_news(detector, &group->first_with_news, tier, group->actor, group);
  group->met_at = detector->history.now;
  group->barriers = barriers;
}

void locate_thread(Detector *detector, Occurrence *step) {
  const Event *event = step->event;
  BlockState *block = &detector->blocks.items[detector->last_block];
  if (!detector->last_block || block->number != event->block || block->grid != event->grid) {
    detector->last_block = find_block(detector, event->grid, event->block);
    block = &detector->blocks.items[detector->last_block];
  }
  uint32_t *warp_id = &block->group.members[event->thread / GROUP_SIZE % GROUP_SIZE];
  if (!*warp_id)
    detector->warps.items[ *warp_id = ++detector->warps.last] =
        (Group){.actor = new_actor(&detector->history)};
  Group *warp = &detector->warps.items[*warp_id];
  uint32_t *id = &warp->members[event->thread % GROUP_SIZE];
  if (!*id) {
    detector->threads.items[ *id = ++detector->threads.last] =
        (ThreadState){.actor = new_actor(&detector->history),
                      .warp = *warp_id,
                      .block = detector->last_block,
                      .number = event->thread};
    if (block->start)
      add_edge(&detector->history, now_at(detector, block->start),
               detector->threads.items[*id].actor);
  }
  if (event->warp_barriers > warp->barriers)
    meet(detector, warp, IN_WARP, event->warp_barriers);
  if (event->block_barriers > block->group.barriers)
    meet(detector, &block->group, IN_BLOCK, event->block_barriers);
  step->block = block;
  step->agent = step->thread_id = *id;
  step->thread = &detector->threads.items[*id];
}

void catch_up(Detector *detector, ThreadState *thread) {
  History *history = &detector->history;
  const BlockState *block = &detector->blocks.items[thread->block];
  const Group *groups[] = {&detector->warps.items[thread->warp], &block->group};
  ActorId start = detector->grids.items[block->grid].start;
  uint32_t latest = history->actors.items[start].last_in;
  if (latest && history->edges.items[latest].to.time > thread->caught_up_at)
    add_edge(history, now_at(detector, start), thread->actor);
  for (size_t i = 0; i < COUNT_OF(groups); i++)
    if (groups[i]->met_at > thread->caught_up_at)
      add_edge(history, (Point){groups[i]->actor, groups[i]->met_at}, thread->actor);
  thread->caught_up_at = history->now;
}

static void enlist(uint32_t *list, ThreadState *thread, uint32_t id, Tier tier) {
  thread->next_with_news[tier] = *list;
  *list = id;
}

void note_news(Detector *detector, uint32_t id, Tier widest) {
  ThreadState *thread = &detector->threads.items[id];
  unsigned missing = ((2U << widest) - 1) & ~(unsigned)thread->has_news;
  if (!missing)
    return;
  thread->has_news |= (uint8_t)missing;
  BlockState *block = &detector->blocks.items[thread->block];
  if (missing >> IN_WARP & 1)
    enlist(&detector->warps.items[thread->warp].first_with_news, thread, id, IN_WARP);
  if (missing >> IN_BLOCK & 1)
    enlist(&block->group.first_with_news, thread, id, IN_BLOCK);
  if (missing >> IN_GRID & 1)
    enlist(&detector->grids.items[block->grid].first_with_news, thread, id, IN_GRID);
}

void pass_barrier(Detector *detector, const Occurrence *step) {
  ThreadState *thread = step->thread;
  PtxScope scope = step->operation->scope;
  Group *group =
      scope == PTX_SCOPE_NONE ? &detector->warps.items[thread->warp] : &step->block->group;
  ActorId owner = scope == PTX_SCOPE_CLUSTER
                      ? detector->blocks.items[step->block->cluster].group.actor
                      : group->actor;
  uint32_t *barrier = table_slot(&detector->barriers, step->event->address << 3 | scope, owner);
  *barrier = *barrier ? *barrier : new_actor(&detector->history);
  if (step->operation->action == ACTION_ARRIVE) {
    if (scope == PTX_SCOPE_CTA && step->event->value)
      count_arrival(detector, step, *barrier);
    catch_up(detector, thread);
    add_edge(&detector->history, now_at(detector, thread->actor), *barrier);
    // A cluster borrows its first block's group, whose barriers leave the other blocks out.
    if (scope == PTX_SCOPE_CLUSTER)
      share_fences(detector, thread, &detector->blocks.items[step->block->cluster].group, 0);
    else
      share_fences(detector, thread, group, group->met_at);
  } else {
    add_edge(&detector->history, now_at(detector, *barrier), thread->actor);
    thread->departed_at = detector->history.now;
    note_news(detector, step->thread_id, IN_GRID);
  }
}

static Point own_end(Detector *detector, uint32_t number) {
  GridState *grid = grid_numbered(detector, number);
  gather_news(detector, &grid->first_with_news, IN_GRID, grid->end, NULL);
  add_edge(&detector->history, now_at(detector, grid->start), grid->end);
  return now_at(detector, grid->end);
}

// Whether a grid that never waits ends after its predecessor is not documented.
Point whole_grid(Detector *detector, uint32_t number) {
  detector->history.now++;
  Point end = own_end(detector, number);
  uint32_t predecessor = detector->grids.items[number].predecessor;
  if (predecessor)
    add_edge(&detector->history, own_end(detector, predecessor - 1), end.actor);
  return end;
}

// Only two grids overlap at a time.
void start_early(Detector *detector, uint32_t earlier, uint32_t later) {
  if (detector->grids.items[earlier].predecessor)
    order_grids(detector, detector->grids.items[earlier].predecessor - 1, later);
  ActorId start = grid_numbered(detector, earlier)->start;
  detector->history.now++;
  add_edge(&detector->history, now_at(detector, start), grid_numbered(detector, later)->start);
  detector->grids.items[later].predecessor = earlier + 1;
}

void await_predecessor(Detector *detector, const Occurrence *step) {
  uint32_t predecessor = detector->grids.items[step->block->grid].predecessor;
  if (!predecessor)
    return;
  add_edge(&detector->history, own_end(detector, predecessor - 1), step->thread->actor);
  note_news(detector, step->thread_id, IN_GRID);
}

void order_grids(Detector *detector, uint32_t earlier, uint32_t later) {
  Point end = whole_grid(detector, earlier);
  add_edge(&detector->history, end, grid_numbered(detector, later)->start);
}

Points sources_of(Detector *detector, uint32_t id, Time time) {
  const ThreadState *thread = &detector->threads.items[id];
  const BlockState *block = &detector->blocks.items[thread->block];
  return (Points){{{thread->actor, time},
                   {detector->grids.items[block->grid].end, time},
                   {detector->warps.items[thread->warp].actor, time},
                   {block->group.actor, time}},
                  thread->issuer ? 2 : 4};
}

Points targets_of(Detector *detector, uint32_t id) {
  const ThreadState *thread = &detector->threads.items[id];
  const BlockState *block = &detector->blocks.items[thread->block];
  const Group *warp = &detector->warps.items[thread->warp];
  return (Points){{now_at(detector, thread->actor),
                   {warp->actor, warp->met_at},
                   {block->group.actor, block->group.met_at},
                   now_at(detector, detector->grids.items[block->grid].start)},
                  4};
}

static bool grid_precedes(Detector *detector, GridState *earlier, Time time, uint32_t later) {
  if (earlier->precedes == later + 1 && time <= earlier->precedes_until)
    return true;
  uint32_t latest = detector->history.actors.items[earlier->end].last_out;
  Time ended_at = latest ? detector->history.edges.items[latest].from.time : 0;
  if (ended_at < time ||
      find_path(&detector->history, &(Points){{{earlier->end, ended_at}}, 1},
                &(Points){{now_at(detector, detector->grids.items[later].start)}, 1}) != PATH_FOUND)
    return false;
  earlier->precedes = later + 1;
  earlier->precedes_until = ended_at;
  return true;
}

Reach path_between(Detector *detector, uint32_t earlier, Time time, uint32_t later) {
  if (earlier == later ||
      (detector->last_ordered.earlier == earlier && detector->last_ordered.later == later &&
       time <= detector->last_ordered.until))
    return PATH_FOUND;
  const ThreadState *first = &detector->threads.items[earlier],
                    *second = &detector->threads.items[later];
  const BlockState *block = &detector->blocks.items[second->block];
  if (first->block == second->block && time < block->group.met_at && !first->issuer)
    return PATH_FOUND;
  if (was_handed_over(&detector->history, (Point){first->actor, time}, second->actor))
    return PATH_FOUND;
  uint32_t grid = detector->blocks.items[first->block].grid;
  if (grid != block->grid &&
      grid_precedes(detector, &detector->grids.items[grid], time, block->grid))
    return PATH_FOUND;
  Points sources = sources_of(detector, earlier, time), targets = targets_of(detector, later);
  Reach path = find_path(&detector->history, &sources, &targets);
  if (path == PATH_FOUND) {
    detector->last_ordered.earlier = earlier;
    detector->last_ordered.later = later;
    detector->last_ordered.until = time;
  }
  return path;
}

Level level_between(const Detector *detector, uint32_t first, uint32_t second) {
  const BlockState *a = &detector->blocks.items[detector->threads.items[first].block];
  const BlockState *b = &detector->blocks.items[detector->threads.items[second].block];
  return a == b ? LEVEL_BLOCK : a->cluster == b->cluster ? LEVEL_CLUSTER : LEVEL_DEVICE;
}
