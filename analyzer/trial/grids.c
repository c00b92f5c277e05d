// Runs one scenario: finds a block that fits the kernel, and runs a few such blocks of the grid.
#include "analyzer/trial/run.h"

#include "common/report/coverage.h"

#include <string.h>

// A loop's steps last about a millisecond.
enum { STEPS_OF_A_LOOP = 300000, STEPS_OF_A_REPEATED_LOOP = 20000 };
enum { STEPS_OF_A_COSTLY_BLOCK = 3000000, MOST_CHOICES = 3 };

static void take_shape(TrialRun *run, const BlockShape *shape) {
  memcpy(run->block_size, shape->size, sizeof run->block_size);
  run->ground = shape->ground;
  run->knows_shape = shape->ground == SHAPE_IS_KNOWN;
  run->size = volume_of(shape->size, LARGEST_BLOCK + 1);
  run->is_misshapen = run->size > LARGEST_BLOCK;
  run->warps = (run->size + WARP_SIZE - 1) / WARP_SIZE;
}

static void run_one_block(TrialRun *run, unsigned block) {
  Arena scratch = {0};
  run->arena = &scratch;
  run->block = block;
  run->columns = NEW_ARRAY(&scratch, Column, run->graph->values.count);
  run->visits = NEW_ARRAY(&scratch, Visit, run->graph->blocks.count);
  run->threads = NEW_ARRAY(&scratch, TrialThread, run->size);
  run->now = run->epoch = run->grid_epoch = run->absentees = 0;
  run->open.count = run->open.capacity = 0;
  run->open.items = NULL;
  run->records = (__typeof__(run->records)){0};
  run->contents = (Map){0};
  memset(run->learning, 0, sizeof run->learning);
  run->has_arrived_at_grid = run->is_abandoned = false;
  run->steps_left = STEPS_OF_A_BLOCK;
  run->steps_of_a_loop = run->plan->subject->is_like_earlier_ones || block
                             ? STEPS_OF_A_REPEATED_LOOP
                             : STEPS_OF_A_LOOP;
  begin_block(run);
  run_block_of_threads(run);
  end_block(run);
  run->plan->spare_steps -= STEPS_OF_A_BLOCK - run->steps_left;
  const char *scenario = describe_scenario(run);
  if (!block && !run->choices && !lists_text(run->found->coverage.scenarios, scenario))
    PUSH(run->graph->arena, run->found->coverage.scenarios, scenario);
  EACH (conflict, run->found->conflicts)
    conflict->scenario = conflict->scenario ? conflict->scenario : scenario;
  EACH (absence, run->found->absences)
    absence->scenario = absence->scenario ? absence->scenario : scenario;
  arena_free(&scratch);
}

// The first block, its neighbours and the last.
static void run_grid(TrialRun *run) {
  const uint32_t *sizes = run->grid_size;
  uint64_t count = (uint64_t)sizes[0] * sizes[1] * sizes[2];
  unsigned last = (unsigned)(count < INT32_MAX ? count : INT32_MAX) - 1, syncs = 0;
  bool compares = (run->plan->watches_global && !run->variation.size) || run->plan->syncs_grid;
  bool has_second = compares || (run->plan->branches_by_block && count == 3);
  const unsigned blocks[] = {0, has_second, compares && sizes[0] > 1 ? sizes[0] : 0,
                             compares || run->plan->branches_by_block ? last : 0};
  Arena memory = {0};
  run->memory = &memory;
  run->runs_all_blocks = count <= 3 && sizes[0] == count;
  // A block has steps of its own, and the end of the graph's would jump past its arenas.
  Graph *graph = run->plan->subject->graph;
  Budget *budget = graph->budget;
  graph->budget = NULL;
  begin_grid(run);
  run->is_inexact = false;
  for (size_t i = 0; i < COUNT_OF(blocks) && !run->is_misshapen && !run->plan->wants_values; i++) {
    if (i && (blocks[i] <= run->block || blocks[i] > last))
      continue;
    bool was_costly = i && run->steps_left < STEPS_OF_A_BLOCK - STEPS_OF_A_COSTLY_BLOCK;
    if (was_costly && run->plan->subject->is_like_earlier_ones) {
      give_up(run, GAP_SHAPE, (Place){0}, "only the first block of this instantiation was tried");
      break;
    }
    if (was_costly && run->block)
      break;
    run_one_block(run, blocks[i]);
    if (i && run->grid_epoch != syncs && !run->is_inexact) {
      bool has_fewer = run->grid_epoch < syncs;
      add_absence(run, (Absence){run->last_grid_sync,
                                 ABSENT_BLOCK,
                                 NULL,
                                 {has_fewer ? 0 : blocks[i], 0},
                                 .absent = {has_fewer ? blocks[i] : 0, 0}});
    }
    syncs = i ? syncs : run->grid_epoch;
    if (run->steps_left <= 0)
      break;
  }
  graph->budget = budget;
  arena_free(&memory);
}

// Data is chosen anew as long as that may lead to code that has not run.
static void run_choices(TrialRun *run) {
  run->conflicts = (Map){0};
  run->logs = NEW_ARRAY(run->graph->arena, BlockLog, run->graph->blocks.count);
  run->was_compared = NEW_ARRAY(run->graph->arena, bool, run->graph->values.count);
  run->plan->wants_values = run->fills_an_array = run->leaves_an_array = false;
  run->settings.count = 0;
  for (run->choices = 0; run->choices < MOST_CHOICES; run->choices++) {
    for (unsigned way = 0; way <= run->has_choices && !run->is_misshapen; way++) {
      run->takes_other_way = way;
      run_grid(run);
    }
    if (!run->has_chosen_data || run->is_misshapen || run->plan->wants_values ||
        run->plan->spare_steps <= 0 || !has_unreached_work(run))
      break;
  }
}

size_t run_scenario(TrialRun *run, BlockShapes shapes, size_t first, Trial *found) {
  run->found = found;
  for (size_t at = first; at < shapes.count; at++) {
    take_shape(run, &shapes.items[at]);
    do {
      *found = (Trial){0};
      run_choices(run);
      if (run->plan->wants_values)
        find_loops_that_matter(run->plan);
    } while (run->plan->wants_values && !run->is_misshapen);
    if (!run->is_misshapen)
      return at;
  }
  *found = (Trial){.coverage.status = COVERAGE_UNCHECKED};
  give_up(run, GAP_SHAPE, (Place){0},
          "no block that was tried fits its arrays, masks and assertions");
  return shapes.count;
}
