// Seeded random traces: the detector against a happens-before closure computed by brute force.
//
// Where the detector is free to assume more order, the closure has two readings. A race that is
// reported must be one by the least order, and a race by the most order must be reported.
#include "common/order/detector.h"
#include "tests/ptx/testing.h"

#include <stdio.h>
#include <stdlib.h>

enum { SEEDS = 400, STEPS = 96, FLAGS = 3, CELL_SIZE = 16, REMEMBERED = 4 };
// A grid has four blocks, and a block has two lanes of one warp and one of another.
enum { GRIDS = 3, BLOCKS = 4, BLOCK_SIZE = 3, THREADS = GRIDS * BLOCKS * BLOCK_SIZE };

typedef enum {
  SCOPES = 1 << 0,
  LOCKS = 1 << 1,
  COUNTED_BARRIERS = 1 << 2,
  EXPLICIT_BARRIERS = 1 << 3,
  SEVERAL_GRIDS = 1 << 4,
  MIXED_ACCESSES = 1 << 5,
  SHARED_MEMORY = 1 << 6,
  UNKNOWNS = 1 << 7,
  EVERYTHING = (1 << 8) - 1,
} Feature;

typedef enum { STEP_EVENT, STEP_WARP_BARRIER, STEP_BLOCK_BARRIER, STEP_GRID_ORDER } StepKind;

typedef struct {
  StepKind kind;
  unsigned thread; // For other kinds than an event, any thread of the warp, block or earlier grid.
  unsigned later_grid;
  Operation operation;
  uint64_t address;
} Step;

typedef struct {
  Step steps[STEPS];
  unsigned count, cluster_size;
} Trace;

static unsigned grid_of(unsigned thread) {
  return thread / (BLOCKS * BLOCK_SIZE);
}

static unsigned block_of(unsigned thread) {
  return thread / BLOCK_SIZE % BLOCKS;
}

static uint16_t rank_of(unsigned thread) {
  return (uint16_t[]){0, 31, 32}[thread % BLOCK_SIZE];
}

// PTX_SCOPE_NONE stands for a warp.
static bool share(const Trace *trace, PtxScope scope, unsigned one, unsigned other) {
  if (scope >= PTX_SCOPE_GPU)
    return true;
  unsigned blocks = scope == PTX_SCOPE_CLUSTER ? trace->cluster_size : 1;
  return grid_of(one) == grid_of(other) && block_of(one) / blocks == block_of(other) / blocks &&
         (scope != PTX_SCOPE_NONE || rank_of(one) / 32 == rank_of(other) / 32);
}

static PtxScope narrower(PtxScope one, PtxScope other) {
  if (one < other)
    return one;
  return other;
}

// What one step is.

static bool does(const Step *step, Action action) {
  return step->kind == STEP_EVENT && step->operation.action == action;
}

static bool writes(const Step *step) {
  return does(step, ACTION_WRITE) || does(step, ACTION_UPDATE);
}

static bool reads(const Step *step) {
  return does(step, ACTION_READ) || does(step, ACTION_RESULT);
}

static bool is_access(const Step *step) {
  return (writes(step) || does(step, ACTION_READ)) && step->operation.size;
}

static bool is_strong(const Step *step) {
  return step->operation.order != PTX_ORDER_WEAK;
}

static bool carries_order(const Step *step) {
  return is_strong(step) && step->operation.roles != ROLE_DATA;
}

static bool has_order(const Step *step, PtxOrder order) {
  return step->operation.order == order || step->operation.order >= PTX_ORDER_ACQ_REL;
}

// Whether the step comes after all that the thread did before, or before all that it does later.
static bool is_in_thread(const Trace *trace, const Step *step, unsigned thread, bool as_earlier) {
  switch (step->kind) {
  case STEP_EVENT:
    return step->thread == thread;
  case STEP_WARP_BARRIER:
    return share(trace, PTX_SCOPE_NONE, step->thread, thread);
  case STEP_BLOCK_BARRIER:
    return share(trace, PTX_SCOPE_CTA, step->thread, thread);
  default:
    return grid_of(thread) == (as_earlier ? step->later_grid : grid_of(step->thread));
  }
}

// What two steps are to each other.

