#include "verifier/judge/verdicts.h"

#include "verifier/judge/async_findings.h"
#include "verifier/judge/evidence.h"
#include "verifier/judge/race_verdicts.h"
#include "verifier/judge/stream_verdicts.h"
#include "verifier/watch/samples.h"
#include "verifier/watch/symptoms.h"

#include <inttypes.h>
#include <string.h>

#define DELETED_LOOP                                                                               \
  "nvcc deleted the loop: the PTX of '%s' has none from %s:%u, so threads go on without waiting"

static const char no_lines[] =
    "the kernel's PTX has no line information; build it with -lineinfo (in CMake, "
    "-DCMAKE_CUDA_FLAGS=-lineinfo; for a PyTorch extension, "
    "extra_compile_args={'nvcc': ['-lineinfo']} or extra_cuda_cflags=['-lineinfo'])";

typedef struct {
  Arena *arena;
  const Attempt *attempt;
  const Finding *finding;
} Case;

static Verdict verdict(VerdictStatus status, const char *evidence) {
  return (Verdict){.status = status, .evidence = evidence};
}

static Verdict confirmed(FaultKind kind, const char *evidence) {
  return (Verdict){.status = VERDICT_CONFIRMED, .kind = kind, .evidence = evidence};
}

static Verdict confirmed_hang(Arena *arena, const Observation *run, const StalledThreads *first,
                              const char *evidence) {
  Verdict result = confirmed(FAULT_HANG, evidence ? evidence : describe_hang(arena, run, first));
  result.account = account_of_hang(arena, run, first);
  return result;
}

static Verdict adding(Arena *arena, Verdict base, const char *more) {
  if (more)
    base.evidence = arena_printf(arena, "%s; %s", base.evidence, more);
  return base;
}

static Remains remains_in(const SeenLaunch *launch, const Finding *finding) {
  return launch->plan ? remains_of(launch->plan, launch->kernel, finding) : (Remains){0};
}

static bool involves(const SeenLaunch *launch, const Finding *finding) {
  return names_kernel(finding, launch->symbol) || remains_in(launch, finding).has_code;
}

// What became of the launches that can reach a finding.
typedef struct {
  unsigned long count;
  const SeenLaunch *any, *refused, *unfinished, *unwatched, *without_lines, *without_loop;
  const Waiting *loop;
} Launches;

static Launches launches_of(const Observation *run, const Finding *finding) {
  Launches found = {0};
  EACH (launch, run->launches) {
    if (!involves(launch, finding))
      continue;
    if (launch->refusal)
      found.refused = launch;
    if (!launch->count)
      continue;
    found.count += launch->count;
    found.any = launch;
    if (launch->is_unfinished || launch->fault)
      found.unfinished = launch;
    if (launch->obstacle)
      found.unwatched = launch;
    else if (!has_line_information(launch->kernel))
      found.without_lines = launch;
    else if (is_loop_deleted(launch->plan, launch->kernel, finding))
      found.without_loop = launch;
    else if (!found.loop)
      found.loop = remains_in(launch, finding).loop;
  }
  return found;
}

static bool was_reached(const Case *c, const Observation *run) {
  return run->reached[c->finding - c->attempt->report->findings.items];
}

// The finding's code was not seen to run, which proves something only if the run was whole.
static Verdict not_seen(const Case *c, const Observation *run, const char *evidence) {
  const char *reason = run->trouble ? run->trouble : describe_interruption(c->arena, run);
  if (reason)
    return verdict(VERDICT_INCONCLUSIVE, reason);
  if (run->status)
    evidence = arena_printf(c->arena, "%s, and the program exited with %d", evidence, run->status);
  return verdict(VERDICT_NOT_REACHED, evidence);
}

