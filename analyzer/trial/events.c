// Shows a trial to the judge, as a stream of events. All warps run in step here, so those that wait
// at a counted barrier have their events held back until it opens.
#include "analyzer/trial/run.h"
#include "common/order/detector.h"
#include "common/order/store.h"

enum {
  JUDGE_MEMORY = 128 << 20,
  SHARE_OF_ADDRESS_SPACE = 96, // The judge reserves about 26 times its limit.
  LINE_SIZE = 32,
  LONGEST_ACCESS = 256,
  LONGEST_COPY = 1 << 15,
  STEPS_OF_AN_EVENT = 6
};
enum { ARRIVAL, DEPARTURE, FIRST_ACCESS }; // The numbers of operations.
enum { BARRIER_NUMBERS = FIRST_TILE_BARRIER_NUMBER + MOST_WARPS };

// One round of a counted barrier.
typedef struct {
  uint64_t name;
  unsigned arrived;
  bool is_open;
} Phase;

// An event, or with `barrier` the part that some lanes take in a counted one.
typedef struct {
  Event event;
  const Value *barrier;
  unsigned number, count;
  uint32_t lanes;
} Step;

typedef struct {
  uint32_t barriers;              // Of the whole warp.
  Phase *phases[BARRIER_NUMBERS]; // That it last arrived in.
  Step waiting;                   // Its `barrier` is NULL unless the warp is held there.
  VEC(Step) held;
  size_t next_held;
} WarpStream;

struct EventStream {
  VEC(Use) uses; // By operation.
  unsigned last_size;
  uint64_t names;
  uint16_t stores;
  WarpStream warps[MOST_WARPS];
  Phase *phases[BARRIER_NUMBERS];
};

// Kept for the life of the process, since its first pages cost more than a small trial.
static Detector *judge;

// An mbarrier may be made again after its use, with another one to order the two.
static bool is_use_of_fresh_mbarrier(const TrialRun *run, const Value *init, const Value *use) {
  return init->async == PTX_INIT && uses_mbarrier(use) && use->async != PTX_INIT &&
         !(init->block->loop && loop_holds(init->block->loop, use->block)) &&
         !(init->block == use->block ? stands_before(use, init)
                                     : reaches_forward(run->graph, use->block, init->block));
}

static void hear_of_race(void *data, const Race *heard) {
  TrialRun *run = data;
  Race race = *heard;
  const Use *all = run->events->uses.items;
  const Use *uses[] = {&all[race.first.operation], &all[race.second.operation]};
  const Value *first = uses[0]->access, *second = uses[1]->access;
  if (uses_mbarrier(first) || uses_mbarrier(second)) {
    if (!is_use_of_fresh_mbarrier(run, first, second) &&
        !is_use_of_fresh_mbarrier(run, second, first))
      return;
    race.cause = CAUSE_UNSEEN_INIT;
  }
  if (race.is_doubtful || (run->has_lost_order && race.first.block == race.second.block))
    give_up(run, GAP_BARRIER, second->place,
            "the barriers before this access could not be followed");
  else
    weigh_conflict(run, uses, &race,
                   (Conflict){.cause = race.cause,
                              .commit = all[race.release.operation].access,
                              .wait = all[race.acquire.operation].access,
                              .counts = {race.counts[0], race.counts[1]}});
}

void begin_grid(TrialRun *run) {
  judge = judge ? judge : new_detector(within_address_space(JUDGE_MEMORY, SHARE_OF_ADDRESS_SPACE));
  reset_detector(judge);
  listen_for_races(judge, hear_of_race, run);
  add_grid(judge, (GridTraits){0});
  run->events = NEW(run->memory, EventStream);
  for (unsigned operation = 0; operation < FIRST_ACCESS; operation++) {
    add_operation(judge, (Operation){.action = operation == ARRIVAL ? ACTION_ARRIVE : ACTION_DEPART,
                                     .scope = PTX_SCOPE_CTA});
    PUSH(run->memory, run->events->uses, (Use){0});
  }
}

void begin_block(TrialRun *run) {
  *run->events =
      (EventStream){run->events->uses, .names = run->events->names, .stores = run->events->stores};
  run->has_lost_order = false;
}

static Event event_of(const TrialRun *run, uint32_t operation, unsigned thread, uint64_t address) {
  return (Event){.address = address & ~SHARED_ADDRESS,
                 .operation = operation,
                 .block = run->block,
                 .thread = (uint16_t)thread,
                 .block_barriers = run->epoch,
                 .warp_barriers = run->events->warps[thread / WARP_SIZE].barriers};
}

