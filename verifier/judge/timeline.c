#include "verifier/judge/timeline.h"

#include <string.h>

// A step is set against only so many of each other stream's latest.
enum { MOST_RIVALS = 64, MOST_PAIRS = 1 << 20, LARGEST_FLAG = 8 };

struct TimedStep {
  HostStep host;
  CallStack *stack;
  uint32_t number;
  uint32_t oldest_pending; // When it was made, the host had waited for all before that.
  const SeenLaunch *launch;
  Footprint footprint;
  bool has_rival, is_awaited;
  bool has_peer; // It is a launch that another may overlap.
  bool
      may_synchronise; // It polls memory, or is a poll, and so may have order that no stream gives.
  uint32_t synchronisers; // How many of the steps up to it may.
};

void add_stack(Timeline *timeline, const char *text) {
  CallStack *stack = NEW(timeline->arena, CallStack);
  stack->frames = arena_strdup(timeline->arena, text);
  PUSH(timeline->arena, timeline->stacks, stack);
}

static void drop_awaited(const Timeline *timeline, TimedSteps *steps) {
  size_t kept = 0;
  EACH (step, *steps) {
    (*step)->is_awaited =
        has_host_awaited(&timeline->order, (*step)->host.order.stream, (*step)->number);
    if (!(*step)->is_awaited)
      steps->items[kept++] = *step;
  }
  steps->count = kept;
}

static void give_order(Timeline *timeline, OrderRecord record) {
  record.serial = 0;
  follow_order(timeline->arena, &timeline->order, &record);
  if (record.kind < HOST_AWAITS_STREAM)
    return;
  drop_awaited(timeline, &timeline->frees);
  for (size_t i = timeline->pending.count; i--;) {
    TimedSteps *steps = &timeline->pending.items[i];
    const TimedStep *oldest = *steps->items;
    if (has_host_awaited(&timeline->order, oldest->host.order.stream, oldest->number))
      drop_awaited(timeline, steps);
    if (!steps->count)
      *steps = timeline->pending.items[--timeline->pending.count];
  }
}

static bool is_launch(const TimedStep *step) {
  return step->host.deed == DEED_LAUNCH;
}

static bool is_on_host(const TimedStep *step) {
  return step->host.deed >= DEED_RELEASE;
}

static uint64_t written_against(const Timeline *timeline, MemoryRows rows, const TimedStep *step) {
  return is_launch(step)
             ? find_in_footprint(&timeline->footprints, &step->footprint, rows, TOUCH_WRITE)
             : common_address(rows, step->host.written);
}

static uint64_t read_against(const Timeline *timeline, MemoryRows rows, const TimedStep *step) {
  return is_launch(step)
             ? find_in_footprint(&timeline->footprints, &step->footprint, rows, TOUCH_READ)
             : common_address(rows, step->host.read);
}

static ClashSide side_of(const TimedStep *step) {
  return (ClashSide){step->host.deed, step->stack, step->launch, step->host.order.stream_kind,
                     false};
}

// No address if they share no byte that one writes.
static SeenClash clash_of(const Timeline *timeline, StepPair pair) {
  SeenClash clash = {.sides = {side_of(pair.earlier), side_of(pair.later)}};
  bool is_later_plain = !is_launch(pair.later);
  const HostStep *plain = &(is_later_plain ? pair.later : pair.earlier)->host;
  const TimedStep *other = is_later_plain ? pair.earlier : pair.later;
  uint64_t both = written_against(timeline, plain->written, other);
  uint64_t ours = both ? both : read_against(timeline, plain->written, other);
  clash.address = ours ? ours : written_against(timeline, plain->read, other);
  clash.sides[is_later_plain].writes = ours;
  clash.sides[!is_later_plain].writes = both || !ours;
  return clash;
}

static void add_pair(Timeline *timeline, StepPair pair) {
  if (is_launch(pair.earlier) && is_launch(pair.later)) {
    pair.earlier->has_peer = pair.later->has_peer = true;
    return;
  }
  bool has_launch = is_launch(pair.earlier) || is_launch(pair.later);
  if (timeline->unordered.count == MOST_PAIRS || (!has_launch && !clash_of(timeline, pair).address))
    return;
  pair.earlier->has_rival = pair.later->has_rival = true;
  PUSH(timeline->arena, timeline->unordered, pair);
}

