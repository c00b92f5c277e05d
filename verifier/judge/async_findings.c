#include "verifier/judge/async_findings.h"

#include "common/base/files.h"
#include "common/base/text.h"
#include "verifier/judge/evidence.h"
#include "verifier/watch/operations.h"
#include "verifier/watch/symptoms.h"

#include <string.h>

enum { MOST_CALLERS = 3, MOST_NOTES = 14 };

typedef VEC(Span) Frames;

bool is_outranked(const Observation *run, const SeenRace *seen) {
  const char *rule = cause_words[seen->race.cause].rule;
  EACH (other, run->races) {
    RaceCause cause = other->race.cause;
    bool spoils_order = cause <= CAUSE_STALE_PHASE || other->first == seen->first ||
                        other->first == seen->second || other->second == seen->first ||
                        other->second == seen->second;
    if (has_own_rule(other) && !other->race.is_doubtful && spoils_order &&
        !strcmp(other->launches[1]->symbol, seen->launches[1]->symbol) &&
        (!rule || (cause < seen->race.cause && strcmp(rule, cause_words[cause].rule) != 0)))
      return true;
  }
  return false;
}

// The innermost first. nvcc names the toolkit's headers from its own folder. An instruction in
// inline asm is nearly always in a wrapper, or in a file of wrappers, whose caller says more.
static Frames frames_of(Arena *arena, const WatchPlan *plan, const PtxStatement *statement) {
  Frames frames = {0};
  const PtxLocation *own = statement->location, *caller = own;
  bool is_in_wrapper = statement->instruction.async || barrier_count(&statement->instruction) ||
                       statement->instruction.collective == PTX_MATRIX;
  while (is_in_wrapper && caller && caller->file == own->file)
    caller = caller->inlined_at;
  caller = caller || !own ? caller : own->inlined_at ? own->inlined_at : own;
  for (const PtxLocation *frame = caller; frame; frame = frame->inlined_at) {
    const char *path = ptx_file_path(&plan->ptx, frame->file);
    bool is_passed_over = !path || !frame->line || strstr(path, "/bin/../");
    if (is_passed_over)
      continue;
    PUSH(arena, frames,
         source_place(plan, &(PtxLocation){frame->file, frame->line, frame->column, NULL}));
    if (LAST(frames).file == path)
      LAST(frames).file = path_from(arena, ".", path);
  }
  return frames;
}

static bool is_same_line(Span a, Span b) {
  return a.line == b.line && !strcmp(a.file, b.file);
}

static bool names_line(const Finding *finding, Span at) {
  EACH (note, finding->notes)
    if (is_same_line(note->at, at))
      return true;
  return is_same_line(finding->at, at);
}

static void add_note(Arena *arena, Finding *finding, Span at, const char *message) {
  if (!names_line(finding, at) && finding->notes.count < MOST_NOTES)
    PUSH(arena, finding->notes, (Note){at, message});
}

static const char *role_of(const PtxInstruction *instruction) {
  bool expects = instruction->async == PTX_ARRIVE && ptx_part(instruction, PTX_BYTES);
  return instruction->class == PTX_BARRIER ? "other warps come to it here"
         : ends_thread_or_function(instruction)
             ? "the owner's last thread leaves here"
             : describe_part((Deed){expects ? PTX_EXPECT : instruction->async,
                                    instruction->class == PTX_LOAD});
}

static void add_statement(Arena *arena, Finding *finding, const SeenLaunch *launch,
                          const PtxStatement *statement, size_t most_callers) {
  Frames frames = statement ? frames_of(arena, launch->plan, statement) : (Frames){0};
  if (!finding->at.file)
    finding->at = frames.count ? *frames.items : kernel_place(launch->plan->report, launch->symbol);
  for (size_t i = 0; i < frames.count && i <= most_callers; i++)
    add_note(arena, finding, frames.items[i],
             i ? "through this call" : role_of(&statement->instruction));
  if (frames.count)
    PUSH(arena, finding->sites,
         (Site){finding->sites.count ? SITE_RIVAL : SITE_ACCESS, .at = *frames.items});
}

static Deed deed_of(const Probe *probe) {
  return (Deed){probe->statement->instruction.async, probe->operation.action == ACTION_READ};
}

Finding async_finding(Arena *arena, const SeenRace *seen) {
  const Race *race = &seen->race;
  // In a dependent launch, either kernel's access may be the later.
  bool blames_first = race->cause == CAUSE_EARLY_START && race->first.grid > race->second.grid;
  const Probe *parties[] = {seen->second, seen->first};
  Finding finding = {
      cause_words[race->cause].rule, SEVERITY_WARNING,
      describe_cause(arena, race->cause,
                     describe_variable(arena, seen->launches[1], variable_of(seen), race->address),
                     deed_of(parties[blames_first]), deed_of(parties[!blames_first]), race->counts),
      .fix = cause_words[race->cause].advice};
  if (seen->race.cause == CAUSE_STALE_PHASE)
    add_statement(arena, &finding, seen->launches[1], seen->acquire->statement, MOST_CALLERS);
  for (unsigned side = 0; side < 2; side++)
    add_statement(arena, &finding, seen->launches[side == blames_first],
                  parties[side != blames_first]->statement, MOST_CALLERS);
  const Probe *others[] = {seen->release, seen->acquire};
  for (size_t i = 0; i < COUNT_OF(others); i++)
    if (others[i] && others[i]->plan == seen->launches[1]->plan)
      add_statement(arena, &finding, seen->launches[1], others[i]->statement, 1);
  PUSH(arena, finding.kernels, kernel_name(arena, seen->launches[!blames_first]->symbol));
  return finding;
}

