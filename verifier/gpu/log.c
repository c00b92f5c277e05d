#include "verifier/gpu/log.h"

#include "verifier/race_verdicts.h"
#include "verifier/rewrite/logging.h"
#include "verifier/rules.h"

#include <string.h>

// The detector's tables can double between two looks at its memory, which must stay under 2 GiB.
enum { DETECTOR_MEBIBYTES = 1280, RECORDS_AT_A_TIME = 1 << 16, RECORDS_BETWEEN_RECEIPTS = 1 << 12 };
// The logarithms of how many accesses a launch logs before it samples. A flagged line shows its
// race within a few. Under --all, the first launches of each kernel get more.
enum { FLAGGED_ALLOWANCE = 12, FIRST_ALLOWANCE = 18 };

void open_log(Arena *arena, LogReader *reader, const RunRequest *request, Log *log) {
  *reader = (LogReader){
      .log = log,
      .request = request,
      .grids = {.arena = arena, .detector = new_detector((size_t)DETECTOR_MEBIBYTES << 20)},
      .is_confirmed = NEW_ARRAY(arena, bool, request->report->findings.count)};
  log->least_allowance = FLAGGED_ALLOWANCE;
  log->first_allowance = request->watch_all ? FIRST_ALLOWANCE : FLAGGED_ALLOWANCE;
}

void note_memory(LogReader *reader, MemoryRecord record) {
  PUSH(reader->grids.arena, reader->memory, record);
  if (record.is_on_host)
    add_host_memory(reader->grids.detector, record.address, record.size);
}

static SeenRace resolve_race(const LogReader *reader, const Race *race) {
  const GridOrigin *origins = reader->grids.origins.items;
  Probe *const *probes = reader->probes.items;
  SeenRace seen = {
      .race = *race,
      .first = probes[race->first.operation],
      .second = probes[race->second.operation],
      .release = probes[race->release.operation],
      .acquire = probes[race->acquire.operation],
      .launches = {origins[race->first.grid].launch, origins[race->second.grid].launch},
      .cluster_sizes = {origins[race->first.grid].cluster_size,
                        origins[race->second.grid].cluster_size}};
  EACH (memory, reader->memory)
    if (race->address >= memory->address && race->address - memory->address < memory->size)
      seen.allocation = *memory;
  return seen;
}

static void switch_off_confirmed(LogReader *reader) {
  Races races = races_so_far(reader->grids.detector);
  const Report *report = reader->request->report;
  if (reader->races_looked_at == races.count || reader->request->watch_all)
    return;
  bool are_all_confirmed = true;
  for (size_t i = 0; i < report->findings.count; i++) {
    const Finding *finding = &report->findings.items[i];
    for (size_t race = reader->races_looked_at; race < races.count; race++) {
      SeenRace seen = resolve_race(reader, &races.items[race]);
      reader->is_confirmed[i] |=
          bearing_on(&seen, finding) == BEARS_ON_DATA && !seen.race.is_doubtful;
    }
    are_all_confirmed &= reader->is_confirmed[i] || check_for(finding) != CHECK_RACE;
    if (reader->is_confirmed[i] && switch_of(report, finding) != SWITCH_OF_ALL)
      reader->log->switches |= UINT64_C(1) << switch_of(report, finding);
  }
  reader->log->switches |= (uint64_t)are_all_confirmed << SWITCH_OF_ALL;
  reader->races_looked_at = races.count;
}