static void set_against_pending(Timeline *timeline, TimedStep *step) {
  uint64_t stream = step->host.order.stream;
  TimedSteps *own = NULL;
  EACH (steps, timeline->pending) {
    uint64_t other = (*steps->items)->host.order.stream;
    own = other == stream ? steps : own;
    if ((*steps->items)->number < step->oldest_pending)
      step->oldest_pending = (*steps->items)->number;
    for (size_t back = 1; back <= steps->count && back <= MOST_RIVALS; back++) {
      size_t i = steps->count - back;
      if (!is_on_host(step) &&
          has_stream_awaited(&timeline->order, stream, other, steps->items[i]->number))
        break;
      add_pair(timeline, (StepPair){steps->items[i], step});
    }
  }
  if (is_on_host(step))
    return;
  if (!own) {
    PUSH(timeline->arena, timeline->pending, (TimedSteps){0});
    own = &LAST(timeline->pending);
  }
  PUSH(timeline->arena, *own, step);
}

static bool fetches_flag(const HostStep *step) {
  return step->deed == DEED_COPY && step->is_to_host && step->read.height == 1 &&
         step->read.width <= LARGEST_FLAG;
}

// A host that fetches one word again, with no new work between, is polling it.
static void note_polling(const Timeline *timeline, TimedStep *step) {
  for (size_t i = step->number - 1; fetches_flag(&step->host) && i--;) {
    TimedStep *earlier = timeline->steps.items[i];
    if (is_on_host(earlier))
      continue;
    if (fetches_flag(&earlier->host) && earlier->host.read.address == step->host.read.address)
      earlier->may_synchronise = step->may_synchronise = true;
    return;
  }
}

// A pool that hands out what another stream has freed orders the two itself.
static void follow_pool(Timeline *timeline, TimedStep *step) {
  OrderRecord order = step->host.order;
  order.kind = STREAM_AWAITS_EVENT;
  EACH (freeing, timeline->frees) {
    order.event = (uintptr_t)*freeing;
    if (common_address((*freeing)->host.written, step->host.written))
      give_order(timeline, order);
  }
  *map_slot(timeline->arena, &timeline->pooled, &step->host.written.address, sizeof(uint64_t)) =
      step;
}

static MemoryRows take_from_pool(Timeline *timeline, uint64_t address) {
  TimedStep **slot =
      (TimedStep **)map_slot(timeline->arena, &timeline->pooled, &address, sizeof address);
  MemoryRows rows = *slot ? (*slot)->host.written : (MemoryRows){0};
  *slot = NULL;
  return rows;
}

void add_step(Timeline *timeline, const HostStep *given) {
  HostStep host = *given;
  if (host.deed == DEED_FREE || host.deed == DEED_RELEASE)
    host.written = take_from_pool(timeline, host.written.address);
  if (host.deed == DEED_RELEASE && !host.written.height)
    host = (HostStep){.order.kind = HOST_AWAITS_ALL};
  if (host.deed == DEED_NONE || host.stack - 1 >= timeline->stacks.count) {
    give_order(timeline, host.order);
    return;
  }
  TimedStep *step = NEW(timeline->arena, TimedStep);
  PUSH(timeline->arena, timeline->steps, step);
  uint32_t number = (uint32_t)timeline->steps.count;
  *step = (TimedStep){host, timeline->stacks.items[host.stack - 1], number, number,
                      .footprint.launch = number};
  step->stack->was_used = true;
  if (is_launch(step) && host.order.serial)
    *table_slot(&timeline->launches, host.order.serial, 0) = number;
  if (host.deed == DEED_ALLOCATION)
    follow_pool(timeline, step);
  host.order.serial = number;
  if (!is_on_host(step))
    follow_order(timeline->arena, &timeline->order, &host.order);
  note_polling(timeline, step);
  set_against_pending(timeline, step);
  if (host.deed == DEED_FREE) {
    give_order(timeline, (OrderRecord){STREAM_RECORDS_EVENT, host.order.stream_kind,
                                       host.order.stream, .event = (uintptr_t)step});
    PUSH(timeline->arena, timeline->frees, step);
  }
}

void doubt_timeline(Timeline *timeline) {
  if (timeline->steps.count)
    LAST(timeline->steps)->may_synchronise = true;
  give_order(timeline, (OrderRecord){.kind = HOST_AWAITS_ALL});
}

TimedStep *launch_numbered(const Timeline *timeline, uint32_t serial) {
  uint32_t number = table_get(&timeline->launches, serial, 0);
  return number ? timeline->steps.items[number - 1] : NULL;
}