static Verdict not_launched(const Case *c, const Observation *run, Launches launches) {
  if (launches.refused)
    return verdict(VERDICT_NOT_REACHED,
                   arena_printf(c->arena, "the driver turned down %s with %s",
                                describe_launch(c->arena, launches.refused),
                                describe_status(c->arena, launches.refused->refusal)));
  if (!c->finding->kernels.count)
    return verdict(VERDICT_INCONCLUSIVE,
                   "no kernel that was seen holds this code, and host code is not watched");
  return not_seen(
      c, run,
      arena_printf(c->arena, "kernel '%s' was never launched", c->finding->kernels.items[0]));
}

static Verdict cut_short(const Case *c, const Observation *run, const SeenLaunch *launch) {
  const char *reason = describe_interruption(c->arena, run);
  return verdict(VERDICT_INCONCLUSIVE,
                 reason ? reason
                        : arena_printf(c->arena, "the program ended while %s was still running",
                                       describe_launch(c->arena, launch)));
}

static const StalledThreads *hung_waiters(const Observation *run, const Finding *finding) {
  const StalledThreads *found = NULL;
  EACH (waiters, run->stall)
    if (run->ending == ENDING_HANG && holds_finding(waiters->loop->findings, finding) &&
        (!found || is_endless(&waiters->loop->loop->waiting)))
      found = waiters;
  return found;
}

// Whether the waiters miss a write because of how they read, rather than because none comes.
static bool are_blind(const StalledThreads *waiters) {
  if (describe_compiled_loop(&waiters->loop->loop->waiting))
    return true;
  if (!sampled_in(waiters->loop->flow, waiters->loop->loop).rereads)
    return false;
  EACH (sample, waiters->samples)
    if (is_stale(waiters->loop, sample) || sample->seen != sample->actual)
      return true;
  return false;
}

// Why a hang in the finding's loop does not prove the finding; NULL if it does.
static const char *objection_to(const Case *c, const Observation *run,
                                const StalledThreads *waiters) {
  const Finding *finding = c->finding;
  bool is_blind = are_blind(waiters);
  if (symptom_of(finding) == SYMPTOM_SCHEDULE && is_blind)
    return "that hangs under any scheduling, so it says nothing of this finding";
  if (symptom_of(finding) == SYMPTOM_POLL && !is_blind &&
      sampled_in(waiters->loop->flow, waiters->loop->loop).rereads)
    return "memory does hold that value, so the hang has another cause";
  if (symptom_of(finding) == SYMPTOM_GRID_WAIT && is_blind)
    return "that hangs on any grid, so it says nothing of this finding";
  if (symptom_of(finding) == SYMPTOM_GRID_WAIT && waiters->launch &&
      (waiters->count == block_count(waiters->launch) ||
       waiters->count == block_count(waiters->launch) * block_size(waiters->launch)))
    return "every block has come, so the hang has another cause";
  // Inputs with which the kernel finished as built are not what hangs it in lock step.
  if ((!c->attempt->synthetic_launch && !c->attempt->skipped_kernels.count) ||
      (run->schedule == SCHEDULE_LOCKSTEP && c->attempt->native->ending == ENDING_EXIT))
    return NULL;
  if (!has_writer_in_kernel(finding))
    return "this does not count, since the writer that it waits for is not in this launch";
  if (finding->waits_for_lock && !finding->lock_is_free_at_zero)
    return "this does not count, since the lock may not start free in zeroed memory";
  if (!finding->waits_for_lock && !is_blind)
    return "this does not count, since these inputs may keep the writer from writing";
  return NULL;
}

static const char *describe_schedule(const Observation *run) {
  if (run->schedule == SCHEDULE_LOCKSTEP)
    return run->is_simulated ? "with pre-Volta scheduling"
                             : "with pre-Volta scheduling (.target sm_60)";
  return run->is_simulated ? "with independent threads" : "with this GPU's own scheduling";
}