static bool share_unit(const Trace *trace, const Step *one, const Step *other, unsigned unit) {
  return one->address / unit == other->address / unit &&
         (!(one->address & SHARED_ADDRESS) ||
          share(trace, PTX_SCOPE_CLUSTER, one->thread, other->thread));
}

static bool conflict(const Trace *trace, const Step *one, const Step *other) {
  if (!is_access(one) || !is_access(other) || !(writes(one) || writes(other)) ||
      !share_unit(trace, one, other, CELL_SIZE) ||
      one->address >= other->address + other->operation.size ||
      other->address >= one->address + one->operation.size)
    return false;
  PtxScope scope = narrower(one->operation.scope, other->operation.scope);
  return !is_strong(one) || !is_strong(other) || !share(trace, scope, one->thread, other->thread) ||
         (one->operation.roles & other->operation.roles & ROLE_DATA);
}

static bool observes(const Trace *trace, const Step *write, const Step *read) {
  return writes(write) && is_strong(write) && reads(read) && carries_order(read) &&
         share_unit(trace, write, read, 4);
}

static bool meet(const Trace *trace, const Step *arrival, const Step *departure) {
  return does(arrival, ACTION_ARRIVE) && does(departure, ACTION_DEPART) &&
         arrival->address == departure->address &&
         arrival->operation.scope == departure->operation.scope &&
         share(trace, arrival->operation.scope, arrival->thread, departure->thread);
}

static bool reads_lock(const Trace *trace, const Step *read) {
  for (const Step *step = trace->steps; step <= read; step++)
    if ((step->operation.roles & ROLE_ACQUIRE) && share_unit(trace, step, read, 4))
      return true;
  return false;
}

// The closure.

typedef bool Relation[STEPS][STEPS];

typedef struct {
  const Trace *trace;
  bool is_most;
  Relation before;
} Closure;

static void close_transitively(Relation relation, unsigned count) {
  for (unsigned middle = 0; middle < count; middle++)
    for (unsigned first = 0; first < middle; first++)
      for (unsigned last = middle + 1; relation[first][middle] && last < count; last++)
        relation[first][last] |= relation[middle][last];
}

// The action is that of an explicit barrier; a counted one stands for both.
static bool is_at_barrier(const Trace *trace, const Step *step, Action action, unsigned thread) {
  return (does(step, action) || step->kind == STEP_WARP_BARRIER ||
          step->kind == STEP_BLOCK_BARRIER) &&
         is_in_thread(trace, step, thread, true);
}

// A fence must serve across one barrier. Where a barrier is explicit, it may also serve a thread of
// the cluster that left a different one.
static bool fence_serves(const Closure *closure, const Step *fence, const Step *write) {
  const Trace *trace = closure->trace;
  for (const Step *arrival = fence + 1; arrival < write; arrival++) {
    if (!is_at_barrier(trace, arrival, ACTION_ARRIVE, fence->thread))
      continue;
    for (const Step *departure = arrival; departure < write; departure++) {
      bool may_serve = (arrival->kind == STEP_EVENT || departure->kind == STEP_EVENT) &&
                       share(trace, PTX_SCOPE_CLUSTER, fence->thread, write->thread);
      if (is_at_barrier(trace, departure, ACTION_DEPART, write->thread) &&
          (departure == arrival || meet(trace, arrival, departure) ||
           (closure->is_most && may_serve)))
        return true;
    }
  }
  return fence->thread == write->thread;
}

static bool starts_release(const Closure *closure, const Step *start, const Step *write) {
  return has_order(start, PTX_ORDER_RELEASE) &&
         (start == write || (does(start, ACTION_FENCE) && fence_serves(closure, start, write)));
}

static bool ends_acquire(const Trace *trace, const Step *read, const Step *end) {
  if (end == read)
    return has_order(read, PTX_ORDER_ACQUIRE) || !reads_lock(trace, read);
  return does(end, ACTION_FENCE) && has_order(end, PTX_ORDER_ACQUIRE) &&
         end->thread == read->thread;
}

static void add_hand_offs(Closure *closure, unsigned write, unsigned read) {
  const Trace *trace = closure->trace;
  const Step *steps = trace->steps;
  for (unsigned start = 0; start <= write; start++) {
    if (!starts_release(closure, steps + start, steps + write))
      continue;
    for (unsigned end = read; end < trace->count; end++) {
      PtxScope scope =
          narrower(narrower(steps[start].operation.scope, steps[write].operation.scope),
                   narrower(steps[read].operation.scope, steps[end].operation.scope));
      if (ends_acquire(trace, steps + read, steps + end) &&
          share(trace, scope, steps[write].thread, steps[read].thread) &&
          (closure->is_most || share(trace, scope, steps[start].thread, steps[read].thread)))
        closure->before[start][end] = true;
    }
  }
}

