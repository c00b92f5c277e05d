// Says who waits for whom.
#include "verifier/judge/evidence.h"
#include "verifier/sim/machine/machine.h"
#include "verifier/watch/operations.h"

#include <inttypes.h>

static StalledThreads *waiters_in(Arena *arena, Stall *stall, const PlannedLoop *loop,
                                  const SeenLaunch *launch) {
  EACH (waiters, *stall)
    if (waiters->loop == loop && waiters->launch == launch)
      return waiters;
  PUSH(arena, *stall, (StalledThreads){loop, launch, .count = 0});
  return &LAST(*stall);
}

static void add_sample(Arena *arena, Machine *machine, StalledThreads *waiters, const Warp *warp,
                       unsigned lane) {
  const uint32_t *sizes = waiters->launch->record.grid;
  uint64_t rank = warp->block->rank;
  PolledWord poll = warp->polls[lane].op && warp->polls[lane].op->wait == waiters->loop
                        ? warp->polls[lane]
                        : (PolledWord){0};
  const Allocation *allocation = find_allocation(&machine->memory, poll.address);
  waiters->reads_host_memory |= allocation && allocation->record.is_on_host;
  if (!waiters->samples.count && machine->recorder && window_of(poll.address) == IN_SHARED)
    waiters->mbarrier =
        mbarrier_seen(machine->recorder, warp->block->grid->number, warp->block->number,
                      warp->block->rank_in_cluster << RANK_SHIFT | offset_in_block(poll.address));
  // A few more show a stale value, if the first have none.
  if (waiters->samples.count < (poll.seen == poll.actual ? 1UL : 2UL) * SAMPLES_PER_WAIT)
    PUSH(arena, waiters->samples,
         (WaitSample){0,
                      {(uint32_t)(rank % sizes[0]), (uint32_t)(rank / sizes[0] % sizes[1]),
                       (uint32_t)(rank / sizes[0] / sizes[1])},
                      thread_of(warp, lane),
                      poll.address,
                      poll.seen,
                      poll.seen,
                      poll.actual});
}

Stall gather_stall(Arena *arena, Machine *machine) {
  Stall stall = {0};
  EACH_WARP (warp, machine) {
    EACH_LANE (lane, warp->idle & warp->alive) {
      StalledThreads *waiters =
          waiters_in(arena, &stall, warp->waits[lane]->wait, warp->block->grid->launch);
      waiters->count++;
      add_sample(arena, machine, waiters, warp, lane);
    }
  }
  return stall;
}

// The threads that are blocked at one instruction, with those of the first block by name.
typedef struct {
  const SimOp *op;
  PathState state;
  const ThreadBlock *block;
  uint32_t threads[MOST_WARPS];
  unsigned long count, named;
} Blocked;
typedef VEC(Blocked) Blockage;

static void add_blocked(Arena *arena, Blockage *all, const Warp *warp, const LanePath *path) {
  Lanes lanes = path->lanes & ~warp->idle;
  if (!lanes)
    return;
  Blocked *same = NULL;
  EACH (blocked, *all)
    same = blocked->op == op_at(path) && blocked->state == path->state ? blocked : same;
  if (!same) {
    PUSH(arena, *all, (Blocked){op_at(path), path->state, .block = warp->block});
    same = &LAST(*all);
  }
  same->count += (unsigned long)__builtin_popcount(lanes);
  if (same->block == warp->block) {
    same->threads[warp->index] |= lanes;
    same->named += (unsigned long)__builtin_popcount(lanes);
  }
}

static const char *describe_blocked(Arena *arena, const Blocked *blocked) {
  static const char *const causes[] = {
      [PATH_RUNS] = "for the spinning lanes of the same warp to give way, at",
      [PATH_AT_JOIN] = "for the spinning lanes of the same warp to reconverge, at",
      [PATH_AT_BARRIER] = "for the rest of the block at the barrier at",
      [PATH_AT_COLLECTIVE] = "for the other lanes of the mask at the collective at",
      [PATH_IS_HELD] = "for the rest of the cluster, the warpgroup or the earlier grid, at"};
  const SeenLaunch *launch = blocked->block->grid->launch;
  const SimOp *op = blocked->op;
  while (!op->statement && op->kind != OP_LEAVE && op->kind != OP_EXIT)
    op++;
  // The exit that closes a function stands for no statement.
  while (!op->statement)
    op--;
  Span place = source_place(launch->plan, op->statement->location);
  return arena_printf(
      arena, "%s of block %s%s wait%s %s %s", describe_thread_set(arena, blocked->threads),
      describe_index(arena, (uint32_t)blocked->block->rank, launch->record.grid),
      blocked->count > blocked->named
          ? arena_printf(arena, ", and %lu more,", blocked->count - blocked->named)
          : "",
      blocked->count == 1 ? "s" : "", causes[blocked->state], describe_line(arena, place));
}

void note_blockage(const Machine *machine) {
  enum { MOST_PLACES = 4 };
  Arena *arena = machine->arena;
  Observation *run = machine->observation;
  Blockage all = {0};
  EACH_WARP (warp, machine)
    for (const LanePath *path = warp->paths; path < warp->paths + warp->path_count; path++)
      add_blocked(arena, &all, warp, path);
  const char *text = "";
  for (size_t i = 0; i < all.count && i < MOST_PLACES; i++)
    text = arena_printf(arena, "%s%s; ", text, describe_blocked(arena, &all.items[i]));
  if (all.count && all.items->op->statement)
    run->blocked_at =
        source_place(all.items->block->grid->launch->plan, all.items->op->statement->location);
  EACH (blocked, all) {
    if (blocked->state != PATH_AT_BARRIER || !barrier_count(&blocked->op->statement->instruction))
      continue;
    run->counted_barrier = blocked->op->statement;
    run->blocked_launch = blocked->block->grid->launch;
  }
  EACH (grid, machine->grids)
    if ((*grid)->started < block_count((*grid)->launch))
      text =
          arena_printf(arena, "%s%" PRIu64 " blocks of %s wait for room on the %d modelled SMs; ",
                       text, block_count((*grid)->launch) - (*grid)->started,
                       describe_launch(arena, (*grid)->launch), SIM_MULTIPROCESSORS);
  run->blockage =
      arena_printf(arena, "%sno thread that can run changes what any waiting thread reads", text);
}