static Verdict judge_hang(const Case *c, const Observation *run, const StalledThreads *waiters) {
  const char *evidence = arena_printf(c->arena, "%s, %s", describe_schedule(run),
                                      describe_hang(c->arena, run, waiters));
  const char *objection = objection_to(c, run, waiters);
  if (!objection && symptom_of(c->finding) == SYMPTOM_GRID_WAIT && waiters->launch)
    evidence =
        arena_printf(c->arena, "%s; the rest of its %" PRIu64 " blocks %s", evidence,
                     block_count(waiters->launch),
                     has_writer_in_kernel(c->finding) ? "cannot start while these keep their places"
                                                      : "never come to this sync");
  return objection ? adding(c->arena, verdict(VERDICT_INCONCLUSIVE, evidence), objection)
                   : confirmed_hang(c->arena, run, waiters, evidence);
}

static Verdict judge_deletion(Arena *arena, const Finding *finding, const char *symbol) {
  Span at = loop_site(finding).at;
  const char *evidence =
      arena_printf(arena, DELETED_LOOP, kernel_name(arena, symbol), at.file, at.line);
  return symptom_of(finding) == SYMPTOM_POLL ? confirmed(FAULT_EARLY_EXIT, evidence)
                                             : verdict(VERDICT_INCONCLUSIVE, evidence);
}

static Verdict judge_wait(const Case *c, const Observation *run) {
  Arena *arena = c->arena;
  const StalledThreads *waiters = hung_waiters(run, c->finding);
  if (waiters)
    return judge_hang(c, run, waiters);
  Launches launches = launches_of(run, c->finding);
  if (!launches.any)
    return not_launched(c, run, launches);
  if (launches.unwatched)
    return verdict(VERDICT_INCONCLUSIVE, launches.unwatched->obstacle);
  if (launches.without_lines)
    return adding(arena, verdict(VERDICT_INCONCLUSIVE, no_lines),
                  describe_interruption(arena, run));
  // What is left of a deleted loop may have been moved to where no thread goes.
  if (launches.without_loop)
    return judge_deletion(arena, c->finding, launches.without_loop->symbol);
  if (!launches.loop)
    return verdict(VERDICT_INCONCLUSIVE, "no loop in the kernel's PTX comes from these lines; if "
                                         "the loop is in device code, build the program again");
  const char *compiled = describe_compiled_loop(launches.loop);
  const char *launch = describe_launch(arena, launches.any);
  if (!was_reached(c, run))
    return not_seen(c, run, arena_printf(arena, "%s ran, but no thread came to the loop", launch));
  if (run->trouble)
    return verdict(VERDICT_INCONCLUSIVE, run->trouble);
  if (launches.unfinished)
    return adding(arena, cut_short(c, run, launches.unfinished), compiled);
  const char *evidence = arena_printf(arena, "every thread left the loop, in %lu launch%s of %s",
                                      launches.count, launches.count == 1 ? "" : "es", launch);
  return adding(arena, verdict(VERDICT_NOT_REPRODUCED, evidence), compiled);
}

static Verdict judge_grid_wait(const Case *c) {
  return judge_wait(c, c->attempt->native);
}

static bool may_run_in_lockstep(const Case *c, Verdict native) {
  return symptom_of(c->finding) == SYMPTOM_SCHEDULE &&
         c->attempt->target < FIRST_INDEPENDENT_TARGET && native.status == VERDICT_NOT_REPRODUCED;
}

static Verdict judge_schedule(const Case *c) {
  const Attempt *attempt = c->attempt;
  Verdict native = judge_wait(c, attempt->native);
  if (native.status == VERDICT_NOT_REPRODUCED && attempt->target >= FIRST_INDEPENDENT_TARGET)
    return adding(c->arena, native,
                  arena_printf(c->arena,
                               "pre-Volta scheduling was not tried, since the stated "
                               "target is sm_%u",
                               attempt->target));
  if (!attempt->lockstep || !may_run_in_lockstep(c, native))
    return native;
  Verdict lockstep = judge_wait(c, attempt->lockstep);
  lockstep.schedule = SCHEDULE_LOCKSTEP;
  if (lockstep.status == VERDICT_NOT_REPRODUCED)
    return adding(c->arena, native,
                  arena_printf(c->arena, "the same %s", describe_schedule(attempt->lockstep)));
  bool names_schedule = hung_waiters(attempt->lockstep, c->finding);
  lockstep.evidence =
      arena_printf(c->arena, "the kernel finishes as built; %s%s",
                   names_schedule ? "" : "with pre-Volta scheduling, ", lockstep.evidence);
  if (lockstep.status == VERDICT_NOT_REACHED)
    lockstep.status = VERDICT_INCONCLUSIVE;
  return lockstep;
}