Finding early_sum_finding(Arena *arena, const EarlySum *sum) {
  const CauseWords *words = &cause_words[sum->is_committed ? CAUSE_UNAWAITED : CAUSE_UNCOMMITTED];
  const WatchPlan *plan = sum->launch->plan;
  Finding finding = {
      words->rule, SEVERITY_WARNING,
      arena_printf(arena, "the result of a matrix product is used here while it may still run: %s",
                   words->fault),
      .fix = words->advice};
  add_statement(arena, &finding, sum->launch, sum->use, MOST_CALLERS);
  add_statement(arena, &finding, sum->launch, sum->product, MOST_CALLERS);
  add_statement(arena, &finding, sum->launch, sum->wait, 1);
  PUSH(arena, finding.kernels, kernel_name(arena, sum->launch->symbol));
  finding.verdict =
      (Verdict){VERDICT_CONFIRMED, FAULT_RACE, .schedule = SCHEDULE_NATIVE,
                .evidence = arena_printf(
                    arena, "warp %u of %s began a product at %s, and used its registers at %s; %s",
                    sum->warp, describe_launch(arena, sum->launch),
                    describe_line(arena, source_place(plan, sum->product->location)),
                    describe_line(arena, source_place(plan, sum->use->location)), words->fault)};
  return finding;
}

bool merge_finding(Arena *arena, Finding *kept, const Finding *other) {
  bool shares_line = false;
  EACH (site, other->sites)
    shares_line |= names_line(kept, site->at);
  if (!shares_line || !lists_text(kept->kernels, other->kernels.items[0]) ||
      strcmp(kept->rule, other->rule) != 0)
    return false;
  add_note(arena, kept, other->at, "the same fault shows here");
  EACH (note, other->notes)
    add_note(arena, kept, note->at, note->message);
  return true;
}

static bool waits_on_mbarrier(const StalledThreads *waiters) {
  const PtxStatement *poll = waiters->loop->loop->waiting.poll;
  return waiters->launch && poll && poll->instruction.async == PTX_TEST;
}

// A phase that has begun and cannot end is the cause, and other waits follow from it.
static unsigned suspicion_of(const StalledThreads *waiters) {
  const MbarrierState *state = &waiters->mbarrier.state;
  return 2U * (state->expected_bytes != state->delivered_bytes) +
         (state->pending != (int32_t)state->count);
}

// Without a log, the users of an mbarrier are those of its variable.
static void add_users(Arena *arena, Finding *finding, const StalledThreads *waiters) {
  const PtxFunction *function = waiters->loop->flow->function;
  const PtxInstruction *poll = &waiters->loop->loop->waiting.poll->instruction;
  RegisterUse use = find_register_use(arena, function);
  const PtxSymbol *root = root_of_address(&use, ptx_part(poll, PTX_ON_MBARRIER));
  finding->message = arena_printf(
      arena, "threads wait here for ever on the mbarrier in %s%s",
      describe_variable(arena, waiters->launch, root, SHARED_ADDRESS | waiters->mbarrier.address),
      describe_phase(arena, &waiters->mbarrier.state));
  for (size_t i = 0; i < MBARRIER_USERS; i++)
    add_statement(arena, finding, waiters->launch, waiters->mbarrier.users[i], 1);
  EACH (statement, function->statements)
    if (root && !waiters->mbarrier.state.init && statement->instruction.async != PTX_TEST &&
        root_of_address(&use, ptx_part(&statement->instruction, PTX_ON_MBARRIER)) == root)
      add_statement(arena, finding, waiters->launch, statement, 1);
}

bool find_barrier_hang(Arena *arena, const Observation *run, Finding *finding) {
  const StalledThreads *first = NULL;
  EACH (waiters, run->stall) {
    if (!waits_on_mbarrier(waiters))
      return false;
    first = !first || suspicion_of(waiters) > suspicion_of(first) ? waiters : first;
  }
  if (run->ending != ENDING_HANG || (!first && !run->counted_barrier))
    return false;
  const SeenLaunch *launch = first ? first->launch : run->blocked_launch;
  *finding = (Finding){
      cause_words[CAUSE_STALE_PHASE].rule, SEVERITY_WARNING,
      "threads wait for ever at this named barrier, since fewer come than it counts",
      .fix = "make the count, the bytes and the parity agree with what arrives on every path"};
  add_statement(arena, finding, launch,
                first ? first->loop->loop->waiting.poll : run->counted_barrier, MOST_CALLERS);
  if (first)
    add_users(arena, finding, first);
  EACH (other, run->stall)
    add_statement(arena, finding, other->launch, other->loop->loop->waiting.poll, 1);
  if (run->counted_barrier)
    add_statement(arena, finding, run->blocked_launch, run->counted_barrier, 1);
  PUSH(arena, finding->kernels, kernel_name(arena, launch->symbol));
  return true;
}

bool explains_hang(const Observation *run, const Finding *hang) {
  EACH (seen, run->races)
    if (has_own_rule(seen) && seen->race.cause < CAUSE_NO_PROXY_FENCE && !seen->race.is_doubtful &&
        names_kernel(hang, seen->launches[1]->symbol))
      return true;
  return false;
}
