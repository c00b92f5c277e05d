// Turns what a made-up launch showed into findings of the ordinary rules.
#include "common/base/files.h"
#include "common/base/text.h"
#include "verifier/deep/rig.h"
#include "verifier/judge/async_findings.h"
#include "verifier/judge/evidence.h"
#include "verifier/judge/race_verdicts.h"
#include "verifier/watch/symptoms.h"

#include <string.h>

enum { WITHIN_WARP, WITHIN_BLOCK, BETWEEN_BLOCKS };

static bool is_shared(const SeenRace *seen) {
  return seen->race.address & SHARED_ADDRESS;
}

static bool writes(const Probe *probe) {
  return probe->operation.action != ACTION_READ;
}

static bool has_made_up_sizes(const Scenario *scenario) {
  return !scenario->knows_block || !scenario->knows_grid ||
         has_argument(scenario, ARGUMENT_IS_SIZE) || has_argument(scenario, ARGUMENT_IS_MODE) ||
         has_argument(scenario, ARGUMENT_IS_STRIDE) || has_argument(scenario, ARGUMENT_IS_EXTENT);
}

static bool has_left_its_array(const SeenRace *seen) {
  const Probe *first = seen->first, *second = seen->second;
  return first->variable && second->variable && !is_of_open_array(first) &&
         !is_of_open_array(second) && first->variable != second->variable;
}

static bool are_stores(const SeenRace *seen) {
  return seen->first->operation.action == ACTION_WRITE &&
         seen->second->operation.action == ACTION_WRITE;
}

static bool is_by_data(const SeenRace *seen) {
  return seen->first->is_addressed_by_data || seen->second->is_addressed_by_data;
}

static bool is_accounted_for(const Report *report, const SeenRace *seen) {
  bool found = seen->first->is_flagged_poll || seen->second->is_flagged_poll;
  EACH (finding, report->findings)
    found |= holds_finding(seen->first->findings, finding) ||
             holds_finding(seen->second->findings, finding);
  return found;
}

static bool is_read_to_update(const Probe *read) {
  const PtxOperand *cell = ptx_address(&read->statement->instruction)->parts.items;
  EACH (statement, read->plan->ptx.functions.items[read->function].statements) {
    const PtxOperand *other = statement->instruction.class == PTX_STORE
                                  ? ptx_address(&statement->instruction)->parts.items
                                  : NULL;
    if (other && other->symbol == cell->symbol && other->value == cell->value)
      return true;
  }
  return false;
}

// Updates of global memory may store equal values, so they show as a read and a write.
static bool has_two_owners(const SeenRace *seen) {
  if (is_shared(seen))
    return are_stores(seen);
  return seen->race.first.block == seen->race.second.block &&
         writes(seen->first) != writes(seen->second) &&
         place_of_probe(seen->first).line == place_of_probe(seen->second).line &&
         is_read_to_update(writes(seen->first) ? seen->second : seen->first);
}

bool breaks_contract(const Observation *run, const MadeUpLaunch *inputs) {
  EACH (seen, run->races)
    if (has_left_its_array(seen) ||
        (has_made_up_sizes(&inputs->scenario) && !has_own_rule(seen) && has_two_owners(seen) &&
         !is_by_data(seen) && !seen->race.is_doubtful && !seen->first->findings.count &&
         !seen->second->findings.count && !inputs->scenario.tests_data))
      return true;
  return false;
}

static unsigned distance_of(const Race *race) {
  return race->first.block != race->second.block                             ? BETWEEN_BLOCKS
         : race->first.thread / WARP_SIZE != race->second.thread / WARP_SIZE ? WITHIN_BLOCK
                                                                             : WITHIN_WARP;
}

// Any data that a reader's index may hold leads it to a cell that some thread fills.
static bool may_come_from_data(const SeenRace *seen, const Scenario *scenario) {
  const Probe *first = seen->first, *second = seen->second;
  if (is_by_data(seen))
    return !is_shared(seen) || (writes(first) && first->is_addressed_by_data) ||
           (writes(second) && second->is_addressed_by_data);
  if (has_own_rule(seen))
    return false;
  bool is_exchange =
      writes(first) != writes(second) && place_of_probe(first).line != place_of_probe(second).line;
  return scenario->tests_data && !(is_exchange && is_shared(seen));
}

static bool may_come_from_guesses(const SeenRace *seen, const Scenario *scenario) {
  unsigned distance = distance_of(&seen->race);
  // How many threads come to a barrier rests on the size of the block.
  if (seen->race.cause >= CAUSE_SPARE_ARRIVAL && seen->race.cause <= CAUSE_STALE_PHASE &&
      !scenario->knows_block)
    return true;
  // Three guessed sides are seldom all right, and copies that overlap do not show it as stores do.
  if (!scenario->knows_block && scenario->block[2] > 1 && has_own_rule(seen) && is_shared(seen) &&
      is_of_open_array(seen->first))
    return true;
  if (!scenario->knows_block && !scenario->suits_several_warps &&
      (distance != WITHIN_WARP || (are_stores(seen) && !has_own_rule(seen))))
    return true;
  return !is_shared(seen) && has_made_up_sizes(scenario) &&
         (writes(seen->first) == writes(seen->second) ||
          (distance == BETWEEN_BLOCKS && seen->race.cause == CAUSE_NO_HAND_OFF));
}

