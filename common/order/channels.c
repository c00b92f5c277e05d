// Release and acquire patterns (PTX ISA 8.8). A word has a channel for the device, and one for each
// cluster and block. A pattern uses those within its scope, so two meet only if each scope holds
// the other's thread. A channel keeps all that was ever released through it, since the stream does
// not say which write a read saw.
#include "common/order/state.h"

uint32_t cell_of(Detector *detector, Word *word, uint64_t address) {
  if (!word->cell) {
    SyncWord *cell = &detector->cells.items[word->cell = ++detector->cells.last];
    *cell = (SyncWord){0};
    EACH (range, detector->host_memory)
      cell->is_on_host |= range_holds(*range, address);
  }
  return word->cell;
}

static uint64_t narrow_key(const Detector *detector, Level level, const ThreadState *thread) {
  return (uint64_t)(level == LEVEL_BLOCK ? thread->block
                                         : detector->blocks.items[thread->block].cluster)
             << 1 |
         level;
}

ActorId channel_of(const Detector *detector, uint32_t cell, Level level,
                   const ThreadState *thread) {
  if (level == LEVEL_DEVICE)
    return detector->cells.items[cell].channel;
  return table_get(&detector->narrow_channels, narrow_key(detector, level, thread), cell);
}

// Without narrow scopes in the grid, the device's channel tells all.
static Level narrowest_level(const Detector *detector, const Occurrence *step) {
  return detector->grids.items[step->block->grid].traits.has_narrow_scopes ? LEVEL_BLOCK
                                                                           : LEVEL_DEVICE;
}

static void send(Detector *detector, const Occurrence *step, uint32_t id, Level level, Point from) {
  SyncWord *cell = &detector->cells.items[id];
  ActorId *channel =
      level == LEVEL_DEVICE
          ? &cell->channel
          : table_slot(&detector->narrow_channels, narrow_key(detector, level, step->thread), id);
  if (!*channel) {
    *channel = new_actor(&detector->history);
    if (level == LEVEL_DEVICE && !(step->address & SHARED_ADDRESS))
      detector->releases.items[++detector->releases.last] = (Release){step->address, *channel};
  }
  add_edge(&detector->history, from, *channel);
  if (cell->is_on_host)
    add_edge(&detector->history, from, detector->unknown);
}

// It is accepted practice for all to fence, meet, and let one signal.
static void send_fences_of_others(Detector *detector, const Occurrence *step, uint32_t cell,
                                  Level level, Time own_fence) {
  const Group *groups[] = {&detector->warps.items[step->thread->warp], &step->block->group,
                           &detector->blocks.items[step->block->cluster].group};
  for (size_t i = 0; i < COUNT_OF(groups) - (groups[2] == groups[1]); i++) {
    Time met_at = i == 2 || step->thread->departed_at > groups[i]->met_at
                      ? step->thread->departed_at
                      : groups[i]->met_at;
    for (Level wider = level; wider < LEVELS && met_at > own_fence; wider++)
      if (groups[i]->fenced[wider])
        send(detector, step, cell, level, (Point){groups[i]->fenced[wider], met_at});
  }
}

static Signal signal_of(const Detector *detector, const Occurrence *step, uint32_t cell) {
  return (Signal){step->event->operation, step->thread_id, cell, detector->history.now};
}

void publish(Detector *detector, const Occurrence *step, uint32_t cell) {
  const Operation *operation = step->operation;
  ThreadState *thread = step->thread;
  detector->cells.items[cell].is_lock |= (operation->roles & ROLE_ACQUIRE) != 0;
  if ((operation->roles & (ROLE_ACQUIRE | ROLE_RELEASE)) != ROLE_ACQUIRE)
    thread->last_write = step->block->last_write = signal_of(detector, step, cell);
  if (!is_strong(operation))
    return;
  if (releases(operation))
    catch_up(detector, thread);
  for (Level level = narrowest_level(detector, step); level <= level_of(operation); level++) {
    Time fence = releases(operation) ? detector->history.now : thread->fenced_at[level];
    if (fence)
      send(detector, step, cell, level, (Point){thread->actor, fence});
    if (thread->departed_at > fence || step->block->group.met_at > fence ||
        detector->warps.items[thread->warp].met_at > fence)
      send_fences_of_others(detector, step, cell, level, fence);
  }
}

