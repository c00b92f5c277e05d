#include "verifier/judge/race_verdicts.h"

#include "verifier/judge/async_findings.h"
#include "verifier/judge/evidence.h"
#include "verifier/watch/symptoms.h"

#include <inttypes.h>
#include <string.h>

static bool touches(const Probe *probe, uint64_t address, SiteMemory memory) {
  if (memory.space && (memory.space == MEMORY_SHARED) != ((address & SHARED_ADDRESS) != 0))
    return false;
  if (probe->parameter)
    return !memory.variable && (!memory.parameter || memory.parameter == probe->parameter);
  // A symbol holds its variable's name.
  return !probe->variable ||
         (!memory.parameter && (!memory.variable || is_of_open_array(probe) ||
                                strstr(probe->variable->name, memory.variable)));
}

// One line may hold accesses to several variables.
static bool stands_for(const Probe *probe, uint64_t address, const Site *site) {
  return (site->role == SITE_ACCESS || site->role == SITE_RIVAL) &&
         touches(probe, address, site->memory) &&
         comes_from_site((WatchPlan *)probe->plan, probe->statement->location, site);
}

// Under a lock, or with no rival named, an access also races with itself in another thread.
static bool is_named_pair(const SeenRace *seen, const Finding *finding) {
  bool may_be_alone = is_about_a_lock(finding) || !site_of(finding, SITE_RIVAL);
  EACH (first, finding->sites) {
    if (!stands_for(seen->first, seen->race.address, first))
      continue;
    EACH (second, finding->sites)
      if ((first != second || may_be_alone) && stands_for(seen->second, seen->race.address, second))
        return true;
  }
  return false;
}

static bool names_memory(const SeenRace *seen, const Probe *probe, const Finding *finding) {
  EACH (site, finding->sites)
    if (site->role == SITE_ACCESS && touches(probe, seen->race.address, site->memory))
      return true;
  return false;
}

Bearing bearing_on(const SeenRace *seen, const Finding *finding) {
  bool has_first = holds_finding(seen->first->findings, finding),
       has_second = holds_finding(seen->second->findings, finding);
  if (is_about_async_work(finding))
    return has_own_rule(seen) && (has_first || has_second) ? BEARS_ON_DATA : BEARS_ON_NOTHING;
  if (!seen->first->findings.count || !seen->second->findings.count || (!has_first && !has_second))
    return BEARS_ON_NOTHING;
  bool is_on_data = is_data(seen->first) && is_data(seen->second);
  if (has_first && has_second && is_on_data && is_named_pair(seen, finding))
    return BEARS_ON_DATA;
  // The other access may have no line of its own, or lie in a section that has its own finding.
  // Then the race must be shown to pass through this lock.
  bool passes_lock = seen->release && seen->acquire &&
                     (holds_finding(seen->release->findings, finding) ||
                      holds_finding(seen->acquire->findings, finding));
  if (is_on_data)
    return passes_lock && names_memory(seen, has_first ? seen->first : seen->second, finding)
               ? BEARS_ON_DATA
               : BEARS_ON_NOTHING;
  bool is_on_word = (seen->first->operation.roles | seen->second->operation.roles) &
                    (ROLE_ACQUIRE | ROLE_RELEASE);
  return is_on_word && is_about_a_lock(finding) && !is_data(seen->first) && !is_data(seen->second)
             ? BEARS_ON_LOCK_WORD
             : BEARS_ON_NOTHING;
}

static unsigned worth_of(const SeenRace *seen, const Finding *finding) {
  Bearing bearing = bearing_on(seen, finding);
  return bearing ? 8U * !seen->race.is_doubtful + 2U * bearing + (seen->release != NULL) : 0;
}

const SeenRace *best_race_for(const Observation *run, const Finding *finding) {
  const SeenRace *best = NULL;
  EACH (seen, run->races)
    if (worth_of(seen, finding) > (best ? worth_of(best, finding) : 0))
      best = seen;
  return best;
}

unsigned long events_of(const Observation *run, const Finding *finding, bool *has_probes) {
  unsigned long count = 0;
  EACH (probe, run->probes) {
    if (!(is_data(*probe) || (*probe)->logs_arrivals) ||
        !holds_finding((*probe)->findings, finding))
      continue;
    *has_probes = true;
    count += (*probe)->events;
  }
  return count;
}

const char *describe_blind_spot(Arena *arena, const SeenLaunch *launch, const Finding *finding) {
  WatchPlan *plan = (WatchPlan *)launch->plan;
  EACH (function, launch->kernel->reachable) {
    EACH (statement, plan->ptx.functions.items[*function].statements) {
      const PtxInstruction *instruction = &statement->instruction;
      if (statement->kind != PTX_STATEMENT_INSTRUCTION || instruction->class != PTX_UNKNOWN ||
          (plan->is_simulated && instruction->collective == PTX_MATRIX))
        continue;
      EACH (site, finding->sites)
        if (comes_from_site(plan, statement->location, site))
          return arena_printf(arena, "line %u uses the instruction '%s', which is not modelled",
                              site->at.line, instruction->opcode);
    }
  }
  return NULL;
}