static const char *rule_for(const SeenRace *seen) {
  unsigned distance = distance_of(&seen->race);
  if (seen->race.cause == CAUSE_NARROW_ATOMICS || seen->race.is_fence_narrow)
    return "narrow-scope";
  if (seen->race.cause != CAUSE_NO_HAND_OFF)
    return "publish-fence";
  if (distance == WITHIN_WARP && writes(seen->first) != writes(seen->second))
    return "implicit-warp-sync";
  return is_shared(seen)                                   ? "shared-race"
         : distance == BETWEEN_BLOCKS && !are_stores(seen) ? "cross-block-race"
                                                           : "global-race";
}

static const char *advice_for(const SeenRace *seen) {
  if (seen->race.cause != CAUSE_NO_HAND_OFF)
    return "order the data before the signal, with a barrier and a fence that reach the reader";
  unsigned distance = distance_of(&seen->race);
  return distance == WITHIN_WARP    ? "put __syncwarp() between the two"
         : distance == WITHIN_BLOCK ? "put __syncthreads() between the two, where all threads pass"
                                    : "split the kernel between the two, or use an atomic";
}

static Span place_for(const Rig *rig, const Probe *probe, const Kernel *kernel) {
  Span at = place_of_probe(probe);
  if (!at.file)
    return kernel->at;
  at.file = is_same_file(at.file, kernel->at.file) ? kernel->at.file
                                                   : path_from(rig->arena, ".", at.file);
  return at;
}

static const char *object_of(const Rig *rig, const SeenRace *seen, const Scenario *scenario) {
  const PtxSymbol *symbol = variable_of(seen);
  size_t index = is_shared(seen) ? SIZE_MAX : argument_near(seen->race.address);
  const char *name = symbol                              ? variable_name(rig->arena, symbol->name)
                     : index < scenario->arguments.count ? scenario->arguments.items[index].name
                                                         : NULL;
  return name              ? arena_printf(rig->arena, "'%s'", name)
         : is_shared(seen) ? "shared memory"
                           : "global memory";
}

static Verdict verdict_on(const Rig *rig, const MadeUpLaunch *inputs, FaultKind kind,
                          const char *evidence) {
  return (Verdict){VERDICT_CONFIRMED, kind,
                   .evidence = arena_printf(rig->arena, "%s; the launch was made up: %s", evidence,
                                            describe_inputs(rig->arena, inputs))};
}

static Finding open_finding(const Rig *rig, const Kernel *kernel, const MadeUpLaunch *inputs,
                            const Probe *probe, FaultKind kind, const char *evidence) {
  Finding finding = {.severity = SEVERITY_WARNING,
                     .at = place_for(rig, probe, kernel),
                     .verdict = verdict_on(rig, inputs, kind, evidence)};
  PUSH(rig->arena, finding.kernels, kernel->name);
  PUSH(rig->arena, finding.sites,
       (Site){kind == FAULT_RACE ? SITE_ACCESS : SITE_SYNC, .at = finding.at});
  return finding;
}

static const char *participle_of(const Probe *probe) {
  return !writes(probe)                            ? "read"
         : probe->operation.action == ACTION_WRITE ? "written"
                                                   : "updated atomically";
}

static Fault race_fault(const Rig *rig, const SeenRace *seen, const MadeUpLaunch *inputs,
                        const Kernel *kernel) {
  Arena *arena = rig->arena;
  Fault fault = {
      open_finding(rig, kernel, inputs, seen->second, FAULT_RACE, describe_race(arena, seen, NULL)),
      object_of(rig, seen, &inputs->scenario), .distance = distance_of(&seen->race)};
  Finding *finding = &fault.finding;
  Span other = place_for(rig, seen->first, kernel);
  finding->verdict.account = account_of_race(arena, seen, NULL);
  finding->rule = rule_for(seen);
  finding->fix = advice_for(seen);
  finding->message =
      arena_printf(arena, "%s is %s here and %s by a thread of %s, with nothing to order the two",
                   fault.object, participle_of(seen->second), participle_of(seen->first),
                   fault.distance == WITHIN_WARP    ? "the same warp"
                   : fault.distance == WITHIN_BLOCK ? "another warp"
                                                    : "another block");
  PUSH(arena, finding->sites, (Site){SITE_RIVAL, .at = other});
  if (other.line != finding->at.line)
    PUSH(arena, finding->notes,
         (Note){other,
                arena_printf(arena, "%s is %s here", fault.object, participle_of(seen->first))});
  return fault;
}

