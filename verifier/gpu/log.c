#include "verifier/gpu/log.h"

#include "verifier/gpu/rewrite/logging.h"

#include <string.h>

enum { RECORDS_AT_A_TIME = 1 << 16, RECORDS_BETWEEN_RECEIPTS = 1 << 12 };
// The logarithms of how many accesses a launch logs before it samples. A flagged line shows its
// race in the first launch, if it is common. Under --all, the next few launches get more too.
enum { LEAST_ALLOWANCE = 10, FIRST_ALLOWANCE = 18 };
// A zero would empty the table's slot, and hide the entries behind it.
#define NO_OPERANDS UINT32_MAX

void open_log(Arena *arena, LogReader *reader, const RunRequest *request, Log *log) {
  *reader = (LogReader){.log = log,
                        .grids = {.arena = arena,
                                  .recorder = &reader->recorder,
                                  .transfers.recorder = &reader->recorder}};
  open_recorder(arena, &reader->recorder, request);
  log->least_allowance = LEAST_ALLOWANCE;
  log->first_allowance = FIRST_ALLOWANCE;
  log->allowance_step = request->watch_all ? 1 : FIRST_ALLOWANCE;
}

static void switch_off_confirmed(LogReader *reader) {
  const Report *report = reader->recorder.request->report;
  if (has_seen_enough(&reader->recorder))
    reader->log->switches |= UINT64_C(1) << SWITCH_OF_ALL;
  for (size_t i = 0; i < report->findings.count && i < SWITCH_OF_ALL; i++)
    if (reader->recorder.is_confirmed[i])
      reader->log->switches |= UINT64_C(1) << switch_of(report, &report->findings.items[i]);
}

static void take_operand(LogReader *reader, Event event) {
  uint32_t *slot = table_slot(&reader->operands_by_thread, (uint64_t)event.grid << 32 | event.block,
                              event.thread);
  bool is_first = !*slot || *slot == NO_OPERANDS;
  if (is_first && !reader->free_operands.count) {
    PUSH(reader->recorder.arena, reader->operands, (AsyncValues){0});
    PUSH(reader->recorder.arena, reader->free_operands, (uint32_t)reader->operands.count);
  }
  *slot = is_first ? reader->free_operands.items[--reader->free_operands.count] : *slot;
  AsyncValues *values = &reader->operands.items[*slot - 1];
  PtxPart part = event.value % LAST_OPERAND % PTX_PARTS;
  uint64_t value = part <= PTX_ON_MBARRIER ? event.address : event.address & ~SHARED_ADDRESS;
  bool is_descriptor = part == PTX_LEFT_MATRIX || part == PTX_RIGHT_MATRIX;
  values->of[part] = is_descriptor ? value | value >> TOP_OF_DESCRIPTOR << 63 : value;
  if (event.value < LAST_OPERAND)
    return;
  event.value = 0;
  record_async(&reader->recorder, event, values);
  *values = (AsyncValues){0};
  PUSH(reader->recorder.arena, reader->free_operands, *slot);
  *slot = NO_OPERANDS;
  if (reader->free_operands.count == reader->operands.count &&
      reader->operands_by_thread.count > RECORDS_AT_A_TIME)
    empty_table(&reader->operands_by_thread);
}

// In the place of a value, a read has the probe of a fence that followed it, or 0.
static void take_event(LogReader *reader, Event event) {
  Probes probes = reader->recorder.probes;
  const Probe *probe = probes.items[event.operation];
  bool reads = probe->operation.action == ACTION_READ || probe->operation.action == ACTION_RESULT;
  uint16_t fence = reads && !probe->logs_arrivals ? event.value : 0;
  event.value ^= fence;
  Event update = event;
  update.operation--;
  if (probe->takes_lock)
    record_event(&reader->recorder, &update);
  record_event(&reader->recorder, &event);
  event.operation = fence;
  if (fence >= FIRST_PROBE && fence < probes.count)
    record_event(&reader->recorder, &event);
}

// False if it has to wait for a message.
static bool take_record(LogReader *reader, const LogRecord *record) {
  if (reader->log->transfers > reader->transfers)
    return false;
  uint32_t number = record->probe & LOG_NUMBER_MASK, grid = record->grid & LOG_NUMBER_MASK;
  if (number < FIRST_PROBE) {
    if (record->warp_barriers > reader->recorder.tally.sampling_level)
      reader->recorder.tally.sampling_level = record->warp_barriers;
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
                 record->warp_barriers,
                 .number = (uint32_t)record->address};
  if (number >= reader->recorder.probes.count ||
      !find_grid(&reader->grids, grid, reader->recorder.probes.items[number],
                 record->thread >> LOG_CLUSTER_SHIFT, &event.grid)) {
    reader->recorder.tally.stray_events++;
    return true;
  }
  if (reader->recorder.probes.items[number]->statement->instruction.async)
    take_operand(reader, event);
  else
    take_event(reader, event);
  return true;
}

// A record is whole when both its halves have the tag of this lap.
static bool read_record(const Log *log, uint64_t ticket, LogRecord *record) {
  static const size_t tagged[] = {offsetof(LogRecord, probe), offsetof(LogRecord, grid)};
  uint8_t tag = (uint8_t)(ticket / LOG_SIZE + 1);
  for (size_t side = 0; side < 2; side++) {
    const uint32_t *half = log->halves[side][ticket % LOG_SIZE];
    const uint32_t *word = &half[tagged[side] % HALF_RECORD / sizeof *half];
    if (__atomic_load_n(word, __ATOMIC_ACQUIRE) >> LOG_TAG_SHIFT != tag)
      return false;
    memcpy((char *)record + side * HALF_RECORD, half, HALF_RECORD);
  }
  return true;
}

bool read_log(LogReader *reader) {
  Log *log = reader->log;
  // Once all is off, threads drop synchronisation too, and the rest of the log proves nothing.
  if (log->switches >> SWITCH_OF_ALL) {
    log->taken = INT64_MAX / 2;
    return false;
  }

  uint64_t first = log->taken, ticket = first;
  for (LogRecord record; ticket - first < RECORDS_AT_A_TIME && read_record(log, ticket, &record) &&
                         take_record(reader, &record);)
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
    memset(reader->log->halves, 0, sizeof reader->log->halves);
  reader->log->taken = 0;
}

void close_log(LogReader *reader, Observation *observation) {
  // A program that is still running could keep it full for ever.
  for (unsigned i = 0; i <= LOG_SIZE / RECORDS_AT_A_TIME && read_log(reader); i++)
    continue;
  empty_table(&reader->operands_by_thread);
  close_recorder(&reader->recorder, observation);
}
