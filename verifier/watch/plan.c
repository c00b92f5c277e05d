// Matching goes by lines and inline chains. nvcc counts columns after preprocessing, so they are of
// no use inside or after a macro.
#include "verifier/watch/plan.h"

#include "verifier/watch/operations.h"
#include "verifier/watch/symptoms.h"
#include "verifier/watch/waits.h"

#include <string.h>

typedef struct {
  Arena *arena;
  WatchPlan *plan;
} Planner;

typedef VEC(const PtxLocation *) Locations;

static bool is_file(const Planner *planner, unsigned number, const char *path) {
  static bool answers[] = {false, true};
  const uintptr_t key[] = {number, (uintptr_t)path};
  void **answer = map_slot(planner->arena, &planner->plan->same_files, key, sizeof key);
  if (!*answer) {
    const char *own = ptx_file_path(&planner->plan->ptx, number);
    *answer = &answers[own && is_same_file(own, path)];
  }
  return *(bool *)*answer;
}

// The innermost frame of the inline chain that lies within the span, or NULL.
static const PtxLocation *frame_within(const Planner *planner, const PtxLocation *frame,
                                       Span span) {
  while (frame &&
         (!span_holds_line(span, frame->line) || !is_file(planner, frame->file, span.file)))
    frame = frame->inlined_at;
  return frame;
}

// 0 if the location is outside the finding's loop; else 1, plus 1 for each caller that agrees.
static unsigned agreement(const Planner *planner, const PtxLocation *location,
                          const Finding *finding) {
  Site site = loop_site(finding);
  const PtxLocation *frame = frame_within(planner, location, site.at);
  unsigned score = frame != NULL;
  EACH (caller, site.callers) {
    frame = frame ? frame_within(planner, frame->inlined_at, *caller) : NULL;
    score += frame != NULL;
  }
  return score;
}

// The chain of a function that was not inlined ends early. A destructor runs far from the
// declaration that stands for its call, so only the lines of data are held to their callers.
bool comes_from_site(WatchPlan *plan, const PtxLocation *location, const Site *site) {
  Planner planner = {plan->arena, plan};
  const PtxLocation *frame = frame_within(&planner, location, site->at);
  EACH (caller, site->callers)
    if (frame && frame->inlined_at && site->role != SITE_ACQUIRE && site->role != SITE_RELEASE)
      frame = frame_within(&planner, frame->inlined_at, *caller);
  return frame;
}

// The locations of the branches that close or leave the loop, and of its poll. Other instructions
// may have been moved in from elsewhere. A bare `L: bra L` often has none of its own, so the
// branches into it count too.
static Locations branch_locations(Arena *arena, const Flow *flow, const FlowLoop *loop) {
  Locations locations = {0};
  EACH (block, flow->blocks.items[loop->header].predecessors)
    if (loop_holds(flow, loop, *block))
      PUSH(arena, locations, last_statement(flow, *block)->location);
  EACH (block, loop->blocks)
    if (exits_loop(flow, loop, *block))
      PUSH(arena, locations, last_statement(flow, *block)->location);
  if (loop->waiting.poll)
    PUSH(arena, locations, loop->waiting.poll->location);
  if (!loop->waiting.has_exit)
    EACH (block, flow->blocks.items[loop->header].predecessors)
      PUSH(arena, locations, last_statement(flow, *block)->location);
  return locations;
}

static unsigned best_agreement(const Planner *planner, Locations locations,
                               const Finding *finding) {
  unsigned best = 0;
  EACH (location, locations) {
    unsigned score = agreement(planner, *location, finding);
    best = score > best ? score : best;
  }
  return best;
}

static bool names_any_kernel(const PtxModule *ptx, const Finding *finding) {
  EACH (function, ptx->functions)
    if (function->is_kernel && names_kernel(finding, function->name))
      return true;
  return false;
}

// A helper can be inlined into a kernel that uses it rightly, beside one that does not.
static WatchedFindings findings_for(const Planner *planner, const PtxFunction *function) {
  WatchedFindings findings = {0};
  EACH (finding, planner->plan->report->findings)
    if (is_about_a_wait(finding) &&
        (!function->is_kernel || names_kernel(finding, function->name) ||
         !names_any_kernel(&planner->plan->ptx, finding)))
      PUSH(planner->arena, findings, finding);
  return findings;
}

