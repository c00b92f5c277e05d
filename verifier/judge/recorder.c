#include "verifier/judge/recorder.h"

#include "verifier/judge/call_stacks.h"
#include "verifier/judge/race_verdicts.h"
#include "verifier/watch/symptoms.h"

// The detector's tables can double between two looks at its memory, which must stay under 2 GiB.
// It reserves many times its limit in address space.
enum { DETECTOR_MEBIBYTES = 1280, SHARE_OF_ADDRESS_SPACE = 160 };

void open_recorder(Arena *arena, Recorder *recorder, const RunRequest *request) {
  *recorder = (Recorder){
      arena,
      request,
      new_detector(within_address_space((size_t)DETECTOR_MEBIBYTES << 20, SHARE_OF_ADDRESS_SPACE)),
      .arrivals.arena = arena,
      .timeline = {arena, .footprints.arena = arena},
      .is_confirmed = NEW_ARRAY(arena, bool, request->report->findings.count)};
}

uint32_t record_grid(Recorder *recorder, GridOrigin origin, bool has_narrow_scopes) {
  PUSH(recorder->arena, recorder->origins, origin);
  return add_grid(recorder->detector, (GridTraits){origin.cluster_size, has_narrow_scopes,
                                                   origin.launch ? block_size(origin.launch) : 0});
}

void record_memory(Recorder *recorder, MemoryRecord record) {
  PUSH(recorder->arena, recorder->memory, record);
  if (record.is_on_host)
    add_host_memory(recorder->detector, record.address, record.size);
}

void record_events(Recorder *recorder, const Event *events, size_t count) {
  for (; recorder->probes_added < recorder->probes.count; recorder->probes_added++) {
    const Probe *probe = recorder->probes.items[recorder->probes_added];
    add_operation(recorder->detector, probe ? probe->operation : (Operation){0});
  }
  Probe *probe = recorder->probes.items[events->operation];
  probe->events += count;
  recorder->tally.events += count;
  const GridOrigin *origin = &recorder->origins.items[events->grid];
  bool has_footprint = origin->step && !probe->logs_arrivals &&
                       !(events->address & SHARED_ADDRESS) &&
                       needs_footprint(origin->step, origin->launch, probe);
  for (const Event *event = events; event < events + count; event++) {
    if (has_footprint)
      add_launch_access(&recorder->timeline, origin->step, probe,
                        (MemoryRange){event->address, probe->operation.size});
    if (probe->logs_arrivals)
      note_arrival(&recorder->arrivals, origin->launch, probe, event);
    else
      add_event(recorder->detector, event);
  }
}

void count_events(Recorder *recorder, uint32_t probe, unsigned count) {
  recorder->probes.items[probe]->events += count;
}

void record_event(Recorder *recorder, const Event *event) {
  record_events(recorder, event, 1);
}

void record_stray_access(Recorder *recorder, uint32_t grid, MemoryRange range) {
  const GridOrigin *origin = &recorder->origins.items[grid];
  if (origin->step && needs_footprint(origin->step, origin->launch, NULL))
    add_launch_access(&recorder->timeline, origin->step, NULL, range);
}

static MemoryRecord allocation_of(const Recorder *recorder, uint64_t address) {
  for (size_t i = recorder->memory.count; i--;)
    if (address - recorder->memory.items[i].address < recorder->memory.items[i].size)
      return recorder->memory.items[i];
  return (MemoryRecord){0};
}

static bool reads_a_flag(const Recorder *recorder, const SeenLaunch *launch) {
  EACH (probe, recorder->probes)
    if (*probe && (*probe)->events && (*probe)->operation.order != PTX_ORDER_WEAK &&
        ((*probe)->operation.action == ACTION_READ ||
         (*probe)->operation.action == ACTION_RESULT) &&
        launch_holds(launch, *probe))
      return true;
  return false;
}

static SeenRace resolve_race(const Recorder *recorder, const Race *race) {
  const GridOrigin *origins = recorder->origins.items;
  Probe *const *probes = recorder->probes.items;
  SeenRace seen = {
      .race = *race,
      .first = probes[race->first.operation],
      .second = probes[race->second.operation],
      .release = probes[race->release.operation],
      .acquire = probes[race->acquire.operation],
      .launches = {origins[race->first.grid].launch, origins[race->second.grid].launch},
      .cluster_sizes = {origins[race->first.grid].cluster_size,
                        origins[race->second.grid].cluster_size}};
  seen.allocation = allocation_of(recorder, race->address);
  seen.race.is_doubtful |=
      recorder->lacks_order || seen.launches[0]->is_tainted || seen.launches[1]->is_tainted ||
      seen.first->may_be_speculated || seen.second->may_be_speculated ||
      (race->first.grid != race->second.grid && seen.launches[0]->may_signal_unseen &&
       reads_a_flag(recorder, seen.launches[1]));
  return seen;
}