static void acquire(Detector *detector, const Occurrence *step, Point channel) {
  add_edge(&detector->history, channel, step->thread->actor);
  note_news(detector, step->thread_id, IN_GRID);
}

void signal_through(Detector *detector, uint32_t grid, MemoryRange range) {
  if (!range.size || !detector->threads.last)
    return;
  OutsideWrite *write = detector->outside_writes, *end = write + detector->outside_write_count;
  while (write < end && !is_same_range(write->range, range))
    write++;
  if (write == end && detector->outside_write_count > MOST_RANGES) {
    write--;
  } else if (write == end) {
    range = detector->outside_write_count++ < MOST_RANGES ? range : ALL_MEMORY;
    *write = (OutsideWrite){range, new_actor(&detector->history)};
  }
  add_edge(&detector->history, whole_grid(detector, grid), write->writer);
}

void take_signals(Detector *detector, MemoryRange range, uint32_t grid) {
  detector->history.now++;
  for (uint32_t i = 1; range.size && i <= detector->releases.last; i++)
    if (range_holds(range, detector->releases.items[i].address))
      add_edge(&detector->history, now_at(detector, detector->releases.items[i].channel),
               grid_numbered(detector, grid)->start);
}

static void take_outside_writes(Detector *detector, const Occurrence *step, const SyncWord *cell) {
  for (unsigned i = 0; i < detector->outside_write_count; i++) {
    const OutsideWrite *write = &detector->outside_writes[i];
    if (range_holds(write->range, step->address) ||
        (cell->is_on_host && is_same_range(write->range, HOST_MEMORY)))
      acquire(detector, step, now_at(detector, write->writer));
  }
}

// It is accepted practice for the reader of a flag to have no fence, but not for the taker of a
// lock.
void take_released(Detector *detector, const Occurrence *step, uint32_t id) {
  SyncWord *cell = &detector->cells.items[id];
  ThreadState *thread = step->thread;
  cell->is_lock |= (step->operation->roles & ROLE_ACQUIRE) != 0;
  thread->last_read = step->block->last_read = signal_of(detector, step, id);
  take_outside_writes(detector, step, cell);
  for (Level level = narrowest_level(detector, step); level <= level_of(step->operation); level++) {
    Point channel = now_at(detector, channel_of(detector, id, level, thread));
    if (!channel.actor)
      continue;
    if (acquires(step->operation) || !cell->is_lock) {
      acquire(detector, step, channel);
    } else {
      uint32_t pending = detector->free_pending ? detector->free_pending : ++detector->pending.last;
      detector->free_pending = detector->pending.items[detector->free_pending].next;
      detector->pending.items[pending] = (Pending){channel, level, thread->last_pending};
      thread->last_pending = pending;
    }
  }
}

// Causality order may begin with one step of observation (PTX ISA 8.9.5).
void note_value_read(Detector *detector, const Occurrence *step, uint32_t id) {
  SyncWord *cell = &detector->cells.items[id];
  cell->value = cell->value ? cell->value : new_actor(&detector->history);
  acquire(detector, step, now_at(detector, cell->value));
}

// A thread that only ever has narrow fences must not pile up reads that none of them serves.
static void acquire_pending(Detector *detector, const Occurrence *step) {
  enum { MOST_KEPT = 16 };
  unsigned kept = 0;
  for (uint32_t *link = &step->thread->last_pending; *link;) {
    Pending *pending = &detector->pending.items[*link];
    if (pending->level > level_of(step->operation) && kept++ < MOST_KEPT) {
      link = &pending->next;
      continue;
    }
    acquire(detector, step, pending->channel);
    uint32_t freed = *link;
    *link = pending->next;
    pending->next = detector->free_pending;
    detector->free_pending = freed;
  }
}

void pass_fence(Detector *detector, const Occurrence *step) {
  if (acquires(step->operation))
    acquire_pending(detector, step);
  if (!releases(step->operation))
    return;
  catch_up(detector, step->thread);
  for (Level level = 0; level <= level_of(step->operation); level++)
    step->thread->fenced_at[level] = detector->history.now;
  note_news(detector, step->thread_id, IN_BLOCK);
}
