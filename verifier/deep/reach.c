// What the runs of one kernel have come to. nvcc may copy an instruction, so its line decides, with
// those of the calls that lead there.
#include "verifier/deep/rig.h"

static uint64_t hash_of_lines(const PtxLocation *at) {
  return at ? (hash_of_lines(at->inlined_at) + ((uint64_t)at->file << 32 | at->line)) * GOLDEN_RATIO
            : 0;
}

static bool has_run_under(const CodeReach *reach, const PtxLocation *at) {
  uint64_t lines = hash_of_lines(at);
  return map_get(&reach->lines, &lines, sizeof lines);
}

CodeReach start_reach(Rig *rig, const PlannedKernel *entry) {
  return (CodeReach){rig, entry,
                     .is_visited = NEW_ARRAY(
                         rig->arena, bool, flow_of_kernel(rig->module->plan, entry)->blocks.count)};
}

static void note_lines(CodeReach *reach, const PtxLocation *at) {
  uint64_t lines = hash_of_lines(at);
  *map_slot(reach->rig->arena, &reach->lines, &lines, sizeof lines) = reach;
  if (at)
    note_lines(reach, at->inlined_at);
}

size_t block_of_probe(const CodeReach *reach, const Probe *probe) {
  const PtxFunction *function = reach->entry->function;
  return &probe->plan->ptx.functions.items[probe->function] == function
             ? flow_of_kernel(probe->plan, reach->entry)
                   ->block_of[probe->statement - function->statements.items]
             : SIZE_MAX;
}

// A test of an mbarrier that fails gives no event.
static bool has_run(const CodeReach *reach, const Probe *probe, const bool *is_visited) {
  const PtxInstruction *instruction = &probe->statement->instruction;
  size_t block = block_of_probe(reach, probe);
  return probe->events ||
         (instruction->async && !instruction->guard && block != SIZE_MAX && is_visited[block]);
}

bool extend_reach(CodeReach *reach) {
  Rig *rig = reach->rig;
  const bool *is_visited = visited_blocks(rig, reach->entry);
  EACH (probe, rig->server.recorder.probes)
    if (*probe && has_run(reach, *probe, is_visited))
      note_lines(reach, (*probe)->statement->location);
  bool is_new = false;
  for (size_t i = 0; i < flow_of_kernel(rig->module->plan, reach->entry)->blocks.count; i++) {
    is_new |= is_visited[i] && !reach->is_visited[i];
    reach->is_visited[i] |= is_visited[i];
  }
  return is_new;
}

Probes unreached_probes(const CodeReach *reach) {
  SeenLaunch launch = {.plan = reach->rig->module->plan, .kernel = reach->entry};
  Probes unreached = {0};
  EACH (probe, reach->rig->server.recorder.probes)
    if (*probe && launch_holds(&launch, *probe) &&
        !has_run_under(reach, (*probe)->statement->location))
      PUSH(reach->rig->arena, unreached, *probe);
  return unreached;
}

Span where_reach_ends(const CodeReach *reach, const Probe *probe) {
  const PtxLocation *at = probe->statement->location;
  while (at && at->inlined_at && !has_run_under(reach, at->inlined_at))
    at = at->inlined_at;
  return source_place(probe->plan,
                      at ? &(PtxLocation){at->file, at->line, at->column, NULL} : NULL);
}