bool overlaps_nothing(const TimedStep *launch) {
  return launch->is_awaited && !launch->has_rival && !launch->has_peer;
}

bool needs_footprint(TimedStep *launch, const SeenLaunch *seen, const Probe *probe) {
  Operation operation = probe ? probe->operation : (Operation){0};
  bool is_strong = operation.order != PTX_ORDER_WEAK;
  launch->launch = seen;
  launch->may_synchronise |=
      probe && (probe->is_poll || probe->is_flagged_poll || operation.action == ACTION_UNKNOWN ||
                (is_strong && operation.action == ACTION_READ) ||
                (operation.action == ACTION_RESULT && probe->may_be_released));
  return operation.action <= ACTION_UPDATE && (!launch->is_awaited || launch->has_rival) &&
         !(probe && probe->may_be_speculated);
}

void add_launch_access(Timeline *timeline, TimedStep *launch, const Probe *probe,
                       MemoryRange range) {
  Operation operation = probe ? probe->operation : (Operation){0};
  // Of a read that the compiler has widened, the first bytes that are used will do.
  uint64_t used = ~(uint64_t)operation.unused_bytes;
  uint64_t start = (uint64_t)__builtin_ctzll(used), end = start;
  while (operation.unused_bytes && end < range.size && used >> end & 1)
    end++;
  if (operation.unused_bytes)
    range = (MemoryRange){range.address + start, end - start};
  add_to_footprint(&timeline->footprints, &launch->footprint, range,
                   operation.action == ACTION_READ ? TOUCH_READ : TOUCH_WRITE);
  if (probe && operation.order != PTX_ORDER_WEAK &&
      (operation.action == ACTION_WRITE || probe->may_be_released))
    add_to_footprint(&timeline->footprints, &launch->footprint, range, TOUCH_SIGNAL);
}

SeenClash clash_of_launches(const TimedStep *first, const TimedStep *second, const SeenRace *race) {
  bool is_reversed = first->number > second->number;
  SeenClash clash = {.address = race->race.address, .is_doubtful = race->race.is_doubtful};
  clash.sides[is_reversed] =
      (ClashSide){DEED_LAUNCH, first->stack, race->launches[0], first->host.order.stream_kind,
                  race->first->operation.action != ACTION_READ};
  clash.sides[!is_reversed] =
      (ClashSide){DEED_LAUNCH, second->stack, race->launches[1], second->host.order.stream_kind,
                  race->second->operation.action != ACTION_READ};
  return clash;
}

// The host may poll a flag that a kernel sets, and find it set at once.
static bool fetches_signal(const Timeline *timeline, const TimedStep *copy,
                           const TimedStep *other) {
  return fetches_flag(&copy->host) &&
         find_in_footprint(&timeline->footprints, &other->footprint, copy->host.read, TOUCH_SIGNAL);
}

static bool may_be_synchronised(const Timeline *timeline, StepPair pair) {
  const TimedStep *oldest = timeline->steps.items[pair.earlier->oldest_pending - 1];
  return oldest->may_synchronise || pair.later->synchronisers > oldest->synchronisers;
}

void close_timeline(Timeline *timeline, Observation *observation) {
  EACH (pair, timeline->unordered) {
    pair->earlier->may_synchronise |= fetches_signal(timeline, pair->earlier, pair->later);
    pair->later->may_synchronise |= fetches_signal(timeline, pair->later, pair->earlier);
  }
  uint32_t synchronisers = 0;
  EACH (step, timeline->steps)
    (*step)->synchronisers = synchronisers += (*step)->may_synchronise;
  Table reported = {0};
  EACH (pair, timeline->unordered) {
    bool is_doubtful = may_be_synchronised(timeline, *pair);
    uint64_t key = (uint64_t)pair->earlier->host.stack << 32 | pair->later->host.stack;
    SeenClash clash =
        table_get(&reported, key, is_doubtful) ? (SeenClash){0} : clash_of(timeline, *pair);
    if (!clash.address)
      continue;
    *table_slot(&reported, key, is_doubtful) = 1;
    clash.is_doubtful = is_doubtful;
    PUSH(timeline->arena, observation->clashes, clash);
  }
  EACH (stack, timeline->stacks)
    if ((*stack)->was_used)
      PUSH(timeline->arena, observation->stacks, *stack);
  empty_table(&reported);
  empty_table(&timeline->launches);
  empty_table(&timeline->footprints.numbers);
}
