// What the parts of the deep tier share.
#ifndef CUDALINT_DEEP_RIG_H
#define CUDALINT_DEEP_RIG_H

#include "verifier/deep/deep.h"
#include "verifier/sim/server.h"

// A simulator that has one module loaded, and no program.
typedef struct {
  Arena *arena;
  Report *report;
  RunRequest request;
  Observation loading;
  Server server;
  SimModule *module;
  VEC(Finding) found; // The probes point into the report, so its findings must stay where they are.
} Rig;

// What one run makes up.
typedef struct {
  Scenario scenario;
  unsigned size;
  Filling filling;
  bool takes_modes;
  uint32_t cluster[3];
  const char *changes; // How it was steered, in words; may be NULL.
} MadeUpLaunch;

// ptx.c. Returns the path of the unit's PTX, or a reason that starts with "!".
const char *provide_ptx(Arena *arena, const DeepOptions *options, const DeepUnit *unit,
                        size_t index);

// rig.c
// Returns NULL, or why the module cannot be run.
const char *open_rig(Arena *arena, Rig *rig, Report *report, const char *ptx);
// NULL if the module has none that is sure to be the scenario's.
const PlannedKernel *entry_for(const Rig *rig, const Kernel *kernel, const Scenario *scenario);
// It ends with ENDING_TIMEOUT after that many instructions, and with ENDING_SIGNAL at a fault.
Observation simulate_launch(Rig *rig, const PlannedKernel *entry, const MadeUpLaunch *inputs,
                            uint64_t most_instructions);
// For each block of the kernel's own flow, whether its latest run came there.
bool *visited_blocks(Rig *rig, const PlannedKernel *entry);
const char *describe_inputs(Arena *arena, const MadeUpLaunch *inputs);

// shapes.c. Adds a cluster to the scenario, and may choose its block anew.
MadeUpLaunch fit_shape(Rig *rig, const PlannedKernel *entry, Scenario scenario,
                       uint64_t most_instructions);

// reach.c. What the runs of one kernel have come to.
typedef struct {
  Rig *rig;
  const PlannedKernel *entry;
  Map lines;        // Chains of calls, by their hash, under which some probe has run.
  bool *is_visited; // For each block of the kernel's own flow.
} CodeReach;

CodeReach start_reach(Rig *rig, const PlannedKernel *entry);
// Adds the latest run. Returns whether it came to a block that no other has.
bool extend_reach(CodeReach *reach);
// SIZE_MAX for one in another function.
size_t block_of_probe(const CodeReach *reach, const Probe *probe);
Probes unreached_probes(const CodeReach *reach);
// The outermost call on the way to it under which nothing has run.
Span where_reach_ends(const CodeReach *reach, const Probe *probe);

// steering.c
#define ALL_BUFFERS SIZE_MAX
typedef struct {
  size_t argument; // Or ALL_BUFFERS, for which the number is a Filling.
  int64_t number;  // 0 makes a pointer null.
} Change;
typedef VEC(Change) Changes;

bool lists_change(Changes changes, Change change);
// Those that may lead to probes which no run has reached, the likeliest first.
Changes changes_to_try(const CodeReach *reach, const MadeUpLaunch *inputs, bool has_ended);
MadeUpLaunch with_change(Arena *arena, MadeUpLaunch inputs, Change change);

// search.c. Adds to the rig's report, and to the kernel's coverage.
void examine_kernel(Rig *rig, Kernel *kernel);

// faults.c
typedef struct {
  Finding finding;
  const char *object; // Faults of one object are one finding.
  unsigned distance;  // 0 within a warp, 1 within a block, else 2.
  size_t position;    // In the report.
} Fault;
typedef VEC(Fault) Faults;

// Whether the run shows that the kernel is not meant for these sizes.
bool breaks_contract(const Observation *run, const MadeUpLaunch *inputs);
// Those that no finding accounts for, and that the made-up values cannot have caused.
Faults faults_in(const Rig *rig, const Observation *run, const MadeUpLaunch *inputs,
                 const Kernel *kernel);
void report_fault(Rig *rig, Faults *reported, Fault fault);

#endif