// ptxas may delete a loop that has an exit and no effect, or take a load out of one. A probe stops
// both, and can change what the cache holds.
static bool probe_may_matter(const Case *c, Verdict watched) {
  const Waiting *loop = launches_of(c->attempt->native, c->finding).loop;
  const StalledThreads *waiters = hung_waiters(c->attempt->native, c->finding);
  loop = waiters ? &waiters->loop->loop->waiting : loop;
  return symptom_of(c->finding) == SYMPTOM_POLL && loop && loop->has_exit &&
         !(loop->has_effects && describe_compiled_loop(loop)) &&
         (watched.kind == FAULT_HANG || watched.status == VERDICT_NOT_REPRODUCED);
}

static Verdict judge_poll(const Case *c) {
  Arena *arena = c->arena;
  const Observation *bare = c->attempt->unwatched;
  Verdict watched = judge_wait(c, c->attempt->native);
  if (!bare || !probe_may_matter(c, watched))
    return watched;
  Launches launches = launches_of(bare, c->finding);
  if (launches.unfinished && !launches.unfinished->fault) {
    if (watched.status == VERDICT_NOT_REPRODUCED)
      watched.status = VERDICT_INCONCLUSIVE;
    return adding(arena, watched,
                  arena_printf(arena, "without probes the kernel was still running after %.1f s",
                               bare->longest_launch));
  }
  if (bare->ending != ENDING_EXIT || launches.unfinished || !launches.any)
    return adding(arena, watched, describe_interruption(arena, bare));
  const char *outcome = arena_printf(
      arena, "without probes the kernel ends, and the program exits with %d", bare->status);
  const StalledThreads *waiters = hung_waiters(c->attempt->native, c->finding);
  if (!waiters)
    return adding(arena, watched, outcome);
  if (waiters->loop->loop->waiting.has_effects)
    return adding(arena, verdict(VERDICT_INCONCLUSIVE, watched.evidence), outcome);
  return confirmed(FAULT_EARLY_EXIT,
                   arena_printf(arena,
                                "%s: ptxas may delete a loop that has no effect, and threads "
                                "then go on without waiting. When a probe keeps it, %s",
                                outcome, watched.evidence));
}

static bool shares_kernel_with_other_launch(const Case *c, const SeenLaunch *launch) {
  EACH (other, c->attempt->report->findings)
    if (other != c->finding && symptom_of(other) == SYMPTOM_LAUNCH &&
        names_kernel(other, launch->symbol))
      return true;
  return false;
}

// grid.sync() traps, or under assert(is_valid()) asserts, when the launch gave it no workspace.
static Verdict judge_launch(const Case *c) {
  const Observation *run = c->attempt->native;
  const SeenLaunch *plain = NULL;
  EACH (launch, run->launches)
    if (launch->count && !launch->record.is_cooperative && involves(launch, c->finding) &&
        (!plain || launch->fault || (launch->is_unfinished && !plain->fault)))
      plain = launch;
  Launches launches = launches_of(run, c->finding);
  if (!launches.any || (!plain && launches.refused))
    return not_launched(c, run, launches);
  if (!plain)
    return not_seen(c, run, "every launch of the kernel was cooperative");
  const char *seen = arena_printf(c->arena, "%s launched %s without the cooperative attribute",
                                  plain->api, describe_launch(c->arena, plain));
  if (plain->fault == STATUS_LAUNCH_FAILURE || plain->fault == STATUS_ASSERT)
    return adding(
        c->arena,
        confirmed(FAULT_LAUNCH_FAILURE,
                  arena_printf(c->arena,
                               "%s; the launch succeeded, and the kernel then failed with %s", seen,
                               describe_status(c->arena, plain->fault))),
        shares_kernel_with_other_launch(c, plain)
            ? "the run does not show which of this kernel's flagged launches that was"
            : NULL);
  if (run->trouble)
    return verdict(VERDICT_INCONCLUSIVE, run->trouble);
  if (plain->fault || plain->is_unfinished)
    return cut_short(c, run, plain);
  return verdict(VERDICT_NOT_REPRODUCED,
                 arena_printf(c->arena, "%s, and the kernel ended with no error", seen));
}

