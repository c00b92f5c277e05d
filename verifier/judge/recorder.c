#include "verifier/judge/recorder.h"

#include "verifier/judge/race_verdicts.h"
#include "verifier/watch/symptoms.h"

// The detector's tables can double between two looks at its memory, which must stay under 2 GiB.
enum { DETECTOR_MEBIBYTES = 1280 };

void open_recorder(Arena *arena, Recorder *recorder, const RunRequest *request) {
  *recorder = (Recorder){arena, request, new_detector((size_t)DETECTOR_MEBIBYTES << 20),
                         .arrivals.arena = arena,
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

void record_event(Recorder *recorder, const Event *event) {
  for (; recorder->probes_added < recorder->probes.count; recorder->probes_added++) {
    const Probe *probe = recorder->probes.items[recorder->probes_added];
    add_operation(recorder->detector, probe ? probe->operation : (Operation){0});
  }
  Probe *probe = recorder->probes.items[event->operation];
  probe->events++;
  recorder->tally.events++;
  if (probe->logs_arrivals)
    note_arrival(&recorder->arrivals, recorder->origins.items[event->grid].launch, probe, event);
  else
    add_event(recorder->detector, event);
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
  EACH (memory, recorder->memory)
    if (race->address >= memory->address && race->address - memory->address < memory->size)
      seen.allocation = *memory;
  seen.race.is_doubtful |=
      recorder->lacks_order || seen.first->may_be_speculated || seen.second->may_be_speculated ||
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

void close_recorder(Recorder *recorder, Observation *observation) {
  Arena *arena = recorder->arena;
  Detector *detector = recorder->detector;
  for (uint32_t grid = 0; grid < recorder->origins.count; grid++)
    close_arrivals(&recorder->arrivals, grid, false);
  EACH (absence, recorder->arrivals.absences)
    if (!recorder->lacks_order)
      PUSH(arena, observation->absences, *absence);
  bool may_lack_signals = false;
  EACH (probe, recorder->probes)
    may_lack_signals |=
        *probe && (*probe)->is_sampled_signal && (*probe)->events && recorder->tally.sampling_level;
  Races races = races_so_far(detector);
  EACH (race, races) {
    SeenRace seen = resolve_race(recorder, race);
    seen.race.is_doubtful |=
        may_lack_signals && seen.first->may_be_released && race->first.grid != race->second.grid;
    if (!is_checked_peek(detector, race))
      PUSH(arena, observation->races, seen);
  }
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
