// Routes events to the parts of the detector, and keeps its memory within the limit.
#include "common/order/state.h"

#include <sys/mman.h>

// One event can add an edge for each thread, after the limit was last looked at.
enum { EVENTS_BETWEEN_CHECKS = 1 << 10, SLACK = 64 << 20, LATEST_TIME = INT32_MAX };

#define EACH_POOL(DO, detector)                                                                    \
  DO((detector)->history.actors);                                                                  \
  DO((detector)->history.edges);                                                                   \
  DO((detector)->blocks);                                                                          \
  DO((detector)->warps);                                                                           \
  DO((detector)->threads);                                                                         \
  DO((detector)->pending);                                                                         \
  DO((detector)->cells);                                                                           \
  DO((detector)->async_states);                                                                    \
  DO((detector)->mbarriers);                                                                       \
  DO((detector)->rounds);                                                                          \
  DO((detector)->moments);                                                                         \
  DO((detector)->releases);                                                                        \
  DO((detector)->lines)

static size_t pool_size(const Detector *detector) {
  return 2 * detector->memory_limit + SLACK;
}

static size_t memory_in_use(const Detector *detector) {
  // A table that is about to grow holds its old entries beside twice as many new ones.
  size_t size =
      2 * sizeof(TableEntry) *
      (detector->block_by_number.capacity + detector->line_by_address.capacity +
       detector->narrow_channels.capacity + detector->barriers.capacity + detector->notes.capacity);
#define ADD_SIZE(pool) size += (pool).last * sizeof *(pool).items
  EACH_POOL(ADD_SIZE, detector);
  return size;
}

void forget_past(Detector *detector) {
  // Small pools keep their pages, which spares each short launch its page faults.
#define EMPTY(pool)                                                                                \
  if ((pool).last * sizeof *(pool).items > SLACK / 2)                                              \
    discard((pool).items, pool_size(detector));                                                    \
  (pool).last = 0
  for (uint32_t i = 0; i <= detector->threads.last && i < PEEKING_THREADS; i++)
    detector->peeks[i].thread = 0;
  EACH_POOL(EMPTY, detector);
  Table *tables[] = {&detector->block_by_number, &detector->line_by_address,
                     &detector->narrow_channels, &detector->barriers, &detector->notes};
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    empty_table(tables[i]);
  detector->era++;
  detector->outside_write_count = 0;
  detector->next_check = detector->history.now = detector->history.search = 0;
  detector->unknown = new_actor(&detector->history);
  detector->last_block = detector->free_pending = detector->last_ordered.later = 0;
}

Detector *new_detector(size_t memory_limit) {
  Arena arena = {0};
  Detector *detector = NEW(&arena, Detector);
  for (size_t side = 0; side < COUNT_OF(detector->history.queues); side++)
    detector->history.queues[side] = NEW_ARRAY(&arena, Cursor, QUEUE_SIZE);
  detector->peeks = NEW_ARRAY(&arena, Peeks, PEEKING_THREADS);
  detector->arena = arena;
  detector->memory_limit = memory_limit;
#define RESERVE(pool) (pool).items = reserve(pool_size(detector))
  EACH_POOL(RESERVE, detector);
  forget_past(detector);
  return detector;
}

void free_detector(Detector *detector) {
  forget_past(detector);
  empty_table(&detector->race_by_pair);
#define UNMAP(pool) munmap((pool).items, pool_size(detector))
  EACH_POOL(UNMAP, detector);
  Arena arena = detector->arena;
  arena_free(&arena);
}

void listen_for_races(Detector *detector, RaceListener *listener, void *data) {
  detector->listener = listener;
  detector->listener_data = data;
}

void reset_detector(Detector *detector) {
  forget_past(detector);
  empty_table(&detector->race_by_pair);
  detector->operations.count = detector->is_peek.count = detector->grids.count = 0;
  detector->host_memory.count = detector->races.count = detector->times_forgotten = 0;
}

