// Chooses the runs of one kernel, and keeps the faults that two sets of sizes agree on.
#include "common/report/coverage.h"
#include "verifier/deep/rig.h"
#include "verifier/judge/evidence.h"
#include "verifier/judge/verdicts.h"
#include "verifier/watch/symptoms.h"

#include <string.h>

// Counted for each thread. The fewest last about a tenth of a second. A kernel that took nvcc long
// gets more.
enum { FEWEST_INSTRUCTIONS = 4000000, MOST_INSTRUCTIONS = 40000000, TIMES_EACH_STATEMENT = 6000 };
enum {
  RUNS_OF_A_KERNEL = 4,
  RUNS_TO_STEER = 8,
  SMALLEST_SIZE = 8,
  LONG_SIZE = 1024,
  SMALLEST_GUESSED_BLOCK = 64
};

typedef struct {
  Rig *rig;
  Kernel *kernel;
  const PlannedKernel *entry;
  int64_t instructions_of_a_run, instructions_left;
  Faults reported;
  CodeReach reach;   // Of the runs that count.
  MadeUpLaunch base; // Of this scenario: the first run that ended, or else the latest that counts.
  bool went_further; // The latest run that counts did.
  bool hangs_as_steered; // The latest run did.
  Coverage coverage;
  const char *obstacle; // Why the latest run did not count, or did not end.
  bool has_ended, has_run;
  bool has_stages;  // It waits for copies or on mbarriers.
  bool has_signals; // It has atomic or volatile accesses.
} Search;

static void note_gap(Search *search, GapKind kind, Span at, const char *message) {
  add_gap(search->rig->arena, &search->coverage,
          (Gap){kind, at.file ? at : search->kernel->at, message});
}

static void confirm_flagged(const Search *search, const Observation *run, const char *launch) {
  Report *report = search->rig->report;
  Attempt attempt = {report, report->files.items->target, NULL, INPUTS_MADE_UP, run, .logged = run};
  EACH (finding, report->findings) {
    if (finding->verdict.status || !needs_log(finding) ||
        !names_kernel(finding, search->entry->function->name))
      continue;
    Verdict verdict = verdict_for(search->rig->arena, &attempt, finding);
    verdict.evidence = arena_printf(search->rig->arena, "%s; the launch was made up: %s",
                                    verdict.evidence, launch);
    if (verdict.status == VERDICT_CONFIRMED)
      finding->verdict = verdict;
  }
}

// False if the run does not count.
static bool try_launch(Search *search, const MadeUpLaunch *inputs, Faults *faults) {
  Rig *rig = search->rig;
  Observation run =
      simulate_launch(rig, search->entry, inputs, (uint64_t)search->instructions_of_a_run);
  search->instructions_left -= run.trouble ? search->instructions_left : (int64_t)run.instructions;
  const char *launch = describe_inputs(rig->arena, inputs),
             *fault = run.launches.items->fault_detail;
  bool is_unfit = !fault && breaks_contract(&run, inputs);
  search->obstacle = run.trouble ? run.trouble
                     : fault     ? arena_printf(rig->arena, "in %s, %s", launch, fault)
                     : is_unfit  ? "no sizes that were made up keep its threads' cells apart"
                     : run.ending == ENDING_HANG
                         ? arena_printf(rig->arena, "%s waits for ever", launch)
                         : "no launch that was made up came to its end in time";
  // Arguments that are changed one at a time may tell a producer and a consumer different things.
  search->hangs_as_steered = run.ending == ENDING_HANG && inputs->changes;
  if (search->hangs_as_steered)
    note_gap(search, GAP_DATA, search->kernel->at,
             "it waits for ever with some arguments that were made up");
  if (fault || is_unfit || search->hangs_as_steered)
    return false;
  search->has_run = true;
  if ((!search->has_ended && !inputs->changes) || !search->base.size)
    search->base = *inputs;
  search->has_ended |= run.ending == ENDING_EXIT;
  PUSH(rig->arena, search->coverage.scenarios, launch);
  search->went_further = extend_reach(&search->reach);
  EACH (seen, run.races)
    if (seen->race.is_doubtful)
      note_gap(search, GAP_INSTRUCTION, place_of_probe(seen->second),
               "only something that is not modelled may order this access");
  if (rig->server.machine.tensor_memory)
    note_gap(search, GAP_INSTRUCTION,
             source_place(rig->module->plan, rig->server.machine.tensor_memory->location),
             "tensor memory is not modelled");
  confirm_flagged(search, &run, launch);
  *faults = faults_in(rig, &run, inputs, search->kernel);
  return true;
}

static bool lists_fault(Faults faults, const Fault *fault) {
  EACH (other, faults)
    if (!strcmp(other->object, fault->object) &&
        (other->finding.at.line == fault->finding.at.line ||
         (other->finding.notes.count &&
          other->finding.notes.items->at.line == fault->finding.at.line)))
      return true;
  return false;
}