SeenMbarrier mbarrier_seen(const Recorder *recorder, uint32_t grid, uint32_t block,
                           uint32_t address) {
  SeenMbarrier seen = {.address = address};
  if (!look_at_mbarrier(recorder->detector, grid, block, address, &seen.state))
    return (SeenMbarrier){0};
  const uint32_t users[] = {seen.state.init, seen.state.arrival, seen.state.expectation,
                            seen.state.copy};
  for (size_t i = 0; i < COUNT_OF(users); i++)
    seen.users[i] = users[i] ? recorder->probes.items[users[i]]->statement : NULL;
  return seen;
}

bool has_seen_enough(Recorder *recorder) {
  Races races = races_so_far(recorder->detector);
  SeenAbsences absences = recorder->arrivals.absences;
  const Report *report = recorder->request->report;
  if (recorder->faults_looked_at == races.count + absences.count || recorder->request->watch_all)
    return false;
  bool are_all_confirmed = true;
  for (size_t i = 0; i < report->findings.count; i++) {
    const Finding *finding = &report->findings.items[i];
    for (size_t race = recorder->races_looked_at; race < races.count; race++) {
      SeenRace seen = resolve_race(recorder, &races.items[race]);
      recorder->is_confirmed[i] |=
          bearing_on(&seen, finding) == BEARS_ON_DATA && !seen.race.is_doubtful;
    }
    EACH (absence, absences)
      recorder->is_confirmed[i] |= holds_finding(absence->probe->findings, finding);
    are_all_confirmed &= recorder->is_confirmed[i] || !needs_log(finding);
  }
  recorder->races_looked_at = races.count;
  recorder->faults_looked_at = races.count + absences.count;
  return are_all_confirmed;
}

static bool is_between_launches(const Recorder *recorder, const Race *race) {
  const GridOrigin *origins = recorder->origins.items;
  return race->cause == CAUSE_NO_HAND_OFF && origins[race->first.grid].step &&
         origins[race->second.grid].step &&
         origins[race->first.grid].step != origins[race->second.grid].step;
}

// A race between two launches is one between their streams, if the host's lines are known.
static void add_clashes_seen(Recorder *recorder, Observation *observation, size_t first_race) {
  size_t first = observation->clashes.count, stacks = observation->stacks.count;
  close_timeline(&recorder->timeline, observation);
  bool needs_lines = observation->clashes.count > first;
  EACH (finding, recorder->request->report->findings)
    needs_lines |= is_about_streams(finding);
  for (size_t i = first_race; i < observation->races.count; i++)
    needs_lines |= is_between_launches(recorder, &observation->races.items[i].race);
  if (needs_lines && observation->stacks.count > stacks)
    find_lines(
        recorder->arena, recorder->request->report,
        (CallStacks){observation->stacks.items + stacks, observation->stacks.count - stacks, 0});
  for (size_t i = first_race; i < observation->races.count; i++) {
    SeenRace *seen = &observation->races.items[i];
    if (!is_between_launches(recorder, &seen->race))
      continue;
    SeenClash clash = clash_of_launches(recorder->origins.items[seen->race.first.grid].step,
                                        recorder->origins.items[seen->race.second.grid].step, seen);
    seen->is_told_as_clash = clash.sides[0].stack->lines.count &&
                             clash.sides[1].stack->lines.count && !clash.is_doubtful &&
                             !seen->first->findings.count && !seen->second->findings.count &&
                             !seen->first->is_flagged_poll && !seen->second->is_flagged_poll;
    clash.is_doubtful = !seen->is_told_as_clash;
    PUSH(recorder->arena, observation->clashes, clash);
  }
  for (size_t i = first; i < observation->clashes.count; i++) {
    SeenClash *clash = &observation->clashes.items[i];
    clash->allocation = allocation_of(recorder, clash->address);
    clash->is_doubtful |= recorder->lacks_order;
  }
}

void close_recorder(Recorder *recorder, Observation *observation) {
  Arena *arena = recorder->arena;
  Detector *detector = recorder->detector;
  for (uint32_t grid = 0; grid < recorder->origins.count; grid++)
    close_arrivals(&recorder->arrivals, grid, false);
  EACH (absence, recorder->arrivals.absences)
    if (!recorder->lacks_order && !absence->launch->is_tainted)
      PUSH(arena, observation->absences, *absence);
  bool may_lack_signals = false;
  EACH (probe, recorder->probes)
    may_lack_signals |=
        *probe && (*probe)->is_sampled_signal && (*probe)->events && recorder->tally.sampling_level;
  Races races = races_so_far(detector);
  size_t first_race = observation->races.count;
  EACH (race, races) {
    SeenRace seen = resolve_race(recorder, race);
    seen.race.is_doubtful |=
        may_lack_signals && seen.first->may_be_released && race->first.grid != race->second.grid;
    if (!is_checked_peek(detector, race))
      PUSH(arena, observation->races, seen);
  }
  add_clashes_seen(recorder, observation, first_race);
  EACH (probe, recorder->probes)
    if (*probe)
      PUSH(arena, observation->probes, *probe);
  RaceTally *tally = &observation->tally;
  tally->events += recorder->tally.events;
  tally->stray_events += recorder->tally.stray_events;
  tally->times_forgotten += times_forgotten(detector);
  if (recorder->tally.sampling_level > tally->sampling_level)
    tally->sampling_level = recorder->tally.sampling_level;
  free_detector(detector);
}