static Verdict judge_grid_size(const Case *c) {
  const Observation *run = c->attempt->native;
  if (c->attempt->synthetic_launch)
    return verdict(
        VERDICT_INCONCLUSIVE,
        "the size of the grid comes from a program, and this file has no main; use --run");
  const SeenLaunch *fitting = NULL;
  EACH (launch, run->launches) {
    if (!launch->record.is_cooperative || !involves(launch, c->finding))
      continue;
    if (launch->refusal == STATUS_GRID_TOO_LARGE)
      return confirmed(FAULT_LAUNCH_FAILURE,
                       arena_printf(c->arena,
                                    "the driver turned down the cooperative launch %s with %s",
                                    describe_launch(c->arena, launch),
                                    describe_status(c->arena, launch->refusal)));
    fitting = launch->count ? launch : fitting;
  }
  if (!fitting)
    return not_seen(c, run, "no cooperative launch of the kernel ran");
  return verdict(VERDICT_NOT_REPRODUCED,
                 arena_printf(c->arena, "the cooperative launch %s fits this GPU",
                              describe_launch(c->arena, fitting)));
}

static Verdict judge_unchecked(const Case *c) {
  Launches launches = launches_of(c->attempt->native, c->finding);
  if (!launches.any)
    return not_launched(c, c->attempt->native, launches);
  return verdict(VERDICT_INCONCLUSIVE,
                 arena_printf(c->arena, "%s ran, but the verifier has no check for this rule",
                              describe_launch(c->arena, launches.any)));
}

// Why the silence of the finding's probes proves nothing; no status if it does prove something.
static Verdict doubt_silence(const Case *c, const Observation *run, unsigned long count,
                             bool has_probes) {
  Launches launches = launches_of(run, c->finding);
  if (!launches.any && !count)
    return not_launched(c, run, launches);
  const char *reason = launches.unwatched       ? launches.unwatched->obstacle
                       : launches.without_lines ? no_lines
                       : launches.any ? describe_blind_spot(c->arena, launches.any, c->finding)
                                      : NULL;
  if (!reason && !has_probes)
    reason = "nothing to watch in the kernel's PTX comes from these lines; build the program again";
  if (reason || run->trouble)
    return verdict(VERDICT_INCONCLUSIVE, reason ? reason : run->trouble);
  if (launches.unfinished && run->ending == ENDING_HANG &&
      symptom_of(c->finding) == SYMPTOM_ARRIVALS &&
      span_holds_line(c->finding->at, run->blocked_at.line) && !run->stall.count &&
      !c->finding->is_latent)
    return confirmed(FAULT_DIVERGENCE, describe_interruption(c->arena, run));
  if (launches.unfinished)
    return cut_short(c, run, launches.unfinished);
  if (!count && !run->tally.sampling_level)
    return not_seen(c, run,
                    arena_printf(c->arena, "%s ran, but no thread came to these lines",
                                 describe_launch(c->arena, launches.any)));
  return (Verdict){0};
}