// False if it has to wait for a message.
static bool take_record(LogReader *reader, const LogRecord *record) {
  uint32_t number = record->probe & LOG_NUMBER_MASK, grid = record->grid & LOG_NUMBER_MASK;
  if (number < FIRST_PROBE) {
    if (record->warp_barriers > reader->tally.sampling_level)
      reader->tally.sampling_level = record->warp_barriers;
    if (number == PROBE_BEGIN)
      return begin_launch(&reader->grids, record->block_barriers, grid);
    end_launch(&reader->grids, record->block_barriers);
    return true;
  }
  Event event = {record->address,
                 number,
                 0,
                 record->block,
                 record->thread & ((1U << LOG_CLUSTER_SHIFT) - 1),
                 record->value,
                 record->block_barriers,
                 record->warp_barriers};
  if (number >= reader->probes.count ||
      !find_grid(&reader->grids, grid, reader->probes.items[number],
                 record->thread >> LOG_CLUSTER_SHIFT, &event.grid)) {
    reader->tally.stray_events++;
    return true;
  }
  reader->probes.items[number]->events++;
  reader->tally.events++;
  add_event(reader->grids.detector, &event);
  return true;
}

// A record is whole when both its halves have the tag of this lap.
static const LogRecord *record_at(const Log *log, uint64_t ticket) {
  const LogRecord *record = &log->records[ticket % LOG_SIZE];
  uint8_t tag = (uint8_t)(ticket / LOG_SIZE + 1);
  return __atomic_load_n(&record->probe, __ATOMIC_ACQUIRE) >> LOG_TAG_SHIFT == tag &&
                 __atomic_load_n(&record->grid, __ATOMIC_ACQUIRE) >> LOG_TAG_SHIFT == tag
             ? record
             : NULL;
}

bool read_log(LogReader *reader) {
  Log *log = reader->log;
  // Once all is off, threads drop synchronisation too, and the rest of the log proves nothing.
  if (log->switches >> SWITCH_OF_ALL) {
    log->taken = INT64_MAX / 2;
    return false;
  }
  for (; reader->probes_added < reader->probes.count; reader->probes_added++) {
    const Probe *probe = reader->probes.items[reader->probes_added];
    add_operation(reader->grids.detector, probe ? probe->operation : (Operation){0});
  }
  uint64_t first = log->taken, ticket = first;
  for (const LogRecord *record; ticket - first < RECORDS_AT_A_TIME &&
                                (record = record_at(log, ticket)) && take_record(reader, record);)
    if (++ticket % RECORDS_BETWEEN_RECEIPTS == 0)
      log->taken = ticket;
  log->taken = ticket;
  switch_off_confirmed(reader);
  return ticket != first;
}

void restart_log(LogReader *reader) {
  while (read_log(reader))
    continue;
  while (reader->grids.running.count)
    end_launch(&reader->grids, LAST(reader->grids.running));
  if (reader->log->taken)
    memset(reader->log->records, 0, sizeof reader->log->records);
  reader->log->taken = 0;
}

void close_log(LogReader *reader, Observation *observation) {
  Arena *arena = reader->grids.arena;
  Detector *detector = reader->grids.detector;
  // A program that is still running could keep it full for ever.
  for (unsigned i = 0; i <= LOG_SIZE / RECORDS_AT_A_TIME && read_log(reader); i++)
    continue;
  bool may_lack_signals = false;
  EACH (probe, reader->probes)
    may_lack_signals |=
        *probe && (*probe)->is_sampled_signal && (*probe)->events && reader->tally.sampling_level;
  Races races = races_so_far(detector);
  EACH (race, races) {
    SeenRace seen = resolve_race(reader, race);
    seen.race.is_doubtful |=
        may_lack_signals && seen.first->may_be_released && race->first.grid != race->second.grid;
    if (!is_checked_peek(detector, race))
      PUSH(arena, observation->races, seen);
  }
  EACH (probe, reader->probes)
    if (*probe)
      PUSH(arena, observation->probes, *probe);
  RaceTally *tally = &observation->tally;
  tally->events += reader->tally.events;
  tally->stray_events += reader->tally.stray_events;
  tally->times_forgotten += times_forgotten(detector);
  if (reader->tally.sampling_level > tally->sampling_level)
    tally->sampling_level = reader->tally.sampling_level;
  free_detector(detector);
}