// A finding lists one way to its loop, and there may be others. So it claims each copy of the loop,
// unless another finding of its rule lists a way that fits this copy better.
static void match_loop(const Planner *planner, PlannedLoop *loop, WatchedFindings candidates) {
  Locations locations = branch_locations(planner->arena, loop->flow, loop->loop);
  EACH (finding, candidates) {
    unsigned score = best_agreement(planner, locations, *finding);
    bool claims = score > 0;
    EACH (rival, candidates)
      claims = claims && (symptom_of(*rival) != symptom_of(*finding) ||
                          best_agreement(planner, locations, *rival) <= score);
    if (claims)
      PUSH(planner->arena, loop->findings, *finding);
  }
}

bool holds_finding(WatchedFindings findings, const Finding *finding) {
  EACH (held, findings)
    if (*held == finding)
      return true;
  return false;
}

static bool needs_mark(const Planner *planner, const PlannedFunction *function, size_t index,
                       const Finding *finding) {
  const FlowBlock *block = &function->flow.blocks.items[index];
  const FlowLoop *outermost = NULL;
  for (const FlowLoop *loop = block->loop; loop; loop = loop->parent)
    if (holds_finding(function->loops[loop->index].findings, finding))
      outermost = loop;
  if (outermost)
    return outermost->header == index;
  const PtxStatement *statements = function->flow.function->statements.items;
  for (size_t i = block->first; i < block->end; i++)
    if (statements[i].instruction.opcode && agreement(planner, statements[i].location, finding))
      return true;
  return false;
}

static void plan_function(const Planner *planner, const PtxFunction *ptx,
                          PlannedFunction *function) {
  Flow *flow = &function->flow;
  *flow = build_flow(planner->arena, ptx);
  analyse_waits(planner->arena, &planner->plan->calls, flow);
  WatchedFindings candidates = findings_for(planner, ptx);
  function->loops = NEW_ARRAY(planner->arena, PlannedLoop, flow->loops.count);
  for (size_t i = 0; i < flow->loops.count; i++) {
    function->loops[i] =
        (PlannedLoop){.plan = planner->plan, .flow = flow, .loop = flow->loops.items[i]};
    match_loop(planner, &function->loops[i], candidates);
  }
  EACH (finding, candidates)
    for (size_t block = 0; block < flow->blocks.count; block++)
      if (needs_mark(planner, function, block, *finding))
        PUSH(planner->arena, function->marks, (Mark){*finding, block});
}

static bool can_wait(const PlannedFunction *function) {
  EACH (loop, function->flow.loops)
    if (!(*loop)->waiting.advances)
      return true;
  EACH (statement, function->flow.function->statements)
    if (barrier_count(&statement->instruction))
      return true;
  return false;
}

static void plan_kernel(const Planner *planner, size_t index) {
  WatchPlan *plan = planner->plan;
  PlannedKernel kernel = {.function = &plan->ptx.functions.items[index],
                          .reachable = reachable_functions(planner->arena, &plan->calls, index)};
  EACH (function, kernel.reachable)
    kernel.has_probes |=
        plan->functions[*function].marks.count || can_wait(&plan->functions[*function]);
  EACH (function, kernel.reachable)
    plan->functions[*function].has_probes |= kernel.has_probes;
  PUSH(planner->arena, plan->kernels, kernel);
}

static void plan_functions(const Planner *planner) {
  WatchPlan *plan = planner->plan;
  size_t count = plan->ptx.functions.count;
  plan->calls = build_call_graph(planner->arena, &plan->ptx);
  plan->functions = NEW_ARRAY(planner->arena, PlannedFunction, count);
  for (size_t i = 0; i < count; i++)
    plan_function(planner, &plan->ptx.functions.items[i], &plan->functions[i]);
  for (size_t i = 0; i < count; i++)
    if (plan->ptx.functions.items[i].is_kernel && plan->ptx.functions.items[i].has_body)
      plan_kernel(planner, i);
  for (PlannedFunction *function = plan->functions; function < plan->functions + count; function++)
    for (size_t i = 0; function->has_probes && i < function->flow.loops.count; i++)
      if (!function->loops[i].loop->waiting.advances)
        PUSH(planner->arena, plan->waits, &function->loops[i]);
}

static bool holds_linted_kernel(const PtxModule *ptx, const Report *report) {
  EACH (file, report->files)
    EACH (kernel, file->kernels)
      EACH (function, ptx->functions)
        if (function->is_kernel && is_kernel_named(function->name, kernel->name))
          return true;
  return false;
}

