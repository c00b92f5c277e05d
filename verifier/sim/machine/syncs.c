// Barriers and warp collectives. A thread that has ended is never waited for.
#include "verifier/sim/machine/machine.h"

#include <string.h>

static Step step_of(Machine *machine, Warp *warp, const LanePath *path) {
  return (Step){machine, warp, path->frame, op_at(path), path->lanes};
}

static void go_on(const Step *step, LanePath *path) {
  log_departure(step);
  path->state = PATH_RUNS;
  path->barrier = 0;
  path->pc++;
}

static bool has_come(const Warp *warp, unsigned id) {
  return warp->at_barrier[id] && !(warp->alive & ~warp->at_barrier[id]);
}

static void release_warp(Machine *machine, Warp *warp, unsigned id, Barrier barrier) {
  warp->at_barrier[id] = 0;
  for (LanePath *path = warp->paths; path < warp->paths + warp->path_count; path++) {
    if (path->state != PATH_AT_BARRIER || path->barrier != id)
      continue;
    Step step = step_of(machine, warp, path);
    uint64_t result = has(step.op, Q_POPC)  ? barrier.votes
                      : has(step.op, Q_AND) ? barrier.votes == barrier.voters
                                            : barrier.votes > 0;
    EACH_LANE (lane, step.op->output_count ? path->lanes : 0)
      row_of(path->frame, step.op->out[0])[lane] = result;
    go_on(&step, path);
  }
  settle_paths(warp);
}

static bool waits_at(const Warp *warp, unsigned id) {
  for (const LanePath *path = warp->paths; path < warp->paths + warp->path_count; path++)
    if (path->state == PATH_AT_BARRIER && path->barrier == id)
      return true;
  return false;
}

// A warp counts for 32 once all its lanes have come. One that only arrives may come again.
static void try_barrier(Machine *machine, ThreadBlock *block, unsigned id) {
  unsigned come = 0;
  for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
    if (!has_come(warp, id))
      continue;
    if (waits_at(warp, id)) {
      come++;
    } else {
      warp->at_barrier[id] = 0;
      block->barriers[id].warps_gone_on++;
    }
  }
  Barrier barrier = block->barriers[id];
  come += barrier.warps_gone_on;
  if (!come ||
      come * WARP_SIZE < (barrier.expected ? barrier.expected : block->warps_alive * WARP_SIZE))
    return;
  block->barriers[id] = (Barrier){0};
  for (unsigned i = 0; i < block->warp_count; i++)
    if (has_come(&block->warps[i], id))
      release_warp(machine, &block->warps[i], id, barrier);
}

void arrive_at_barrier(const Step *step, LanePath *path) {
  const SimOp *op = step->op;
  Warp *warp = step->warp;
  unsigned first = (unsigned)__builtin_ctz(step->lanes);
  unsigned id = (unsigned)row_of(step->frame, op->in[0])[first] % BARRIER_COUNT;
  Barrier *barrier = &warp->block->barriers[id];
  barrier->expected = (unsigned)row_of(step->frame, op->in[1])[first];
  EACH_LANE (lane, op->output_count ? step->lanes : 0) {
    barrier->voters++;
    barrier->votes += (unsigned)(row_of(step->frame, op->in[2])[lane] & 1);
  }
  log_arrival(step);
  warp->at_barrier[id] |= step->lanes;
  warp->block->used_barriers |= 1U << id;
  path->state = PATH_AT_BARRIER;
  path->barrier = (uint8_t)id;
  if (has(op, Q_ARRIVE))
    go_on(step, path);
  try_barrier(step->machine, warp->block, id);
}

// What the waiting lanes brought, read before any result can replace it.
typedef struct {
  Lanes lanes;
  const SimOp *ops[WARP_SIZE];
  Lanes masks[WARP_SIZE], groups[WARP_SIZE];
  uint64_t values[WARP_SIZE];
} Gathering;

static Lanes lanes_matching(const Gathering *gathering, Lanes group, uint64_t value,
                            unsigned bits) {
  Lanes matching = 0;
  EACH_LANE (lane, group)
    matching |= (Lanes)!low_bits(gathering->values[lane] ^ value, bits) << lane;
  return matching;
}

// The second result is a predicate.
static void compute_results(const Gathering *gathering, const Step *step, unsigned lane,
                            uint64_t results[2]) {
  const SimOp *op = step->op;
  Lanes group = gathering->groups[lane];
  unsigned first = (unsigned)__builtin_ctz(group);
  bool is_valid = false;
  if (op->part == WARP_SHUFFLE) {
    unsigned source =
        shuffle_source(op->variant, lane, (uint32_t)row_of(step->frame, op->in[2])[lane],
                       (uint32_t)row_of(step->frame, op->in[3])[lane], &is_valid);
    results[0] = group >> source & 1 ? gathering->values[source] : 0;
    results[1] = is_valid;
  } else if (op->part == WARP_VOTE) {
    Lanes ayes = lanes_matching(gathering, group, 1, 1);
    results[0] = has(op, Q_BALLOT) ? ayes
                 : has(op, Q_ANY)  ? ayes != 0
                                   : ayes == group || (has(op, Q_UNI) && !ayes);
  } else if (op->part == WARP_MATCH) {
    Lanes alike = lanes_matching(gathering, group, gathering->values[lane], op->type.bits);
    results[1] = alike == group;
    results[0] = has(op, Q_ANY) || results[1] ? alike : 0;
  } else if (op->part == WARP_REDUCE) {
    results[0] = gathering->values[first];
    EACH_LANE (other, group & (group - 1))
      results[0] =
          op->scalar(op, (const uint64_t[MOST_INPUTS]){results[0], gathering->values[other]});
  } else {
    results[0] = first;
    results[1] = lane == first;
  }
}

