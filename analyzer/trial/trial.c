// Runs each scenario under two sets of guesses, and keeps what both agree on.
#include "analyzer/trial/run.h"

#include "common/report/coverage.h"

enum { SPARE_STEPS = 8000000, MOST_PINS = 6, SMALL_BLOCK = 64, SMALLEST_SIZE = 8 };

// One scenario, with its first set of guesses.
typedef struct {
  TrialRun run; // As it ended.
  Trial found;
  BlockShapes shapes;
  size_t shape;
} Opinion;

// A guessed block may be larger than the kernel allows for, unless the kernel shows that it expects
// several warps.
static bool suits_several_warps(const TrialRun *run) {
  return run->ground || run->plan->has_barrier || run->fills_an_array || run->variation.size ||
         uses_special(run->graph, SPECIAL_BLOCK_SIZE) || names_later_warps(run->graph);
}

// One cell is written for all to read, by code that does nothing to keep even one warp in order.
static bool is_bare_broadcast(const TrialRun *run, const Conflict *conflict) {
  const Value *store = conflict->accesses[is_write(conflict->accesses[1])],
              *load = conflict->accesses[!is_write(conflict->accesses[1])];
  bool is_bare = !is_write(load) && has_role(run, store, ROLE_SHARED) &&
                 !((store->access | load->access) & ACCESS_VOLATILE) &&
                 !(store->operands[0]->varies & VARIES_BY_THREAD);
  EACH_INSTR (each, run->graph)
    is_bare &= (*each)->op != OP_COLLECTIVE && (*each)->op != OP_BARRIER;
  return is_bare;
}

// The last pass of a reduction works in place, on a grid that has shrunk to one block.
static bool may_be_one_block_in_place(const Subject *subject, const Value *access) {
  const Value *root = address_root(access->operands[0]);
  if (!subject->shape || subject->shape->grid[0] || root->op != OP_PARAMETER)
    return false;
  EACH (known, subject->shape->arguments)
    if (known->is_alias && known->number == root->number)
      return true;
  return false;
}

static bool is_shape_proof(const TrialRun *run, const Conflict *conflict) {
  Value *const *accesses = conflict->accesses;
  if (conflict->distance == SCOPE_DEVICE &&
      may_be_one_block_in_place(run->plan->subject, accesses[0]))
    return false;
  if (run->knows_shape)
    return true;
  // A kernel that never asks which thread it is may be meant for one.
  if (conflict->distance < SCOPE_DEVICE)
    return run->plan->tells_threads_apart &&
           (conflict->distance == SCOPE_WARP || suits_several_warps(run) ||
            is_bare_broadcast(run, conflict));
  return !(accesses[0]->operands[0]->varies & accesses[1]->operands[0]->varies & VARIES_BY_BLOCK) ||
         run->ground || uses_special(run->graph, SPECIAL_BLOCK_SIZE);
}

static bool has_conflict(const TrialRun *run, const Conflict *like, Scope distance) {
  bool is_swapped = like->accesses[0]->id > like->accesses[1]->id;
  unsigned key[] = {like->accesses[is_swapped]->id, like->accesses[!is_swapped]->id, distance};
  return map_get(&run->conflicts, key, sizeof key);
}

// In the smaller block of the second opinion, the two threads may be of one warp. Guesses that only
// lead to the accesses need none.
static bool stands(const Opinion *first, const TrialRun *second, Conflict conflict,
                   Scope distance) {
  conflict.distance = distance;
  bool needs_no_second =
      first->run.ground && !conflict.rests_on_sizes && !first->run.broke_contract;
  return has_conflict(&first->run, &conflict, distance) && is_shape_proof(&first->run, &conflict) &&
         (needs_no_second || has_conflict(second, &conflict, distance) ||
          (distance == SCOPE_BLOCK && has_conflict(second, &conflict, SCOPE_WARP)));
}