static uint32_t number_for(TrialRun *run, const Use *use, Operation operation) {
  EventStream *stream = run->events;
  const Use *last = &LAST(stream->uses);
  if (operation.size != stream->last_size || last->time != use->time || last->block != use->block ||
      last->taint != use->taint || last->path_taint != use->path_taint ||
      last->learning != use->learning || last->collective_at != use->collective_at ||
      !is_same_cell(last->locks[0], use->locks[0]) ||
      !is_same_cell(last->locks[1], use->locks[1])) {
    add_operation(judge, operation);
    PUSH(run->memory, stream->uses, *use);
    stream->last_size = operation.size;
  }
  return (uint32_t)stream->uses.count - 1;
}

static void add_for_lanes(Event event, uint32_t operation, uint32_t lanes, uint64_t name) {
  unsigned first = event.thread;
  event.operation = operation;
  event.address = name;
  for (; lanes; lanes &= lanes - 1) {
    event.thread = (uint16_t)(first + (unsigned)__builtin_ctz(lanes));
    add_event(judge, &event);
  }
}

static void arrive(TrialRun *run, WarpStream *warp, const Step *step) {
  Phase **phase = &run->events->phases[step->number];
  if (!*phase || (*phase)->is_open)
    *(*phase = NEW(run->arena, Phase)) = (Phase){.name = ++run->events->names};
  warp->phases[step->number] = *phase;
  if (step->barrier->order != ORDER_RELAXED || run->plan->has_fence)
    add_for_lanes(step->event, step->event.operation, step->lanes, (*phase)->name);
  bool is_whole = step->lanes == lanes_of_warp(run, step->event.thread / WARP_SIZE);
  (*phase)->arrived += is_whole ? WARP_SIZE : (unsigned)__builtin_popcount(step->lanes);
  (*phase)->is_open = (*phase)->arrived >= step->count;
}

static void take_step(TrialRun *run, WarpStream *warp, const Step *step) {
  if (!step->barrier) {
    add_event(judge, &step->event);
    return;
  }
  if (step->barrier->number != BARRIER_WAIT)
    arrive(run, warp, step);
  if (step->barrier->number != BARRIER_ARRIVE)
    warp->waiting = *step;
}

// Returns whether the warp got any further.
static bool resume(TrialRun *run, WarpStream *warp) {
  const Phase *phase = warp->waiting.barrier ? warp->phases[warp->waiting.number] : NULL;
  if (!warp->waiting.barrier || (!run->has_lost_order && !(phase && phase->is_open)))
    return false;
  add_for_lanes(warp->waiting.event, DEPARTURE, phase ? warp->waiting.lanes : 0,
                phase ? phase->name : 0);
  warp->waiting.barrier = NULL;
  while (warp->next_held < warp->held.count && !warp->waiting.barrier)
    take_step(run, warp, &warp->held.items[warp->next_held++]);
  return true;
}

static void resume_all(TrialRun *run) {
  for (bool has_moved = true; has_moved;) {
    has_moved = false;
    for (unsigned warp = 0; warp < run->warps; warp++)
      has_moved |= resume(run, &run->events->warps[warp]);
  }
}

static void emit(TrialRun *run, Step step) {
  WarpStream *warp = &run->events->warps[step.event.thread / WARP_SIZE];
  run->steps_left -= STEPS_OF_AN_EVENT;
  if (warp->waiting.barrier)
    PUSH(run->arena, warp->held, step);
  else
    take_step(run, warp, &step);
}

void lose_order(TrialRun *run, Place place) {
  give_up(run, GAP_BARRIER, place, "which warps meet at this barrier could not be followed");
  run->has_lost_order = true;
  resume_all(run);
}

static void expect_none_waiting(TrialRun *run) {
  for (const WarpStream *warp = run->events->warps; warp < run->events->warps + run->warps; warp++)
    if (warp->waiting.barrier)
      lose_order(run, warp->waiting.barrier->place);
}

void end_block(TrialRun *run) {
  expect_none_waiting(run);
  if (times_forgotten(judge))
    give_up(run, GAP_LIMIT, (Place){0}, "it touches more memory than the trial can keep track of");
}

void emit_block_barrier(TrialRun *run) {
  if (run->events->names)
    expect_none_waiting(run);
  run->epoch++;
}