static void compute_closure(Closure *closure, const Trace *trace, bool is_most) {
  *closure = (Closure){.trace = trace, .is_most = is_most};
  const Step *steps = trace->steps;
  uint64_t leads[STEPS] = {0}, follows[STEPS] = {0};
  for (unsigned last = 0; last < trace->count; last++) {
    for (unsigned thread = 0; thread < THREADS; thread++) {
      leads[last] |= (uint64_t)is_in_thread(trace, steps + last, thread, true) << thread;
      follows[last] |= (uint64_t)is_in_thread(trace, steps + last, thread, false) << thread;
    }
    for (unsigned first = 0; first < last; first++)
      closure->before[first][last] =
          (leads[first] & follows[last]) || meet(trace, steps + first, steps + last);
  }
  for (unsigned read = 0; read < trace->count; read++)
    for (unsigned write = 0; write < read; write++)
      if (carries_order(steps + write) && observes(trace, steps + write, steps + read))
        add_hand_offs(closure, write, read);
  close_transitively(closure->before, trace->count);
}

// As in PTX's causality order, one observation may come first. Guarded data need not count as
// observed.
static bool precedes(const Closure *closure, unsigned first, unsigned second) {
  const Step *steps = closure->trace->steps;
  for (unsigned read = first + 1; read < second; read++)
    if (closure->before[read][second] && observes(closure->trace, steps + first, steps + read) &&
        (closure->is_most || carries_order(steps + first)))
      return true;
  return closure->before[first][second];
}

static bool is_race(const Closure *closure, unsigned first, unsigned second) {
  const Step *steps = closure->trace->steps;
  return first < second && conflict(closure->trace, steps + first, steps + second) &&
         !precedes(closure, first, second);
}

static bool is_in_doubt(const Closure *closure, unsigned first, unsigned second) {
  for (unsigned step = first + 1; step < second; step++)
    if (does(closure->trace->steps + step, ACTION_UNKNOWN) &&
        (closure->is_most ? precedes(closure, first, step) : closure->before[first][step]))
      return true;
  return false;
}

// The comparison.

static bool has_narrow_scopes(const Trace *trace, unsigned grid) {
  for (const Step *step = trace->steps; step < trace->steps + trace->count; step++)
    if (grid_of(step->thread) == grid &&
        (reads(step) || writes(step) || does(step, ACTION_FENCE)) && is_strong(step) &&
        step->operation.scope < PTX_SCOPE_GPU)
      return true;
  return false;
}

// Each step is an operation of its own, so that each pair of accesses is reported.
static Detector *detect(const Trace *trace, uint32_t operations[STEPS]) {
  Detector *detector = new_detector(64 << 20);
  uint32_t grids[GRIDS], warp_barriers[THREADS] = {0}, block_barriers[THREADS] = {0};
  for (unsigned grid = 0; grid < GRIDS; grid++)
    grids[grid] =
        add_grid(detector, (GridTraits){trace->cluster_size,
                                        .has_narrow_scopes = has_narrow_scopes(trace, grid)});
  for (unsigned i = 0; i < trace->count; i++) {
    const Step *step = trace->steps + i;
    operations[i] = add_operation(detector, step->operation);
    if (step->kind == STEP_EVENT) {
      add_event(detector, &(Event){.address = step->address,
                                   .operation = operations[i],
                                   .grid = grids[grid_of(step->thread)],
                                   .block = block_of(step->thread),
                                   .thread = rank_of(step->thread),
                                   .value = writes(step) ? (uint16_t)(i + 1) : 0,
                                   .block_barriers = block_barriers[step->thread],
                                   .warp_barriers = warp_barriers[step->thread]});
    } else if (step->kind == STEP_GRID_ORDER) {
      order_grids(detector, grids[grid_of(step->thread)], grids[step->later_grid]);
    } else {
      uint32_t *counts = step->kind == STEP_WARP_BARRIER ? warp_barriers : block_barriers;
      for (unsigned thread = 0; thread < THREADS; thread++)
        counts[thread] += is_in_thread(trace, step, thread, true);
    }
  }
  return detector;
}