// The faults of one rule in a pipeline are one finding.
static Fault async_fault(Finding finding, Verdict verdict, const Kernel *kernel) {
  finding.verdict = verdict;
  finding.kernels.items[0] = kernel->name;
  return (Fault){finding, .object = finding.rule};
}

static Fault barrier_fault(const Rig *rig, const SeenAbsence *absence, const MadeUpLaunch *inputs,
                           const Kernel *kernel) {
  Fault fault = {open_finding(rig, kernel, inputs, absence->probe, FAULT_DIVERGENCE,
                              describe_absence(rig->arena, absence)),
                 .object = "a barrier"};
  fault.finding.rule = "divergent-barrier";
  fault.finding.message = "some threads reach this barrier while others go to another; the block "
                          "may hang, or pass it too early";
  fault.finding.fix =
      "let all threads reach the barrier equally often, and guard only the work round it";
  PUSH(rig->arena, fault.finding.notes,
       (Note){place_for(rig, absence->other, kernel), "the others are here"});
  return fault;
}

// Its accesses are out of step from there on, which is no fault of their own.
static bool has_flagged_sync(const Report *report, const Kernel *kernel) {
  EACH (finding, report->findings)
    if ((symptom_of(finding) == SYMPTOM_ARRIVALS || is_about_async_work(finding)) &&
        !finding->is_latent && lists_text(finding->kernels, kernel->name))
      return true;
  return false;
}

Faults faults_in(const Rig *rig, const Observation *run, const MadeUpLaunch *inputs,
                 const Kernel *kernel) {
  const Scenario *scenario = &inputs->scenario;
  Faults faults = {0};
  if (has_flagged_sync(rig->report, kernel))
    return faults;
  EACH (absence, run->absences) {
    if (absence->kind != ABSENT_AT_OTHER_PLACE ||
        absence->probe->statement->instruction.class != PTX_BARRIER)
      continue;
    // Zeroes are the same in all threads, as data that steers a barrier is meant to be.
    if (!scenario->tests_data || inputs->filling == FILL_ZEROES)
      PUSH(rig->arena, faults, barrier_fault(rig, absence, inputs, kernel));
    return faults;
  }
  unsigned target = rig->report->files.items->target;
  EACH (seen, run->races) {
    if (seen->race.is_doubtful || is_accounted_for(rig->report, seen) || is_outranked(run, seen) ||
        may_come_from_data(seen, scenario) || may_come_from_guesses(seen, scenario) ||
        (target && target < FIRST_INDEPENDENT_TARGET && distance_of(&seen->race) == WITHIN_WARP))
      continue;
    PUSH(rig->arena, faults,
         has_own_rule(seen) ? async_fault(async_finding(rig->arena, seen),
                                          verdict_on(rig, inputs, FAULT_RACE,
                                                     describe_race(rig->arena, seen, NULL)),
                                          kernel)
                            : race_fault(rig, seen, inputs, kernel));
  }
  EACH (sum, run->early_sums) {
    Finding finding = early_sum_finding(rig->arena, sum);
    PUSH(rig->arena, faults,
         async_fault(finding, verdict_on(rig, inputs, FAULT_RACE, finding.verdict.evidence),
                     kernel));
  }
  Finding hang;
  if (scenario->knows_block && find_barrier_hang(rig->arena, run, &hang) &&
      !explains_hang(run, &hang))
    PUSH(rig->arena, faults,
         async_fault(
             hang,
             verdict_on(rig, inputs, FAULT_HANG, describe_hang(rig->arena, run, run->stall.items)),
             kernel));
  return faults;
}

static void add_place(Arena *arena, Finding *finding, Span at) {
  enum { MOST_NOTES = 6 };
  bool is_new = finding->at.line != at.line && finding->notes.count < MOST_NOTES;
  EACH (note, finding->notes)
    is_new &= note->at.line != at.line;
  if (!is_new)
    return;
  PUSH(arena, finding->notes, (Note){at, "the same fault shows here"});
  PUSH(arena, finding->sites, (Site){SITE_RIVAL, .at = at});
}

// The widest fault of an object speaks for the rest.
void report_fault(Rig *rig, Faults *reported, Fault fault) {
  Fault *known = NULL;
  EACH (other, *reported)
    known = !known && !strcmp(other->object, fault.object) ? other : known;
  fault.position = known ? known->position : rig->found.count;
  if (!known) {
    PUSH(rig->arena, rig->found, fault.finding);
  } else if (!is_about_async_work(&fault.finding) ||
             !merge_finding(rig->arena, &rig->found.items[known->position], &fault.finding)) {
    Finding *kept = &rig->found.items[known->position],
            minor = fault.distance > known->distance ? *kept : fault.finding;
    if (fault.distance > known->distance) {
      *kept = fault.finding;
      known->distance = fault.distance;
    }
    EACH (site, minor.sites)
      add_place(rig->arena, kept, site->at);
  }
  PUSH(rig->arena, *reported, fault);
}
