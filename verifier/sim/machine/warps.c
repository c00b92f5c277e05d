// Runs one warp for a turn. Under both schedules, lanes that part wait for each other at the
// post-dominator. With independent threads, they give up once the others spin or block.
#include "verifier/judge/evidence.h"
#include "verifier/sim/machine/machine.h"

#include <fenv.h>

enum { TURNS_BEFORE_GIVING_UP = 16, TIMES_TO_HOLD_BACK = 12 };

typedef enum {
  GOES_ON,
  HAS_CHANGED_PATHS,
  YIELDS, // It waits for others to act.
} Outcome;

uint64_t next_random(Machine *machine) {
  uint64_t mixed = machine->random += GOLDEN_RATIO;
  mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
  mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
  return mixed ^ mixed >> 31;
}

static void compute(const Step *step) {
  const SimOp *op = step->op;
  const uint64_t *a = row_of(step->frame, op->in[0]), *b = row_of(step->frame, op->in[1]),
                 *c = row_of(step->frame, op->in[2]), *d = row_of(step->frame, op->in[3]);
  uint64_t *results = row_of(step->frame, op->out[0]);
  if (op->vector && step->lanes == step->warp->alive) {
    op->vector(op, a, b, c, results);
    return;
  }
  if (op->vector && step->lanes & (step->lanes - 1)) {
    Row all;
    op->vector(op, a, b, c, all);
    copy_lanes(results, all, step->lanes);
    return;
  }
  Scalar *scalar = op->scalar;
  if (op->rounding)
    fesetround(op->rounding);
  EACH_LANE (lane, step->lanes)
    results[lane] = scalar(op, (const uint64_t[]){a[lane], b[lane], c[lane], d[lane]});
  if (op->rounding)
    fesetround(FE_TONEAREST);
}

// Which side goes first is the compiler's choice, so each seed takes the other than the last.
static Outcome branch(const Step *step, LanePath *path) {
  if (step->lanes == path->lanes) {
    path->pc = step->op->target;
    return GOES_ON;
  }
  expect_join(step->warp, path, step->op->join);
  bool jumpers_go_first = step->machine->seed % 2;
  LanePath *first =
      split_off(step->warp, path, jumpers_go_first ? step->lanes : path->lanes & ~step->lanes);
  (jumpers_go_first ? path : first)->pc++;
  (jumpers_go_first ? first : path)->pc = step->op->target;
  return HAS_CHANGED_PATHS;
}

static void choose_case(const Step *step, LanePath *path) {
  const uint64_t *indices = row_of(step->frame, step->op->in[0]);
  unsigned first = (unsigned)__builtin_ctz(step->lanes);
  Lanes alike = 0;
  EACH_LANE (lane, step->lanes)
    alike |= (Lanes)((uint32_t)indices[lane] == (uint32_t)indices[first]) << lane;
  if ((uint32_t)indices[first] >= step->op->targets.count) {
    stop_with_fault(step, first, STATUS_ILLEGAL_ADDRESS, "jumps past the end of a table");
    return;
  }
  if (alike != path->lanes)
    expect_join(step->warp, path, step->op->join);
  split_off(step->warp, path, alike)->pc = step->op->targets.items[(uint32_t)indices[first]];
}

static void end_threads(const Step *step, LanePath *path) {
  Warp *warp = step->warp;
  log_arrival(step);
  end_path(warp, path);
  warp->block->warps_alive -= !warp->alive;
  step->machine->exits++;
  recount_arrivals(step->machine, warp);
}

static void report_lack(const Step *step) {
  Arena *arena = step->machine->arena;
  const WatchPlan *plan = step->warp->block->grid->launch->plan;
  const PtxStatement *statement = step->op->statement;
  stop_for_lack(step->machine,
                arena_printf(arena, "the instruction '%.*s' at %s",
                             (int)(statement->opcode_end - statement->opcode_begin),
                             plan->ptx.text + statement->opcode_begin,
                             describe_line(arena, source_place(plan, statement->location))));
}

static void fill(const Step *step, uint64_t value) {
  EACH_LANE (lane, step->lanes)
    row_of(step->frame, step->op->out[0])[lane] = value;
}

// These take a whole path, and move it on by themselves.
static void run_control(const Step *step, LanePath *path) {
  switch (step->op->kind) {
  case OP_BARRIER:
    arrive_at_barrier(step, path);
    break;
  case OP_COLLECTIVE:
    arrive_at_collective(step, path);
    break;
  case OP_SWITCH:
    choose_case(step, path);
    break;
  case OP_CALL:
    run_call(step, path);
    break;
  case OP_LEAVE:
    run_leave(step, path);
    break;
  case OP_EXIT:
    end_threads(step, path);
    break;
  case OP_TRAP:
    stop_with_fault(step, (unsigned)__builtin_ctz(step->lanes), STATUS_LAUNCH_FAILURE, "traps");
    break;
  default:
    report_lack(step);
  }
}