const char *describe_coverage(Arena *arena, const RaceTally *tally) {
  Strings parts = {0};
  if (tally->sampling_level)
    PUSH(arena, parts,
         arena_printf(arena, "large launches were sampled, down to one address in %" PRIu64,
                      UINT64_C(1) << (tally->sampling_level & 63)));
  if (tally->times_forgotten)
    PUSH(arena, parts,
         arena_printf(arena,
                      "the detector reached its memory limit %u times, and forgot earlier accesses",
                      tally->times_forgotten));
  if (tally->stray_events)
    PUSH(arena, parts,
         arena_printf(arena, "%lu events came from no known launch, and were left out",
                      tally->stray_events));
  const char *text = NULL;
  EACH (part, parts)
    text = text ? arena_printf(arena, "%s; %s", text, *part) : *part;
  return text;
}

// Without line information, the kernel's place is the next best.
static Span place_in(const Report *report, const Probe *probe, const SeenLaunch *launch) {
  Span place = place_of_probe(probe);
  return place.file ? place : kernel_place(report, launch->symbol);
}

static bool is_same_line(Span a, Span b) {
  return a.line == b.line && !strcmp(a.file, b.file);
}

static bool is_accounted_for(const SeenRace *seen, const Report *flagged) {
  EACH (finding, flagged->findings)
    if (bearing_on(seen, finding) ||
        (is_about_async_work(finding) && finding->verdict.status == VERDICT_CONFIRMED &&
         names_kernel(finding, seen->launches[1]->symbol) && !has_own_rule(seen)))
      return true;
  return seen->first->is_flagged_poll || seen->second->is_flagged_poll;
}

static Finding *finding_between(Report *report, Span a, Span b) {
  EACH (finding, report->findings) {
    if (strcmp(finding->rule, DYNAMIC_RACE) != 0)
      continue;
    Span other = finding->notes.count ? finding->notes.items->at : finding->at;
    if ((is_same_line(finding->at, a) && is_same_line(other, b)) ||
        (is_same_line(finding->at, b) && is_same_line(other, a)))
      return finding;
  }
  return NULL;
}

// Made-up inputs, such as indices that are all 0, make races of their own.
static Finding dynamic_race(Arena *arena, const SeenRace *seen, InputOrigin inputs, Span first,
                            Span second) {
  bool rests_on_inputs = inputs == INPUTS_MADE_UP ||
                         (inputs == INPUTS_IN_GIVEN_SHAPE && (seen->first->is_addressed_by_data ||
                                                              seen->second->is_addressed_by_data));
  bool is_doubtful = seen->race.is_doubtful || rests_on_inputs;
  const PtxSymbol *symbol = variable_of(seen);
  Finding finding = {
      .rule = DYNAMIC_RACE,
      .severity = is_doubtful ? SEVERITY_NOTE : SEVERITY_ERROR,
      .message = arena_printf(
          arena, "this access%s %s with another thread's",
          symbol ? arena_printf(arena, " to '%s'", variable_name(arena, symbol->name)) : "",
          is_doubtful ? "may race" : "races"),
      .at = second,
      .verdict = {.status = is_doubtful ? VERDICT_INCONCLUSIVE : VERDICT_CONFIRMED,
                  .kind = is_doubtful ? FAULT_NONE : FAULT_RACE,
                  .schedule = SCHEDULE_NATIVE,
                  .evidence = describe_race(arena, seen, NULL),
                  .account = account_of_race(arena, seen, NULL)}};
  if (rests_on_inputs)
    finding.verdict.evidence =
        arena_printf(arena, "%s; %s", finding.verdict.evidence, INPUTS_ARE_MADE_UP);
  if (!is_same_line(first, second))
    PUSH(arena, finding.notes, (Note){first, "the other access is here"});
  for (size_t side = 0; side < COUNT_OF(seen->launches); side++)
    if (!side || strcmp(seen->launches[0]->symbol, seen->launches[1]->symbol) != 0)
      PUSH(arena, finding.kernels, kernel_name(arena, seen->launches[side]->symbol));
  return finding;
}

static void add_or_merge(Arena *arena, Finding found, Report *report) {
  EACH (known, report->findings)
    if (known->severity >= found.severity && known->verdict.status &&
        merge_finding(arena, known, &found))
      return;
  PUSH(arena, report->findings, found);
}

static void add_async_race(Arena *arena, const SeenRace *seen, const Finding *plain,
                           Report *report) {
  Finding found = async_finding(arena, seen);
  found.severity = plain->severity;
  found.verdict = plain->verdict;
  add_or_merge(arena, found, report);
}

void add_dynamic_races(Arena *arena, const Observation *run, const Report *flagged,
                       InputOrigin inputs, Report *report) {
  EACH (seen, run->races) {
    if (seen->is_told_as_clash || is_accounted_for(seen, flagged) || is_outranked(run, seen))
      continue;
    Span first = place_in(flagged, seen->first, seen->launches[0]),
         second = place_in(flagged, seen->second, seen->launches[1]);
    Finding *known = finding_between(report, first, second),
            found = dynamic_race(arena, seen, inputs, first, second);
    if (has_own_rule(seen))
      add_async_race(arena, seen, &found, report);
    else if (!known)
      PUSH(arena, report->findings, found);
    else if (known->severity < found.severity)
      *known = found;
  }
  EACH (sum, run->early_sums) {
    Finding found = early_sum_finding(arena, sum);
    found.severity = inputs == INPUTS_MADE_UP ? SEVERITY_WARNING : SEVERITY_ERROR;
    add_or_merge(arena, found, report);
  }
}