// A module with neither line information nor a linted kernel is someone else's library, which the
// driver could take minutes to build again.
bool is_of_concern(const PtxModule *ptx, const Report *report, bool watch_all) {
  EACH (finding, report->findings) {
    watch_all |= is_about_streams(finding);
    if (names_any_kernel(ptx, finding))
      return true;
    EACH (file, ptx->files)
      if ((is_about_a_wait(finding) || needs_log(finding)) &&
          is_same_file(file->path, loop_site(finding).at.file))
        return true;
  }
  return watch_all && (ptx->files.count || holds_linted_kernel(ptx, report));
}

const char *with_kernels_skipped(Arena *arena, const char *text, Strings symbols) {
  EACH (symbol, symbols) {
    const char *head = strstr(text, arena_printf(arena, ".entry %s(", *symbol));
    const char *body = head ? strchr(head, '{') : NULL;
    if (body)
      text = arena_printf(arena, "%.*s{ exit;%s", (int)(body - text), text, body + 1);
  }
  return text;
}

const char *plan_module(Arena *arena, const char *text, const Report *report, WatchPlan **plan) {
  Planner planner = {arena, NEW(arena, WatchPlan)};
  planner.plan->arena = arena;
  planner.plan->report = report;
  const char *error = ptx_parse_module(arena, text, strlen(text), &planner.plan->ptx);
  if (!error)
    plan_functions(&planner);
  *plan = error ? NULL : planner.plan;
  return error;
}

bool has_line_information(const PlannedKernel *kernel) {
  return kernel->function->location;
}

static int blindness(const Waiting *loop) {
  if (loop->advances)
    return loop->is_closed;
  return loop->is_closed ? 3 : 2;
}

Remains remains_of(const WatchPlan *plan, const PlannedKernel *kernel, const Finding *finding) {
  Remains remains = {0};
  EACH (index, kernel->reachable) {
    const PlannedFunction *function = &plan->functions[*index];
    EACH (mark, function->marks)
      remains.has_code |= mark->finding == finding;
    for (size_t i = 0; i < function->flow.loops.count; i++) {
      const Waiting *loop = &function->loops[i].loop->waiting;
      if (holds_finding(function->loops[i].findings, finding) &&
          (!remains.loop || blindness(loop) > blindness(remains.loop)))
        remains.loop = loop;
    }
  }
  return remains;
}

// Names alone cannot tell: overloads share them, and host code has loops too.
static bool is_compiled_from(const WatchPlan *plan, const PlannedKernel *kernel, Span place) {
  const PtxLocation *start = kernel->function->location;
  const char *path = start ? ptx_file_path(&plan->ptx, start->file) : NULL;
  if (!path || !is_same_file(path, place.file))
    return false;
  EACH (file, plan->report->files)
    EACH (source, file->kernels)
      if (span_holds_line(source->at, start->line) && span_holds_line(source->at, place.line) &&
          is_same_file(source->at.file, path))
        return true;
  return false;
}

// An instantiation may rightly lack the loop, so all of them must.
bool is_loop_deleted(const WatchPlan *plan, const PlannedKernel *kernel, const Finding *finding) {
  Site site = loop_site(finding);
  if (!is_compiled_from(plan, kernel, site.callers.count ? LAST(site.callers) : site.at))
    return false;
  EACH (other, plan->kernels)
    if (remains_of(plan, other, finding).loop)
      return false;
  return true;
}

// As the report spells it; NULL if the report has neither the file nor a finding in it.
static const char *name_in_report(const Report *report, const char *path) {
  EACH (file, report->files)
    if (is_same_file(file->file, path))
      return file->file;
  EACH (finding, report->findings)
    if (finding->at.file && is_same_file(finding->at.file, path))
      return finding->at.file;
  return NULL;
}

Span source_place(const WatchPlan *plan, const PtxLocation *frame) {
  Span place = {0};
  for (; frame; frame = frame->inlined_at) {
    const char *path = ptx_file_path(&plan->ptx, frame->file);
    if (!path || !frame->line)
      continue;
    unsigned column = frame->column ? frame->column : 1;
    const char *name = name_in_report(plan->report, path);
    place = (Span){name ? name : path, frame->line, column, frame->line, column + 1};
    if (name)
      break;
  }
  return place;
}

Span loop_place(const PlannedLoop *loop) {
  if (loop->findings.count)
    return loop_site(loop->findings.items[0]).at;
  Arena scratch = {0};
  Span place = {0};
  Locations locations = branch_locations(&scratch, loop->flow, loop->loop);
  for (size_t i = 0; i < locations.count && !place.file; i++)
    place = source_place(loop->plan, locations.items[i]);
  arena_free(&scratch);
  return place;
}