static void keep_conflict(Trial *kept, Arena *arena, const Conflict *conflict) {
  EACH (known, kept->conflicts) {
    for (unsigned side = 0; side < 2; side++) {
      if (known->accesses[side] != conflict->accesses[0] ||
          known->accesses[!side] != conflict->accesses[1])
        continue;
      *known = conflict->distance > known->distance ? *conflict : *known;
      return;
    }
  }
  PUSH(arena, kept->conflicts, *conflict);
}

static void keep_conflicts(const Opinion *first, const TrialRun *second) {
  const TrialRun *run = &first->run;
  EACH (conflict, first->found.conflicts) {
    Place place = conflict->accesses[is_write(conflict->accesses[1])]->place;
    spend(run->graph, run->found->conflicts.count);
    if ((conflict->distance < SCOPE_BLOCK && stands(first, second, *conflict, SCOPE_BLOCK)) ||
        (conflict->distance < SCOPE_DEVICE && stands(first, second, *conflict, SCOPE_DEVICE)))
      continue;
    if (is_bounded_by_data(run->plan, conflict->accesses[0]) ||
        is_bounded_by_data(run->plan, conflict->accesses[1]))
      give_up(run, GAP_DATA, place, "only the data keeps two threads from meeting here");
    else if (stands(first, second, *conflict, conflict->distance))
      keep_conflict(run->found, run->graph->arena, conflict);
    else
      give_up(run, GAP_SHAPE, place, "two threads meet here for some sizes that were guessed");
  }
}

static void keep_absences(Opinion *first, const Trial *second, bool broke_contract) {
  TrialRun *run = &first->run;
  EACH (absence, first->found.absences) {
    bool is_repeated = false;
    EACH (other, second->absences)
      is_repeated |= other->sync == absence->sync && other->kind == absence->kind;
    // Whoever uses a full mask under a test of threadIdx.y has rows of whole warps.
    is_repeated &=
        absence->sync->scope >= SCOPE_BLOCK || run->knows_shape || run->block_size[0] >= WARP_SIZE;
    if (is_repeated && !(absence->rests_on_sizes && broke_contract))
      add_absence(run, *absence);
    if (!is_repeated ||
        (absence->rests_on_sizes && absence->sync->scope < SCOPE_BLOCK && !broke_contract))
      give_up(run, GAP_SHAPE, absence->sync->place,
              "some threads miss this for some sizes that were guessed");
  }
}

// It has a smaller block, unless something shows that the first was right.
static TrialRun second_opinion(const Opinion *first, Guesses guesses, Trial *found) {
  TrialRun run = first->run;
  *found = first->found;
  if (run.knows_shape && !run.has_guessed)
    return run;
  BlockShapes shapes = first->shapes;
  size_t at = first->shape;
  if (!run.ground && !run.fills_an_array && run.size > SMALL_BLOCK) {
    shapes = block_shapes(run.plan->subject, true);
    while (at + 1 < shapes.count && volume_of(shapes.items[at].size, LARGEST_BLOCK) > SMALL_BLOCK)
      at++;
  }
  run.guesses = guesses;
  if (run.size && run.variation.size >= run.size)
    run.variation.size =
        run.variation.size / run.size * volume_of(shapes.items[at].size, LARGEST_BLOCK);
  if (run_scenario(&run, shapes, at, found) == shapes.count)
    run.conflicts = (Map){0};
  // Sizes that differ do not fit the arrays, so equal ones must do.
  else if (run.variation.size && run.leaves_an_array)
    run.conflicts = first->run.conflicts;
  return run;
}

static void keep_faults(Opinion *first) {
  Trial second;
  first->run.found = first->run.plan->subject->trial;
  if (first->found.conflicts.count && !first->run.variation.is_ragged) {
    TrialRun run = second_opinion(first, GUESSES_ROUND, &second);
    keep_conflicts(first, &run);
  }
  if (first->found.absences.count)
    keep_absences(first, &second, second_opinion(first, GUESSES_ODD_AGAIN, &second).broke_contract);
}

