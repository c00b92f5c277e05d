// Ties the findings to the loops of one module, and decides which kernels get probes.
#ifndef CUDALINT_WATCH_PLAN_H
#define CUDALINT_WATCH_PLAN_H

#include "common/report/findings.h"
#include "verifier/watch/calls.h"

typedef VEC(const Finding *) WatchedFindings;
typedef struct WatchPlan WatchPlan;

typedef struct {
  const WatchPlan *plan;
  const Flow *flow;
  const FlowLoop *loop;
  WatchedFindings findings; // Those that point at this loop.
  size_t slot;              // On the board, if the loop can wait and has a probe.
} PlannedLoop;

// A block whose running shows that a finding's code was reached.
typedef struct {
  const Finding *finding;
  size_t block;
} Mark;

typedef struct {
  Flow flow;
  PlannedLoop *loops; // In step with `flow.loops`.
  VEC(Mark) marks;
  bool has_probes;
} PlannedFunction;

typedef struct {
  const PtxFunction *function;
  Indices reachable;
  bool has_probes;    // Else it is not flagged and has no loop that can wait.
  unsigned registers; // As built; 0 if unknown.
} PlannedKernel;

struct WatchPlan {
  Arena *arena;
  PtxModule ptx;
  const Report *report;
  CallGraph calls;
  PlannedFunction *functions; // In step with `ptx.functions`.
  VEC(PlannedKernel) kernels;
  VEC(PlannedLoop *) waits; // The loops that can wait and get probes.
  Map same_files;
  bool suspects_barriers; // See RunRequest.
  bool is_simulated;
  bool knows_boxes; // The back end can read tensor maps.
};

static inline const Flow *flow_of_kernel(const WatchPlan *plan, const PlannedKernel *kernel) {
  return &plan->functions[kernel->function - plan->ptx.functions.items].flow;
}

// Whether the module is one to watch.
bool is_of_concern(const PtxModule *ptx, const Report *report, bool watch_all);
// Returns NULL, or why the text cannot be read.
const char *plan_module(Arena *arena, const char *text, const Report *report, WatchPlan **plan);
bool has_line_information(const PlannedKernel *kernel);
bool holds_finding(WatchedFindings findings, const Finding *finding);

// What the compiler left of a finding's loop in one kernel.
typedef struct {
  bool has_code;       // Some instruction comes from its lines.
  const Waiting *loop; // NULL if no loop does. Of several, the one that reads least.
} Remains;

Remains remains_of(const WatchPlan *plan, const PlannedKernel *kernel, const Finding *finding);
// Whether the kernel's source leads to the finding's loop, and its PTX has no such loop.
bool is_loop_deleted(const WatchPlan *plan, const PlannedKernel *kernel, const Finding *finding);
// Whether the inline chain passes through the site's lines, and agrees with its callers.
bool comes_from_site(WatchPlan *plan, const PtxLocation *location, const Site *site);
// The innermost frame in a file that was linted, or else the outermost; no `file` if there is none.
Span source_place(const WatchPlan *plan, const PtxLocation *frame);
// Where the loop stands in the user's source; `file` is NULL without line information.
Span loop_place(const PlannedLoop *loop);
// The PTX, in which these kernels return at once.
const char *with_kernels_skipped(Arena *arena, const char *text, Strings symbols);

#endif