static unsigned step_of(const Trace *trace, const uint32_t operations[STEPS], Party party) {
  for (unsigned i = 0; i < trace->count; i++) {
    if (operations[i] == party.operation) {
      assert_int_equal(party.block, block_of(trace->steps[i].thread));
      assert_int_equal(party.thread, rank_of(trace->steps[i].thread));
      return i;
    }
  }
  fail_msg("there is no operation %u", party.operation);
  return 0;
}

// A cell that has more accesses than the detector remembers is excused.
static bool is_cell_answered(const Trace *trace, const Step *access,
                             const bool is_reported[STEPS]) {
  unsigned accesses = 0;
  for (unsigned i = 0; i < trace->count; i++) {
    if (is_access(trace->steps + i) && share_unit(trace, trace->steps + i, access, CELL_SIZE) &&
        (is_reported[i] || ++accesses > REMEMBERED))
      return true;
  }
  return false;
}

typedef struct {
  const char *fault; // NULL if the two agree.
  unsigned first, second;
  unsigned races, ordered_conflicts; // Between different threads, by the closure.
} Comparison;

static Comparison compare(const Trace *trace) {
  static Closure least, most;
  compute_closure(&least, trace, false);
  compute_closure(&most, trace, true);
  uint32_t operations[STEPS] = {0};
  Detector *detector = detect(trace, operations);
  Races races = races_so_far(detector);
  Comparison result = {0};
  bool is_reported[STEPS] = {0};
  EACH (race, races) {
    // The closure knows nothing of a block's start.
    if (race->cause == CAUSE_NOT_STARTED)
      continue;
    unsigned first = step_of(trace, operations, race->first);
    unsigned second = step_of(trace, operations, race->second);
    is_reported[second] = true;
    if (!is_race(&least, first, second))
      result = (Comparison){.fault = "a false race", .first = first, .second = second};
    else if (race->is_doubtful != is_in_doubt(race->is_doubtful ? &most : &least, first, second))
      result = (Comparison){.fault = "a wrong is_doubtful", .first = first, .second = second};
  }
  free_detector(detector);
  for (unsigned second = 0; second < trace->count && !result.fault; second++) {
    for (unsigned first = 0; first < second; first++) {
      const Step *one = trace->steps + first, *other = trace->steps + second;
      if (!is_race(&most, first, second))
        result.ordered_conflicts += one->thread != other->thread && conflict(trace, one, other);
      else if (is_cell_answered(trace, other, is_reported))
        result.races++;
      else
        return (Comparison){.fault = "a missed race", .first = first, .second = second};
    }
  }
  return result;
}

static void reduce(Trace *trace, const char *fault) {
  for (unsigned left = trace->count; left;) {
    Trace shorter = *trace;
    shorter.count--;
    left--;
    memmove(shorter.steps + left, shorter.steps + left + 1, (shorter.count - left) * sizeof(Step));
    if (compare(&shorter).fault == fault) {
      *trace = shorter;
      left = trace->count;
    }
  }
}

static void print_trace(const Trace *trace) {
  static const char *const kinds[] = {NULL, "warp barrier", "block barrier", "precedes grid"};
  static const char *const actions[] = {"read",  "write",  "update", "result",
                                        "fence", "arrive", "depart", "unknown"};
  static const char *const orders[] = {"weak", "relaxed", "acquire", "release", "acq_rel", "sc"};
  static const char *const scopes[] = {"none", "cta", "cluster", "gpu", "sys"};
  fprintf(stderr, "clusters of %u\n", trace->cluster_size);
  for (const Step *step = trace->steps; step < trace->steps + trace->count; step++) {
    Operation operation = step->operation;
    fprintf(stderr, "%2td: grid %u block %u thread %2u: ", step - trace->steps,
            grid_of(step->thread), block_of(step->thread), rank_of(step->thread));
    if (step->kind == STEP_EVENT)
      fprintf(stderr, "%s.%s.%s, %u bytes at %#llx, roles %u\n", actions[operation.action],
              orders[operation.order], scopes[operation.scope], operation.size,
              (unsigned long long)step->address, operation.roles);
    else if (step->kind == STEP_GRID_ORDER)
      fprintf(stderr, "%s %u\n", kinds[step->kind], step->later_grid);
    else
      fprintf(stderr, "%s\n", kinds[step->kind]);
  }
}

