// A kernel's barriers count its threads and its blocks, so a wrong shape shows as a fault. Where
// the source gives none, the first shape that runs cleanly is taken.
#include "verifier/deep/rig.h"
#include "verifier/judge/async_findings.h"
#include "verifier/watch/async.h"

#include <string.h>

typedef enum { FITS, RACES, HANGS, FAULTS, NOT_TRIED } Misfit;

typedef struct {
  Rig *rig;
  const PlannedKernel *entry;
  uint64_t most_instructions;
  bool leaves_block;
} Fitting;

static Misfit try_shape(const Fitting *fitting, MadeUpLaunch inputs) {
  inputs.size = 2 * inputs.scenario.block[0] * inputs.scenario.block[1];
  Observation run =
      simulate_launch(fitting->rig, fitting->entry, &inputs, fitting->most_instructions);
  Misfit misfit = run.ending == ENDING_SIGNAL ? FAULTS : run.ending == ENDING_HANG ? HANGS : FITS;
  EACH (seen, run.races)
    misfit = !misfit && has_own_rule(seen) ? RACES : misfit;
  return misfit;
}

// In too small a cluster, the first access to a block that it lacks is a fault.
static Misfit fit_cluster(const Fitting *fitting, MadeUpLaunch *inputs) {
  static const uint32_t shapes[][3] = {{1, 1, 1}, {2, 1, 1}, {1, 2, 1}, {2, 2, 1}, {4, 1, 1},
                                       {1, 4, 1}, {4, 2, 1}, {2, 4, 1}, {8, 1, 1}};
  if (!fitting->leaves_block || *fitting->entry->function->cluster)
    return try_shape(fitting, *inputs);
  MadeUpLaunch trial = *inputs;
  Misfit best = NOT_TRIED;
  unsigned largest = LARGEST_CLUSTER, missing = 0;
  for (size_t i = 0; i < COUNT_OF(shapes) && best; i++) {
    unsigned size = shapes[i][0] * shapes[i][1];
    if (size <= missing || size > largest)
      continue;
    memcpy(trial.cluster, shapes[i], sizeof trial.cluster);
    Misfit misfit = try_shape(fitting, trial);
    unsigned rank = fitting->rig->server.machine.missing_rank;
    missing = rank ? rank : missing;
    largest = rank ? largest : size;
    if (!rank && misfit < best) {
      best = misfit;
      *inputs = trial;
    }
  }
  return best;
}

// If no block fits, launch bounds are believed. Producers take one warp, or a group of four.
static void fit_block(const Fitting *fitting, MadeUpLaunch *inputs) {
  static const uint32_t sizes[] = {128, 256, 384, 512, 160, 288, 416, 64, 32};
  unsigned bound = fitting->entry->function->most_threads;
  uint32_t *block = inputs->scenario.block;
  *block = bound ? bound : *block;
  inputs->scenario.knows_block = bound;
  Misfit misfit = fit_cluster(fitting, inputs);
  MadeUpLaunch trial = *inputs;
  for (size_t i = 0; i < COUNT_OF(sizes) && misfit && misfit < FAULTS + !bound; i++) {
    *trial.scenario.block = sizes[i];
    if (sizes[i] == *block || (bound && sizes[i] > bound) || try_shape(fitting, trial))
      continue;
    *inputs = trial;
    inputs->scenario.knows_block = false;
    return;
  }
}

MadeUpLaunch fit_shape(Rig *rig, const PlannedKernel *entry, Scenario scenario,
                       uint64_t most_instructions) {
  Fitting fitting = {rig, entry, most_instructions, false};
  MadeUpLaunch inputs = {.scenario = scenario};
  memcpy(inputs.cluster, entry->function->cluster, sizeof inputs.cluster);
  bool counts_threads = false;
  EACH (statement, entry->function->statements) {
    fitting.leaves_block |= reaches_other_blocks(&statement->instruction);
    counts_threads |=
        statement->instruction.async == PTX_INIT || barrier_count(&statement->instruction);
  }
  if (counts_threads && !scenario.knows_block && scenario.block[1] * scenario.block[2] == 1)
    fit_block(&fitting, &inputs);
  else if (fitting.leaves_block && !*inputs.cluster)
    fit_cluster(&fitting, &inputs);
  return inputs;
}