void emit_counted_barrier(TrialRun *run, const Value *barrier, unsigned warp, unsigned number,
                          unsigned count) {
  if (number >= BARRIER_NUMBERS) {
    lose_order(run, barrier->place);
    return;
  }
  Event event = event_of(run, ARRIVAL, warp * WARP_SIZE, 0);
  if (number < CLUSTER_BARRIER_NUMBER && barrier->operands[BARRIER_COUNT]->op != OP_UNDEFINED) {
    event.operation =
        number_for(run, &(Use){(Value *)barrier, run->block, run->epoch, .time = run->now},
                   (Operation){ACTION_ARRIVE, .scope = PTX_SCOPE_CTA});
    event.value = (uint16_t)count;
    event.number = number;
  }
  emit(run, (Step){event, barrier, number, count, run->running.warps[warp]});
  resume_all(run);
}

void emit_warp_barrier(TrialRun *run, unsigned warp, uint32_t lanes) {
  if (!(lanes_of_warp(run, warp) & ~lanes)) {
    run->events->warps[warp].barriers++;
    return;
  }
  uint64_t name = ++run->events->names;
  for (uint32_t operation = ARRIVAL; operation <= DEPARTURE; operation++)
    for (uint32_t left = lanes & lanes_of_warp(run, warp); left; left &= left - 1)
      emit(run, (Step){.event = event_of(run, operation,
                                         warp * WARP_SIZE + (unsigned)__builtin_ctz(left), name)});
}

// The trial ends each wait by force, so no access here releases or acquires. A volatile one is
// data, which keeps it from standing in for a barrier.
static Operation operation_of(const Value *access, unsigned size, bool is_global) {
  Operation operation = {!is_write(access)        ? ACTION_READ
                         : access->op == OP_STORE ? ACTION_WRITE
                                                  : ACTION_UPDATE,
                         PTX_ORDER_RELAXED, PTX_SCOPE_GPU, .size = size};
  if (is_atomic(access) && access->scope >= SCOPE_BLOCK)
    operation.scope = access->scope <= SCOPE_CLUSTER ? PTX_SCOPE_CTA : PTX_SCOPE_GPU;
  else if (access->access & (ACCESS_VOLATILE | ACCESS_BYPASSES_L1 | ACCESS_UNTYPED))
    operation.roles = ROLE_DATA;
  else
    operation.order = PTX_ORDER_WEAK;
  operation.queue = access->queue;
  operation.space = is_global ? PTX_SPACE_GLOBAL : PTX_SPACE_SHARED;
  operation.is_async_proxy = ptx_uses_async_proxy(access->async);
  // What overwrites a constant may be the same in all blocks, while the constant is not.
  operation.outlasts_overwriting = access->op == OP_STORE && is_constant(access->operands[1]) &&
                                   !access->block->loop && is_global;
  return operation;
}

static int64_t longest_part(const Use *use) {
  return use->access->async ? LONGEST_COPY : LONGEST_ACCESS;
}

// Blocks run one after another, so each stretch between syncs of the grid has addresses of its own.
static void emit_in_stretch(TrialRun *run, const Use *use, unsigned thread, uint64_t address,
                            unsigned stretch) {
  int64_t size = use->access->number;
  uint64_t left = (uint64_t)(size <= 0 ? 1 : size < longest_part(use) ? size : longest_part(use));
  bool is_global = !has_role(run, use->access, ROLE_SHARED);
  address += stretch ? scrambled(stretch, 0) << OBJECT_SHIFT : 0;
  while (left) {
    uint64_t room = LINE_SIZE - address % LINE_SIZE, part = left < room ? left : room;
    Event event =
        event_of(run, number_for(run, use, operation_of(use->access, (unsigned)part, is_global)),
                 thread, address);
    event.number = (uint32_t)part;
    // No two stores pass for equal: what they hold is weighed with the conflict.
    event.value = ++run->events->stores;
    emit(run, (Step){.event = event});
    address += part;
    left -= part;
  }
}

void emit_access(TrialRun *run, const Use *use, unsigned thread, uint64_t address) {
  if (use->access->number < 0 || use->access->number > longest_part(use))
    give_up(run, GAP_ADDRESS, use->access->place,
            "only the start of this long access was compared");
  bool is_global = !has_role(run, use->access, ROLE_SHARED);
  emit_in_stretch(run, use, thread, address, is_global ? run->grid_epoch : 0);
  if (is_global && run->has_arrived_at_grid)
    emit_in_stretch(run, use, thread, address, run->grid_epoch + 1);
}

void emit_operation(TrialRun *run, const Use *use, Operation operation, unsigned thread,
                    uint64_t address, uint32_t number) {
  Event event = event_of(run, number_for(run, use, operation), thread, address);
  event.number = number;
  event.value = ++run->events->stores;
  emit(run, (Step){.event = event});
}