static Verdict judge_arrivals(const Case *c) {
  const Observation *run = c->attempt->logged;
  if (!run)
    return judge_unchecked(c);
  const SeenAbsence *worst = NULL;
  EACH (absence, run->absences)
    if (holds_finding(absence->probe->findings, c->finding) &&
        (!worst || absence->kind > worst->kind))
      worst = absence;
  if (worst && c->finding->is_latent && worst->kind == ABSENT_FOR_GOOD)
    return adding(c->arena, verdict(VERDICT_NOT_REPRODUCED, describe_absence(c->arena, worst)),
                  "a thread that has ended is not waited for");
  if (worst)
    return confirmed(FAULT_DIVERGENCE, describe_absence(c->arena, worst));
  bool has_probes = false;
  unsigned long count = events_of(run, c->finding, &has_probes);
  Verdict doubt = doubt_silence(c, run, count, has_probes);
  return doubt.status ? doubt
                      : verdict(VERDICT_NOT_REPRODUCED,
                                arena_printf(c->arena,
                                             "threads came here %lu times, and none that "
                                             "was waited for was missing",
                                             count));
}

static Verdict judge_accesses(const Case *c, const Observation *run) {
  Arena *arena = c->arena;
  const SeenRace *seen = best_race_for(run, c->finding);
  if (seen) {
    const char *evidence = describe_race(arena, seen, c->finding);
    Verdict result = seen->race.is_doubtful ? verdict(VERDICT_INCONCLUSIVE, evidence)
                                            : confirmed(FAULT_RACE, evidence);
    result.account = account_of_race(arena, seen, c->finding);
    return result;
  }
  bool has_probes = false;
  unsigned long count = events_of(run, c->finding, &has_probes);
  Verdict doubt = doubt_silence(c, run, count, has_probes);
  if (doubt.status)
    return doubt;
  // A hand-off whose reader is no kernel.
  if (site_of(c->finding, SITE_RELEASE) && !is_about_a_lock(c->finding) &&
      !site_of(c->finding, SITE_RIVAL))
    return verdict(VERDICT_INCONCLUSIVE, "the data is read by the host, which is not watched");
  return verdict(count ? VERDICT_NOT_REPRODUCED : VERDICT_INCONCLUSIVE,
                 arena_printf(arena, "%lu access%s at these lines, and no two that lacked an order",
                              count, count == 1 ? "" : "es"));
}

static bool hangs_as_flagged(const Case *c) {
  Finding hang, flagged = *c->finding;
  flagged.notes.capacity = flagged.notes.count;
  return find_barrier_hang(c->arena, c->attempt->native, &hang) &&
         merge_finding(c->arena, &flagged, &hang);
}

static Verdict judge_race(const Case *c) {
  const Attempt *attempt = c->attempt;
  if (hangs_as_flagged(c))
    return confirmed_hang(c->arena, attempt->native, attempt->native->stall.items, NULL);
  if (!attempt->logged)
    return judge_unchecked(c);
  Verdict result = judge_accesses(c, attempt->logged);
  if (attempt->delayed && result.status == VERDICT_NOT_REPRODUCED) {
    Verdict delayed = judge_accesses(c, attempt->delayed);
    if (delayed.status == VERDICT_CONFIRMED)
      return adding(
          c->arena, delayed,
          "the flagged acquire was held back, so that another thread took the lock first");
  }
  return adding(c->arena, result, describe_coverage(c->arena, &attempt->logged->tally));
}

static Verdict judge_streams(const Case *c) {
  const Observation *run = c->attempt->logged ? c->attempt->logged : c->attempt->native;
  Verdict result = judge_stream_finding(c->arena, run, c->finding);
  if (!result.status)
    return not_seen(c, run, "no launch, copy or fill was seen to come from this line");
  const char *reason = run->trouble ? run->trouble : describe_interruption(c->arena, run);
  if (result.status != VERDICT_NOT_REPRODUCED)
    return result;
  return reason ? verdict(VERDICT_INCONCLUSIVE, reason)
                : adding(c->arena, result, describe_coverage(c->arena, &run->tally));
}

// NULL unless the finding may lie in an arm of the source that the module was not built from.
static const char *describe_other_target(Arena *arena, const WatchPlan *plan,
                                         const Finding *finding) {
  return plan && finding->architecture && finding->architecture != plan->ptx.target
             ? arena_printf(
                   arena,
                   "the code tests __CUDA_ARCH__, and this was found for sm_%u but built for sm_%u",
                   finding->architecture, plan->ptx.target)
             : NULL;
}