// Random traces.

typedef struct {
  uint64_t seed;
  unsigned features;
  Trace trace;
  unsigned cast[6], cast_size; // The threads that act: few, so that they meet often.
  unsigned cells;              // How many have been used.
} Generator;

static unsigned below(Generator *generator, unsigned limit) {
  return (unsigned)random_below(&generator->seed, limit);
}

static bool uses(Generator *generator, Feature feature, unsigned once_in) {
  return (generator->features & feature) && !below(generator, once_in);
}

static void add_step(Generator *generator, Step step) {
  if (generator->trace.count < STEPS)
    generator->trace.steps[generator->trace.count++] = step;
}

static PtxScope random_scope(Generator *generator) {
  return uses(generator, SCOPES, 2) ? (PtxScope)(PTX_SCOPE_CTA + below(generator, 4))
                                    : PTX_SCOPE_GPU;
}

static uint64_t cell_address(const Generator *generator, unsigned cell) {
  bool is_shared = (generator->features & SHARED_MEMORY) && cell % 3 == 2;
  return (is_shared ? SHARED_ADDRESS : 0) + 0x1000 + (uint64_t)cell * CELL_SIZE;
}

static void add_strong_access(Generator *generator, Step step) {
  Action action = (Action)below(generator, ACTION_UPDATE + 1);
  PtxOrder order = action == ACTION_READ    ? PTX_ORDER_ACQUIRE
                   : action == ACTION_WRITE ? PTX_ORDER_RELEASE
                                            : (PtxOrder)(PTX_ORDER_ACQUIRE + below(generator, 3));
  step.operation = (Operation){.action = action,
                               .order = below(generator, 3) ? PTX_ORDER_RELAXED : order,
                               .scope = random_scope(generator),
                               .size = uses(generator, MIXED_ACCESSES, 8) ? 0 : 4};
  if (uses(generator, LOCKS, 4))
    step.operation.roles = action == ACTION_WRITE ? ROLE_RELEASE : ROLE_ACQUIRE;
  add_step(generator, step);
  step.operation.action = ACTION_RESULT;
  if (action == ACTION_UPDATE && below(generator, 4))
    add_step(generator, step);
}

// A cell gets about two accesses, so that most are within what the detector remembers.
static void add_data_access(Generator *generator, Step step) {
  bool is_new = !generator->cells || below(generator, 2);
  unsigned cell = is_new ? generator->cells++ : below(generator, generator->cells);
  step.address = cell_address(generator, FLAGS + cell);
  step.operation = (Operation){below(generator, 3) ? ACTION_WRITE : ACTION_READ, .size = 4};
  if (uses(generator, MIXED_ACCESSES, 3)) {
    add_strong_access(generator, step);
    return;
  }
  if (uses(generator, MIXED_ACCESSES, 2)) {
    step.operation.size = 1U << below(generator, 5);
    step.address += below(generator, 8) & -step.operation.size;
  } else if (uses(generator, LOCKS, 3)) {
    step.operation =
        (Operation){step.operation.action, PTX_ORDER_RELAXED, PTX_SCOPE_SYS, 4, .roles = ROLE_DATA};
  }
  add_step(generator, step);
}

static void add_barrier_events(Generator *generator, Step step) {
  step.address = below(generator, 2);
  step.operation = (Operation){.order = PTX_ORDER_ACQ_REL, .scope = (PtxScope)below(generator, 3)};
  for (Action action = ACTION_ARRIVE; action <= ACTION_DEPART; action++) {
    step.operation.action = action;
    for (unsigned left = below(generator, 3); left; left--) {
      step.thread = generator->cast[below(generator, generator->cast_size)];
      add_step(generator, step);
    }
  }
}