// A fault is reported once a second set of sizes shows it.
static void compare_faults(Search *search, Faults faults, Faults *earlier) {
  Faults before = *earlier;
  EACH (fault, faults) {
    if (lists_fault(before, fault))
      report_fault(search->rig, &search->reported, *fault);
    else
      PUSH(search->rig->arena, *earlier, *fault);
  }
}

static void note_lone_faults(Search *search, Faults faults) {
  EACH (fault, faults)
    if (!lists_fault(search->reported, fault))
      note_gap(search, GAP_SHAPE, fault->finding.at,
               "two threads meet here for some sizes that were guessed");
}

// False if no size fits.
static bool try_sizes(Search *search, MadeUpLaunch inputs) {
  const uint32_t *sides = inputs.scenario.block;
  unsigned block = sides[0] * sides[1] * sides[2];
  // A stage is used again only in a long loop, whose step may be several blocks.
  const unsigned sizes[] = {2 * block, search->has_stages ? 16 * block : block,
                            search->has_stages ? 20 * block : 4 * block, WARP_SIZE, SMALLEST_SIZE};
  bool has_sizes = has_argument(&inputs.scenario, ARGUMENT_IS_SIZE) ||
                   has_argument(&inputs.scenario, ARGUMENT_IS_MODE) || inputs.filling == FILL_SIZES;
  Faults earlier = {0};
  bool has_fitted = false;
  for (size_t i = 0; i < (has_sizes ? COUNT_OF(sizes) : 1) && search->instructions_left > 0; i++) {
    Faults faults = {0};
    // A long run may not come as far as the fault that it is to confirm.
    inputs.size = i == 1 && earlier.count && search->has_stages ? 4 * block : sizes[i];
    // A pipeline may count on running at least once.
    if ((i > 2 && (sizes[i] >= block || (search->has_stages && search->has_ended))) ||
        !try_launch(search, &inputs, &faults))
      continue;
    has_fitted = true;
    bool is_open = !earlier.count && !search->has_ended && i < 3;
    if (!has_sizes)
      earlier = faults;
    compare_faults(search, faults, &earlier);
    EACH (fault, earlier)
      is_open |= !lists_fault(search->reported, fault);
    if (!i && search->has_stages && search->has_ended && !search->reported.count)
      continue;
    if (!is_open)
      break;
    // Smaller sizes may let it end.
    i = earlier.count ? i : 2;
  }
  note_lone_faults(search, earlier);
  return has_fitted;
}

static MadeUpLaunch with_modes(MadeUpLaunch inputs) {
  inputs.takes_modes = true;
  return inputs;
}

static bool try_fillings(Search *search, MadeUpLaunch inputs) {
  bool has_fitted = false;
  for (; inputs.filling <= FILL_SIZES &&
         (!has_fitted || !search->has_ended || inputs.scenario.tests_data);
       inputs.filling++) {
    has_fitted |= try_sizes(search, inputs);
    if (!inputs.filling && has_argument(&inputs.scenario, ARGUMENT_IS_MODE))
      has_fitted |= try_sizes(search, with_modes(inputs));
  }
  return has_fitted;
}

// The last resort. Sizes that were made up one by one multiply, and may give two blocks one tile.
static void try_one_block(Search *search, MadeUpLaunch inputs) {
  static const unsigned sizes[] = {256, 128, 64, 16, 4};
  for (unsigned axis = 0; axis < 3; axis++)
    inputs.scenario.grid[axis] = 1;
  inputs.filling = FILL_ZEROES;
  Faults earlier = {0};
  for (size_t i = 0; i < COUNT_OF(sizes) && (!search->has_ended || (i < 3 && earlier.count)); i++) {
    Faults faults = {0};
    inputs.size = sizes[i];
    try_launch(search, &inputs, &faults);
    compare_faults(search, faults, &earlier);
  }
  note_lone_faults(search, earlier);
}

// A second set of sizes is run only to confirm a fault. Returns whether the first came further than
// any run before it.
static bool try_variant(Search *search, MadeUpLaunch inputs) {
  Faults faults = {0}, again = {0};
  bool goes_further = try_launch(search, &inputs, &faults) && search->went_further;
  const unsigned others[] = {2 * inputs.size, inputs.size / 2};
  for (size_t i = 0; i < COUNT_OF(others) && faults.count && !search->reported.count; i++) {
    inputs.size = others[i];
    if (try_launch(search, &inputs, &again))
      compare_faults(search, again, &faults);
  }
  note_lone_faults(search, faults);
  return goes_further;
}

// A block that has all the work to itself goes round its stages, and on from tile to tile.
static void try_long_run(Search *search, MadeUpLaunch inputs) {
  for (unsigned axis = 0; axis < 3; axis++)
    inputs.scenario.grid[axis] = 1;
  inputs.size = LONG_SIZE;
  try_variant(search, inputs);
}