static Outcome run_op(const Step *step, LanePath *path) {
  Machine *machine = step->machine;
  const SimOp *op = step->op;
  Outcome outcome = GOES_ON;
  switch (op->kind) {
  case OP_COMPUTE:
    compute(step);
    break;
  case OP_SPECIAL:
    read_special(step);
    break;
  case OP_FRAME:
    fill(step, address_in(IN_LOCAL, step->frame->base + (uint64_t)op->offset));
    break;
  case OP_ACTIVE_MASK:
    fill(step, step->lanes);
    break;
  case OP_LOAD:
  case OP_STORE:
  case OP_ATOMIC:
    if (op->is_held_back && step->warp->times_held_back++ < TIMES_TO_HOLD_BACK)
      return YIELDS;
    run_access(step);
    break;
  case OP_GATED_READ:
    log_gated_read(step);
    break;
  case OP_PENDING_COUNT:
    count_pending(step);
    break;
  case OP_ASYNC:
  case OP_CLUSTER_BARRIER:
    if ((op->kind == OP_ASYNC ? run_async : pass_cluster_barrier)(step))
      break;
    path->state = PATH_IS_HELD;
    return YIELDS;
  case OP_TEXTURE:
    run_texture(step);
    break;
  case OP_FENCE:
    // The host must see the data before the flag.
    if (machine->memory.borrowed_count)
      return_registered_memory(machine);
    log_arrival(step);
    log_departure(step);
    break;
  case OP_BRANCH:
    return branch(step, path);
  case OP_SLEEP:
    outcome = YIELDS;
    break;
  case OP_TURN:
    outcome = pass_turn(step) ? YIELDS : GOES_ON;
    break;
  case OP_VISIT:
    step->frame->code->is_visited[op->target] = true;
    break;
  case OP_MARK:
    machine->observation->reached[op->finding - machine->report->findings.items] = true;
    break;
  default:
    run_control(step, path);
    return HAS_CHANGED_PATHS;
  }
  path->pc++;
  return outcome;
}

static Lanes lanes_passing_guard(const LanePath *path, const SimOp *op) {
  Lanes holding = lanes_set_in(row_of(path->frame, op->guard));
  return path->lanes & (op->is_guard_negated ? ~holding : holding);
}

// GOES_ON means that the turn has run out.
static Outcome run_path(Machine *machine, Warp *warp, LanePath *path, unsigned quantum) {
  const Join *join = &warp->joins[path->join];
  uint32_t join_pc = path->join && join->frame == path->frame ? join->pc : NO_PC;
  uint64_t width = (uint64_t)__builtin_popcount(path->lanes);
  warp->moved |= path->lanes;
  Outcome outcome = GOES_ON;
  for (; outcome == GOES_ON && warp->steps < quantum && !machine->has_stopped; warp->steps++) {
    if (path->pc == join_pc) {
      path->state = PATH_AT_JOIN;
      return HAS_CHANGED_PATHS;
    }
    const SimOp *op = op_at(path);
    Step step = {machine, warp, path->frame, op,
                 op->is_guarded ? lanes_passing_guard(path, op) : path->lanes};
    machine->instructions += op->is_counted ? width : 0;
    if (warp->products.are_pending && step.lanes)
      follow_sums(&step);
    if (step.lanes)
      outcome = run_op(&step, path);
    else
      path->pc++;
  }
  return outcome;
}

static void retry_if_held(Machine *machine, Warp *warp, LanePath *path) {
  if (path->state != PATH_IS_HELD)
    return;
  const SimOp *op = op_at(path);
  path->state = PATH_RUNS;
  machine->has_yielded |=
      run_op(&(Step){machine, warp, path->frame, op,
                     op->is_guarded ? lanes_passing_guard(path, op) : path->lanes},
             path) == YIELDS;
}

static LanePath *choose_path(Warp *warp, Lanes passed_over) {
  for (unsigned i = warp->path_count; i--;)
    if (warp->paths[i].state == PATH_RUNS && warp->paths[i].lanes & ~passed_over)
      return &warp->paths[i];
  return NULL;
}

// Lanes may wait in a loop that looks busy, such as one with a time-out.
static void share_time(Warp *warp) {
  LanePath *last = choose_path(warp, 0);
  if (last) {
    LanePath moved = *last;
    for (; last > warp->paths; last--)
      last[0] = last[-1];
    *last = moved;
  }
  if (warp->path_count > 1 && ++warp->turns_in_a_row >= TURNS_BEFORE_GIVING_UP)
    give_up_join(warp);
}

void run_warp(Machine *machine, Warp *warp, unsigned quantum) {
  bool is_independent = machine->schedule == SCHEDULE_NATIVE;
  Lanes yielded = 0;
  if (warp->copies.count)
    land_copies(&(Step){machine, warp, .lanes = UINT32_MAX}, PTX_MBARRIER_QUEUE, ALL_GROUPS);
  for (LanePath *path = warp->paths; path < warp->paths + warp->path_count; path++)
    retry_if_held(machine, warp, path);
  for (warp->steps = 0; warp->steps < quantum && !machine->has_stopped;) {
    LanePath *path = choose_path(warp, yielded);
    if (!path && give_up_join(warp))
      continue;
    if (!path)
      return;
    uint64_t changes = machine->changes;
    Lanes lanes = path->lanes;
    Outcome outcome = run_path(machine, warp, path, quantum);
    machine->has_yielded |= outcome == YIELDS;
    if (outcome == YIELDS && !is_independent)
      return;
    yielded = (changes == machine->changes ? yielded : 0) | (outcome == YIELDS ? lanes : 0);
    if (outcome == HAS_CHANGED_PATHS)
      settle_paths(warp);
  }
  machine->has_spent_turn = true;
  if (is_independent)
    share_time(warp);
}