uint32_t add_operation(Detector *detector, Operation operation) {
  PUSH(&detector->arena, detector->operations, operation);
  PUSH(&detector->arena, detector->is_peek, false);
  return (uint32_t)detector->operations.count - 1;
}

uint32_t add_grid(Detector *detector, GridTraits traits) {
  traits.cluster_size += !traits.cluster_size;
  PUSH(&detector->arena, detector->grids, (GridState){.traits = traits});
  return (uint32_t)detector->grids.count - 1;
}

void add_host_memory(Detector *detector, uint64_t address, uint64_t size) {
  PUSH(&detector->arena, detector->host_memory, (MemoryRange){address, size});
}

unsigned times_forgotten(const Detector *detector) {
  return detector->times_forgotten;
}

static void access_memory(Detector *detector, Occurrence *step) {
  const Operation *operation = step->operation;
  bool signals = is_strong(operation)
                     ? operation->roles != ROLE_DATA
                     : operation->roles & ROLE_RELEASE && !(operation->roles & ROLE_DATA);
  bool reads = operation->action == ACTION_READ || operation->action == ACTION_RESULT;
  signals &= !reads || is_strong(operation);
  Word *words = word_at(detector, step->address);
  step->size = operation->size;
  step->word_count = count_words(step->address, operation->size);
  if (step->address & SHARED_ADDRESS && step->block->start)
    check_visit(detector, step, (uint32_t)step->address);
  for (unsigned i = 0; signals && i < step->word_count; i++) {
    uint32_t cell = cell_of(detector, &words[i], step->address);
    if (reads)
      take_released(detector, step, cell);
  }
  if (operation->action == ACTION_RESULT)
    note_atomic_result(detector, step);
  else
    check_access(detector, step, words);
  for (unsigned i = 0; signals && i < step->word_count; i++) {
    if (reads)
      note_value_read(detector, step, words[i].cell);
    else
      publish(detector, step, words[i].cell);
  }
}

__attribute__((noinline)) static void route_asynchronous(Detector *detector, Occurrence *step) {
  const Operation *operation = step->operation;
  if (operation->action <= ACTION_UPDATE)
    access_asynchronously(detector, step);
  else if (operation->action == ACTION_COMMIT)
    commit_group(detector, step, operation->queue);
  else if (operation->action == ACTION_AWAIT_GROUPS)
    await_groups(detector, step, operation->queue);
  else if (operation->action == ACTION_PROXY_FENCE)
    pass_proxy_fence(detector, step);
  else if (operation->action == ACTION_AWAIT_GRID)
    await_predecessor(detector, step);
  else if (operation->action == ACTION_EXIT)
    end_thread(detector, step);
  else
    use_mbarrier(detector, step);
}

// An event passes through a dozen small functions, whose calls would cost a tenth of its time.
__attribute__((flatten)) void add_event(Detector *detector, const Event *event) {
  History *history = &detector->history;
  if (history->now >= detector->next_check) {
    if (memory_in_use(detector) > detector->memory_limit || history->now > LATEST_TIME ||
        history->search > LATEST_TIME) {
      forget_past(detector);
      detector->times_forgotten++;
    }
    detector->next_check = history->now + EVENTS_BETWEEN_CHECKS;
  }
  Occurrence step = {.event = event,
                     .operation = &detector->operations.items[event->operation],
                     .address = event->address};
  locate_thread(detector, &step);
  history->now++;
  if (event->address & SHARED_ADDRESS)
    step.address = SHARED_ADDRESS | (uint64_t)step.block->cluster << 32 | (uint32_t)event->address;
  switch (step.operation->action) {
  case ACTION_FENCE:
    pass_fence(detector, &step);
    break;
  case ACTION_ARRIVE:
  case ACTION_DEPART:
    pass_barrier(detector, &step);
    break;
  case ACTION_UNKNOWN:
    catch_up(detector, step.thread);
    add_edge(history, now_at(detector, step.thread->actor), detector->unknown);
    break;
  default:
    if (step.operation->queue || step.operation->action > ACTION_UNKNOWN)
      route_asynchronous(detector, &step);
    else
      access_memory(detector, &step);
  }
}