// What was seen stands. What was not seen, or not found in the PTX, may have been out of our sight.
static Verdict doubt_absence(const Case *c, Verdict result) {
  const Attempt *attempt = c->attempt;
  const SeenLaunch *launch = launches_of(attempt->native, c->finding).any;
  const char *reason = describe_other_target(c->arena, launch ? launch->plan : NULL, c->finding);
  bool is_silence = result.status == VERDICT_NOT_REPRODUCED || result.status == VERDICT_NOT_REACHED;
  if (!reason && is_silence)
    reason = attempt->native->unmodelled;
  if (!reason || (result.status == VERDICT_CONFIRMED && result.kind != FAULT_EARLY_EXIT))
    return result;
  return adding(c->arena, verdict(VERDICT_INCONCLUSIVE, result.evidence), reason);
}

Verdict verdict_for(Arena *arena, const Attempt *attempt, const Finding *finding) {
  static Verdict (*const judges[])(const Case *) = {
      [SYMPTOM_NONE] = judge_unchecked,      [SYMPTOM_SCHEDULE] = judge_schedule,
      [SYMPTOM_POLL] = judge_poll,           [SYMPTOM_LAUNCH] = judge_launch,
      [SYMPTOM_GRID_SIZE] = judge_grid_size, [SYMPTOM_RACE] = judge_race,
      [SYMPTOM_GRID_WAIT] = judge_grid_wait, [SYMPTOM_ARRIVALS] = judge_arrivals,
      [SYMPTOM_STREAM_ORDER] = judge_streams};
  Case c = {arena, attempt, finding};
  Verdict result = doubt_absence(&c, judges[symptom_of(finding)](&c));
  if (attempt->skipped_kernels.count)
    return adding(arena, result,
                  arena_printf(arena, "this run left out '%s', which hangs",
                               kernel_name(arena, *attempt->skipped_kernels.items)));
  if (!attempt->synthetic_launch)
    return result;
  return adding(arena, result,
                arena_printf(arena, "the inputs were synthetic: %s (--launch sets them)",
                             attempt->synthetic_launch));
}

bool lies_past_hang(const Finding *finding, Strings hung_kernels) {
  EACH (symbol, hung_kernels)
    if (names_kernel(finding, *symbol))
      return false;
  return finding->verdict.status == VERDICT_INCONCLUSIVE && finding->kernels.count;
}

static bool any_finding_needs(const Attempt *attempt, bool (*needs)(const Case *, Verdict)) {
  Arena scratch = {0};
  bool is_needed = false;
  EACH (finding, attempt->report->findings) {
    Case c = {&scratch, attempt, finding};
    is_needed |= is_about_a_wait(finding) && needs(&c, judge_wait(&c, attempt->native));
  }
  arena_free(&scratch);
  return is_needed;
}

bool needs_lockstep_run(const Attempt *attempt) {
  return any_finding_needs(attempt, may_run_in_lockstep);
}

bool needs_unwatched_run(const Attempt *attempt) {
  return !attempt->native->is_simulated && any_finding_needs(attempt, probe_may_matter);
}

bool needs_logged_run(const Attempt *attempt) {
  EACH (finding, attempt->report->findings)
    if (needs_log(finding) &&
        (!attempt->native || !finding->kernels.count || launches_of(attempt->native, finding).any))
      return true;
  return false;
}

// A section that lacks only the fence after its acquire shows that only when it follows another. In
// a long run it has.
bool needs_delayed_run(const Attempt *attempt) {
  enum { FEW_EVENTS = 4096 };
  if (attempt->logged->is_simulated)
    return false;
  Arena scratch = {0};
  bool is_needed = false;
  EACH (finding, attempt->report->findings)
    is_needed |= symptom_of(finding) == SYMPTOM_RACE && is_about_a_lock(finding) &&
                 !finding->is_latent && attempt->logged->tally.events < FEW_EVENTS &&
                 judge_accesses(&(Case){&scratch, attempt, finding}, attempt->logged).status ==
                     VERDICT_NOT_REPRODUCED;
  arena_free(&scratch);
  return is_needed;
}