// Changes one argument at a time, and keeps each change that leads further.
static void steer(Search *search) {
  Arena *arena = search->rig->arena;
  MadeUpLaunch inputs = search->base;
  Changes tried = {0}, changes = changes_to_try(&search->reach, &inputs, search->has_ended);
  search->instructions_left = RUNS_TO_STEER * search->instructions_of_a_run;
  for (size_t i = 0;
       i < changes.count && search->instructions_left > 0 && !search->reported.count;) {
    Change change = changes.items[i++];
    if (lists_change(tried, change))
      continue;
    PUSH(arena, tried, change);
    MadeUpLaunch changed = with_change(arena, inputs, change);
    if (!try_variant(search, changed))
      continue;
    inputs = changed;
    changes = changes_to_try(&search->reach, &inputs, search->has_ended);
    i = 0;
  }
  if (!search->reported.count)
    try_long_run(search, inputs);
  if (search->hangs_as_steered && !search->reported.count)
    try_long_run(search, search->base);
}

static void try_scenario(Search *search, Scenario scenario) {
  MadeUpLaunch inputs =
      fit_shape(search->rig, search->entry, scenario, (uint64_t)search->instructions_of_a_run / 2);
  uint32_t *block = inputs.scenario.block, *longest = &block[block[1] > 1];
  unsigned most = search->entry->function->most_threads ? search->entry->function->most_threads
                                                        : SIM_LARGEST_BLOCK;
  for (;; *longest /= 2) {
    uint64_t size = (uint64_t)block[0] * block[1] * block[2];
    if ((size && size <= most && try_fillings(search, inputs)) || inputs.scenario.knows_block ||
        size <= SMALLEST_GUESSED_BLOCK || *longest == 1)
      break;
  }
  if (search->has_run && !search->has_ended && search->has_stages)
    try_one_block(search, inputs);
  if (search->base.size && search->has_stages)
    steer(search);
  search->base.size = 0;
}

// Paths are followed for the sake of locks and flags, which one run does not try out.
static bool is_answered_by_a_run(const Search *search, GapKind kind) {
  if (kind == GAP_PATHS)
    return !search->has_signals;
  return kind != GAP_UNREAD && kind != GAP_TEMPLATE && kind != GAP_DATA && kind != GAP_CONFLICT &&
         kind != GAP_LAUNCH && kind != GAP_HAND_OFF;
}

static void note_unreached(Search *search) {
  Probes unreached = unreached_probes(&search->reach);
  EACH (probe, unreached)
    note_gap(search, GAP_UNREACHED, where_reach_ends(&search->reach, *probe),
             "no launch that was tried comes here");
}

// Each tier answers for itself, so a kernel that either has checked is checked.
static void settle_coverage(Search *search) {
  Arena *arena = search->rig->arena;
  Coverage *instant = &search->kernel->coverage, *deep = &search->coverage;
  deep->was_simulated = search->has_run;
  if (!search->has_ended || !instant->status) {
    merge_coverage(arena, instant,
                   &(Coverage){.scenarios = deep->scenarios, .was_simulated = search->has_run});
    if (instant->status)
      add_gap(arena, instant, (Gap){GAP_DEEP, search->kernel->at, search->obstacle});
    return;
  }
  note_unreached(search);
  Coverage whole = {.scenarios = instant->scenarios};
  EACH (gap, instant->gaps)
    if (!is_answered_by_a_run(search, gap->kind))
      add_gap(arena, &whole, *gap);
  merge_coverage(arena, &whole, deep);
  *instant = whole;
}

static void set_budget(Search *search) {
  const PtxFunction *function = search->entry->function;
  EACH (statement, function->statements) {
    const PtxInstruction *instruction = &statement->instruction;
    search->has_stages |= instruction->async == PTX_AWAIT_GROUPS || instruction->async == PTX_TEST;
    search->has_signals |= instruction->class >= PTX_LOAD && instruction->class <= PTX_REDUCTION &&
                           instruction->order != PTX_ORDER_WEAK;
  }
  int64_t wanted = (int64_t)function->statements.count * TIMES_EACH_STATEMENT;
  search->instructions_of_a_run = wanted < FEWEST_INSTRUCTIONS || !search->has_stages
                                      ? FEWEST_INSTRUCTIONS
                                  : wanted < MOST_INSTRUCTIONS ? wanted
                                                               : MOST_INSTRUCTIONS;
  search->instructions_left = RUNS_OF_A_KERNEL * search->instructions_of_a_run;
}

void examine_kernel(Rig *rig, Kernel *kernel) {
  Search search = {rig, kernel,
                   .obstacle = "nvcc's output has no kernel that is sure to be this one"};
  EACH (scenario, kernel->launches) {
    search.entry = entry_for(rig, kernel, scenario);
    if (!search.entry)
      break;
    if (!search.instructions_of_a_run)
      set_budget(&search);
    if (search.reach.entry != search.entry)
      search.reach = start_reach(rig, search.entry);
    try_scenario(&search, *scenario);
  }
  settle_coverage(&search);
}