static void add_logs(TrialRun *whole, const TrialRun *part) {
  for (size_t id = 0; id < whole->graph->blocks.count; id++) {
    BlockLog *log = &whole->logs[id];
    const BlockLog *more = &part->logs[id];
    *log = (BlockLog){log->was_reached || more->was_reached,
                      {log->took[0] || more->took[0], log->took[1] || more->took[1]},
                      log->has_split || more->has_split,
                      log->was_skipped || more->was_skipped,
                      log->taint | more->taint};
  }
  for (size_t id = 0; id < whole->plan->value_count; id++)
    whole->was_compared[id] |= part->was_compared[id];
}

// The kernel's threads have cells of their own for the sizes that it is meant for.
static bool overlaps_stores(const Trial *found) {
  EACH (conflict, found->conflicts)
    if (conflict->accesses[0]->op == OP_STORE && conflict->accesses[1]->op == OP_STORE &&
        conflict->rests_on_sizes)
      return true;
  return false;
}

// False if the kernel's own assertions or arrays rule the scenario out.
static bool try_variation(Opinion *base, Variation variation) {
  Opinion opinion = {base->run, .shapes = base->shapes, .shape = base->shape};
  TrialRun *run = &opinion.run;
  run->variation = variation;
  run->broke_contract = false;
  while (variation.most_threads && opinion.shape < opinion.shapes.count &&
         volume_of(opinion.shapes.items[opinion.shape].size, LARGEST_BLOCK) >
             variation.most_threads)
    opinion.shape++;
  opinion.shape = run_scenario(run, opinion.shapes, opinion.shape, &opinion.found);
  if (opinion.shape == opinion.shapes.count || run->steps_left <= 0 ||
      (run->broke_contract && (variation.size || !base->run.broke_contract)) ||
      (variation.size && (run->leaves_an_array || overlaps_stores(&opinion.found))))
    return false;
  Trial *kept = base->run.found;
  merge_coverage(run->graph->arena, &kept->coverage,
                 variation.size ? &(Coverage){.scenarios = opinion.found.coverage.scenarios}
                                : &opinion.found.coverage);
  EACH (pair, opinion.found.handed_over)
    PUSH(run->graph->arena, kept->handed_over, *pair);
  if (!variation.size)
    add_logs(&base->run, run);
  keep_faults(&opinion);
  return true;
}

static void try_variations(Opinion *base) {
  Variations tried = {0};
  Variation pin;
  while (tried.count < MOST_PINS && base->run.plan->spare_steps > 0 &&
         find_pin(&base->run, tried, &pin)) {
    PUSH(base->run.graph->arena, tried, pin);
    try_variation(base, pin);
  }
  const unsigned block = base->run.size, sizes[] = {block, 2 * block, WARP_SIZE, SMALLEST_SIZE};
  for (size_t i = 0;
       base->run.sizes_steer_shared && base->run.plan->spare_steps > 0 && i < COUNT_OF(sizes); i++)
    if ((i < 2 || sizes[i] < block) && try_variation(base, (Variation){.size = sizes[i]}))
      return;
}

const Trial *trial_of(Subject *subject) {
  if (subject->trial)
    return subject->trial;
  Graph *graph = subject->graph;
  Trial *kept = subject->trial = NEW(graph->arena, Trial);
  TrialPlan plan = subject->root->is_kernel ? plan_trial(subject) : (TrialPlan){0};
  if (!plan.has_work)
    return kept;
  plan.spare_steps = subject->is_like_earlier_ones ? SPARE_STEPS / 16 : SPARE_STEPS;
  Opinion base = {{.plan = &plan,
                   .graph = graph,
                   .drawn = NEW_ARRAY(graph->arena, uint8_t, graph->values.count)},
                  .shapes = block_shapes(subject, false)};
  choose_grid(subject, base.run.grid_size);
  base.shape = run_scenario(&base.run, base.shapes, 0, &base.found);
  *kept = (Trial){.handed_over = base.found.handed_over, .coverage = base.found.coverage};
  if (base.shape == base.shapes.count)
    return kept;
  kept->block = base.shapes.items[base.shape];
  kept->suits_several_warps = suits_several_warps(&base.run);
  keep_faults(&base);
  if (base.run.steps_left > 0)
    try_variations(&base);
  record_untried_paths(&base.run);
  place_barriers(subject, kept);
  return kept;
}