Verdict verdict_from_ptx(Arena *arena, const WatchPlan *plan, const Finding *finding,
                         const char *reason) {
  Verdict result = verdict(VERDICT_INCONCLUSIVE, reason);
  if (symptom_of(finding) != SYMPTOM_POLL || describe_other_target(arena, plan, finding))
    return result;
  EACH (kernel, plan->kernels) {
    if (is_loop_deleted(plan, kernel, finding))
      return adding(arena, judge_deletion(arena, finding, kernel->function->name), reason);
    const Waiting *loop = remains_of(plan, kernel, finding).loop;
    const char *compiled = loop ? describe_compiled_loop(loop) : NULL;
    if (loop)
      result.evidence = arena_printf(arena, "%s; the PTX shows that %s", reason,
                                     compiled ? compiled : "the load is still in the loop");
    if (compiled)
      break;
  }
  return result;
}

// Without line information the loop has no place, so its kernel's is the next best.
static Span place_of_hang(const Report *report, const StalledThreads *waiters) {
  Span place = loop_place(waiters->loop);
  return place.file ? place : kernel_place(report, waiters->launch ? waiters->launch->symbol : "");
}

static Finding hang_in_loops(Arena *arena, const Attempt *attempt, const StalledThreads *first) {
  const Observation *run = attempt->native;
  Finding finding = {.rule = DYNAMIC_HANG,
                     .message = run->stall.count ? "threads wait in this loop for ever"
                                                 : "threads wait here for ever",
                     .at = run->stall.count       ? place_of_hang(attempt->report, first)
                           : run->blocked_at.file ? run->blocked_at
                                                  : kernel_place(attempt->report, "")};
  if (run->stall.count && first->launch)
    PUSH(arena, finding.kernels, kernel_name(arena, first->launch->symbol));
  EACH (other, run->stall)
    if (other != first)
      PUSH(arena, finding.notes, (Note){place_of_hang(attempt->report, other), "others wait here"});
  return finding;
}

bool find_dynamic_hang(Arena *arena, const Attempt *attempt, Finding *finding) {
  const Observation *run = attempt->native;
  if (run->ending != ENDING_HANG)
    return false;
  EACH (flagged, attempt->report->findings)
    if ((hung_waiters(run, flagged) || symptom_of(flagged) == SYMPTOM_ARRIVALS ||
         is_about_async_work(flagged)) &&
        verdict_for(arena, attempt, flagged).status == VERDICT_CONFIRMED)
      return false;
  const StalledThreads *first = run->stall.items;
  EACH (waiters, run->stall)
    if (is_endless(&waiters->loop->loop->waiting))
      first = waiters;
  if (!find_barrier_hang(arena, run, finding))
    *finding = hang_in_loops(arena, attempt, first);
  else if (attempt->logged && explains_hang(attempt->logged, finding))
    return false;
  finding->severity = SEVERITY_ERROR;
  finding->verdict = confirmed_hang(arena, run, first, NULL);
  if (attempt->inputs == INPUTS_MADE_UP ||
      (attempt->inputs == INPUTS_IN_GIVEN_SHAPE && run->stall.count)) {
    finding->severity = SEVERITY_NOTE;
    finding->message = "threads may wait here for ever";
    finding->verdict =
        adding(arena, verdict(VERDICT_INCONCLUSIVE, finding->verdict.evidence), INPUTS_ARE_MADE_UP);
  }
  return true;
}

Verdict stronger_verdict(Verdict left, Verdict right) {
  static const int strength[] = {[VERDICT_NONE] = 0,
                                 [VERDICT_NOT_REACHED] = 1,
                                 [VERDICT_NOT_REPRODUCED] = 2,
                                 [VERDICT_INCONCLUSIVE] = 3,
                                 [VERDICT_CONFIRMED] = 4};
  return strength[right.status] > strength[left.status] ? right : left;
}