// From sm_70 on, lanes may meet at two instructions, if those are of one kind and have one mask.
static Lanes find_ready_lanes(Gathering *gathering, Lanes alive) {
  Lanes ready = 0;
  for (Lanes left = gathering->lanes; left;) {
    unsigned first = (unsigned)__builtin_ctz(left);
    const SimOp *op = gathering->ops[first];
    Lanes group = 0;
    EACH_LANE (lane, left)
      group |= (Lanes)(gathering->masks[lane] == gathering->masks[first] &&
                       gathering->ops[lane]->part == op->part &&
                       gathering->ops[lane]->variant == op->variant)
               << lane;
    left &= ~group;
    ready |= gathering->masks[first] & alive & ~group ? 0 : group;
    EACH_LANE (lane, group)
      gathering->groups[lane] = group;
  }
  return ready;
}

static void try_collectives(Machine *machine, Warp *warp) {
  Gathering gathering = {0};
  unsigned count = warp->path_count;
  for (const LanePath *path = warp->paths; path < warp->paths + count; path++) {
    EACH_LANE (lane, path->state == PATH_AT_COLLECTIVE ? path->lanes : 0) {
      const SimOp *op = gathering.ops[lane] = op_at(path);
      gathering.lanes |= 1U << lane;
      gathering.masks[lane] = (Lanes)row_of(path->frame, op->in[0])[lane];
      gathering.values[lane] = row_of(path->frame, op->in[1])[lane];
    }
  }
  Lanes ready = find_ready_lanes(&gathering, warp->alive);
  for (unsigned i = 0; i < count; i++) {
    if (!(warp->paths[i].lanes & ready))
      continue;
    if (op_at(&warp->paths[i])->part == WARP_MATRIX && warp->paths[i].lanes & ready & -ready)
      run_matrix(&(Step){machine, warp, warp->paths[i].frame, op_at(&warp->paths[i]), ready});
    LanePath *path = split_off(warp, &warp->paths[i], warp->paths[i].lanes & ready);
    Step step = step_of(machine, warp, path);
    EACH_LANE (lane, step.op->output_count ? path->lanes : 0) {
      uint64_t results[MOST_OUTPUTS] = {0};
      compute_results(&gathering, &step, lane, results);
      for (unsigned j = 0; j < step.op->output_count; j++)
        row_of(path->frame, step.op->out[j])[lane] = results[j];
    }
    go_on(&step, path);
  }
  settle_paths(warp);
}

// The commonest case: all lanes of the warp come together, and name each other.
static bool meets_at_once(const Step *step) {
  const uint64_t *masks = row_of(step->frame, step->op->in[0]);
  uint64_t differences = 0;
  for (unsigned lane = 0; lane < WARP_SIZE; lane++)
    differences |= ~masks[lane];
  return step->lanes == UINT32_MAX && !(uint32_t)differences;
}

static void shuffle_whole_warp(const Step *step) {
  const SimOp *op = step->op;
  const uint64_t *values = row_of(step->frame, op->in[1]), *wanted = row_of(step->frame, op->in[2]),
                 *clamps = row_of(step->frame, op->in[3]);
  Row results[2];
  for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
    bool is_valid = false;
    results[0][lane] = values[shuffle_source(op->variant, lane, (uint32_t)wanted[lane],
                                             (uint32_t)clamps[lane], &is_valid)];
    results[1][lane] = is_valid;
  }
  for (unsigned i = 0; i < op->output_count && i < COUNT_OF(results); i++)
    memcpy(row_of(step->frame, op->out[i]), results[i], sizeof(Row));
}

void arrive_at_collective(const Step *step, LanePath *path) {
  if (step->op->part != WARP_MATRIX)
    log_arrival(step);
  SimCollective kind = step->op->part;
  if ((kind != WARP_SHUFFLE && kind != WARP_SYNC) || !meets_at_once(step)) {
    path->state = PATH_AT_COLLECTIVE;
    try_collectives(step->machine, step->warp);
    return;
  }
  if (kind == WARP_SHUFFLE)
    shuffle_whole_warp(step);
  go_on(step, path);
}

void recount_arrivals(Machine *machine, Warp *warp) {
  ThreadBlock *block = warp->block;
  if (warp->alive)
    try_collectives(machine, warp);
  recount_cluster(block);
  EACH_LANE (id, block->used_barriers)
    try_barrier(machine, block, id);
}