static void add_random_steps(Generator *generator) {
  Step step = {.thread = generator->cast[below(generator, generator->cast_size)]};
  if (uses(generator, COUNTED_BARRIERS, 10)) {
    step.kind = below(generator, 2) ? STEP_WARP_BARRIER : STEP_BLOCK_BARRIER;
    add_step(generator, step);
  } else if (uses(generator, EXPLICIT_BARRIERS, 8)) {
    add_barrier_events(generator, step);
  } else if (uses(generator, SEVERAL_GRIDS, 25)) {
    step.kind = STEP_GRID_ORDER;
    step.thread = below(generator, THREADS);
    step.later_grid = (grid_of(step.thread) + 1 + below(generator, GRIDS - 1)) % GRIDS;
    add_step(generator, step);
  } else if (uses(generator, UNKNOWNS, 30)) {
    step.operation.action = ACTION_UNKNOWN;
    add_step(generator, step);
  } else if (!below(generator, 6)) {
    step.operation = (Operation){ACTION_FENCE, (PtxOrder)(PTX_ORDER_ACQUIRE + below(generator, 4)),
                                 .scope = random_scope(generator)};
    add_step(generator, step);
  } else if (!below(generator, 3)) {
    step.address = cell_address(generator, below(generator, FLAGS));
    add_strong_access(generator, step);
  } else {
    add_data_access(generator, step);
  }
}

static Trace random_trace(uint64_t seed, unsigned features) {
  Generator generator = {.seed = seed, .features = features};
  generator.trace.cluster_size = 1 + below(&generator, 2);
  generator.cast_size = 2 + below(&generator, COUNT_OF(generator.cast) - 1);
  unsigned ranks = BLOCK_SIZE * (1 + below(&generator, BLOCKS));
  for (unsigned i = 0; i < generator.cast_size; i++) {
    unsigned grid = uses(&generator, SEVERAL_GRIDS, 2) ? below(&generator, GRIDS) : 0;
    generator.cast[i] = grid * BLOCKS * BLOCK_SIZE + below(&generator, ranks);
  }
  while (generator.trace.count < STEPS)
    add_random_steps(&generator);
  return generator.trace;
}

// CUDALINT_SEEDS asks for a longer search.
static void assert_agreement(unsigned features) {
  const char *wanted = getenv("CUDALINT_SEEDS");
  uint64_t seeds = wanted ? strtoull(wanted, NULL, 10) : SEEDS, races = 0, ordered_conflicts = 0;
  for (uint64_t seed = 0; seed < seeds; seed++) {
    Trace trace = random_trace(seed, features);
    Comparison result = compare(&trace);
    if (result.fault) {
      reduce(&trace, result.fault);
      print_trace(&trace);
      result = compare(&trace);
      fail_msg("seed %llu: %s, between steps %u and %u", (unsigned long long)seed, result.fault,
               result.first, result.second);
    }
    races += result.races;
    ordered_conflicts += result.ordered_conflicts;
  }
  // Agreement means little unless both answers are common.
  assert_true(races >= seeds && ordered_conflicts >= seeds);
}

TEST(fences_and_flags) {
  assert_agreement(0);
}

TEST(scopes) {
  assert_agreement(SCOPES);
}

TEST(locks) {
  assert_agreement(LOCKS);
  assert_agreement(LOCKS | SCOPES);
}

TEST(counted_barriers) {
  assert_agreement(COUNTED_BARRIERS);
  assert_agreement(COUNTED_BARRIERS | LOCKS | SCOPES);
}

TEST(explicit_barriers) {
  assert_agreement(EXPLICIT_BARRIERS);
  assert_agreement(EXPLICIT_BARRIERS | COUNTED_BARRIERS | SCOPES);
}

TEST(several_grids) {
  assert_agreement(SEVERAL_GRIDS);
  assert_agreement(SEVERAL_GRIDS | COUNTED_BARRIERS | SCOPES);
}

TEST(sizes_and_strengths) {
  assert_agreement(MIXED_ACCESSES);
  assert_agreement(MIXED_ACCESSES | LOCKS | SCOPES);
}

TEST(shared_memory) {
  assert_agreement(SHARED_MEMORY | SEVERAL_GRIDS | SCOPES);
}

TEST(unknown_instructions) {
  assert_agreement(UNKNOWNS | COUNTED_BARRIERS);
}

TEST(everything_at_once) {
  assert_agreement(EVERYTHING);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      LISTED(fences_and_flags),
      LISTED(scopes),
      LISTED(locks),
      LISTED(counted_barriers),
      LISTED(explicit_barriers),
      LISTED(several_grids),
      LISTED(sizes_and_strengths),
      LISTED(shared_memory),
      LISTED(unknown_instructions),
      LISTED(everything_at_once),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
