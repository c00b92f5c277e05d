// Gives the recorder the events that the GPU back end's probes would log, but for those that can
// show it nothing.
#include "verifier/judge/async_events.h"
#include "verifier/sim/machine/machine.h"

#include <string.h>

uint64_t address_for_judge(const Step *step, uint64_t address) {
  if (window_of(address) != IN_SHARED)
    return address;
  return SHARED_ADDRESS | rank_of_owner(step->warp->block, address) << RANK_SHIFT |
         offset_in_block(address);
}

Event event_of(const Step *step, uint32_t probe, unsigned lane) {
  Warp *warp = step->warp;
  warp->logged[lane].probe = 0;
  return (Event){.operation = probe,
                 .grid = warp->block->grid->number,
                 .block = warp->block->number,
                 .thread = (uint16_t)thread_of(warp, lane),
                 .block_barriers = warp->block_barriers[lane],
                 .warp_barriers = warp->warp_barriers[lane]};
}

void log_event(const Step *step, uint32_t probe, unsigned lane, uint64_t address, uint64_t value) {
  if (!probe || !step->machine->recorder)
    return;
  Event event = event_of(step, probe, lane);
  event.address = address;
  event.number = (uint32_t)address;
  event.value = (uint16_t)(step->op->kind == OP_BARRIER ? value : value * GOLDEN_RATIO >> 48);
  Journal *journal = step->machine->journal;
  if (!journal) {
    record_event(step->machine->recorder, &event);
    return;
  }
  PUSH(journal->arena, journal->entries, (JournalEntry){.kind = ENTRY_OF_EVENT});
  PUSH(journal->arena, journal->events, event);
}

void log_count(const Step *step) {
  JournalEntry entry = {ENTRY_OF_COUNT, step->op->watching.before,
                        (uint32_t)__builtin_popcount(step->lanes)};
  Journal *journal = step->machine->journal;
  if (journal)
    PUSH(journal->arena, journal->entries, entry);
  else
    count_events(step->machine->recorder, entry.probe, entry.count);
}

void log_async(const Step *step, unsigned lane, const AsyncInputs *inputs) {
  if (!step->op->watching.treatment || !step->machine->recorder)
    return;
  AsyncValues values;
  for (PtxPart part = 0; part < PTX_PARTS; part++)
    values.of[part] =
        part <= PTX_ON_MBARRIER ? address_for_judge(step, inputs->of[part]) : inputs->of[part];
  record_async(step->machine->recorder, event_of(step, step->op->watching.before, lane), &values);
}

void log_access(const Step *step, unsigned lane, uint64_t address, uint64_t value,
                bool has_changed) {
  Watching watching = step->op->watching;
  LoggedRead *last = &step->warp->logged[lane];
  if (!has_changed && watching.after && last->probe == watching.after && last->address == address &&
      last->value == value)
    return;
  uint64_t named = address_for_judge(step, address);
  log_event(step, watching.before, lane, named, step->op->kind == OP_STORE ? value : 0);
  log_event(step, watching.after, lane, named, 0);
  *last = (LoggedRead){has_changed ? 0 : watching.after, address, value};
}

// A kernel that has given the detector this much work has half its addresses left out, and half of
// the rest after each further step.
static Lanes sampled_lanes(const Step *step, const uint64_t *addresses) {
  enum { STEP = 1 << 22, FULL_STEPS = 3, DEEPEST_LEVEL = 16 };
  uint64_t steps = step->warp->block->grid->executable->events / STEP;
  if (steps <= FULL_STEPS || step->op->watching.treatment != LOG_SAMPLE)
    return step->lanes;
  unsigned level =
      steps - FULL_STEPS < DEEPEST_LEVEL ? (unsigned)steps - FULL_STEPS : DEEPEST_LEVEL;
  RaceTally *tally = &step->machine->recorder->tally;
  tally->sampling_level = level > tally->sampling_level ? level : tally->sampling_level;
  uint64_t salt = window_of(*addresses) == IN_SHARED ? (uint64_t)step->warp->block->id << 32 : 0;
  // Where the program has mapped its memory differs from run to run.
  uint64_t base = salt ? 0 : step->machine->memory.base;
  return step->lanes & lanes_in_sample(addresses, base, salt, level);
}

// Returns how many events it gave.
static size_t record_row(Machine *machine, const LoggedRow *row) {
  Event events[WARP_SIZE];
  size_t count = 0;
  EACH_LANE (lane, row->may_be_spared ? readers_to_log(machine, row) : row->lanes)
    events[count++] = (Event){.address = row->addresses[lane],
                              .operation = row->op->watching.before,
                              .grid = row->grid,
                              .block = row->block,
                              .thread = (uint16_t)(row->warp * WARP_SIZE + lane),
                              .value = row->values[lane],
                              .block_barriers = row->block_barriers[lane],
                              .warp_barriers = row->warp_barriers[lane]};
  if (count)
    record_events(machine->recorder, events, count);
  return count;
}

void log_row(const Step *step, const uint64_t *addresses, unsigned size) {
  const SimOp *op = step->op;
  Warp *warp = step->warp;
  const ThreadBlock *block = warp->block;
  Executable *executable = block->grid->executable;
  LoggedRow row;
  row.lanes = sampled_lanes(step, addresses);
  if (!row.lanes)
    return;
  row.op = op;
  row.may_be_spared = op->kind == OP_LOAD && may_spare_events(executable);
  row.grid = block->grid->number;
  row.block = block->number;
  row.block_id = block->id;
  row.warp = warp->index;
  memcpy(row.block_barriers, warp->block_barriers, sizeof row.block_barriers);
  memcpy(row.warp_barriers, warp->warp_barriers, sizeof row.warp_barriers);
  EACH_LANE (lane, row.lanes) {
    uint64_t value = 0;
    for (unsigned i = 1; i < op->input_count; i++)
      value = value * GOLDEN_RATIO + low_bits(row_of(step->frame, op->in[i])[lane], 8 * size);
    row.addresses[lane] = address_for_judge(step, addresses[lane]);
    row.values[lane] = (uint16_t)(value * GOLDEN_RATIO >> 48);
    warp->logged[lane].probe = 0;
  }
  Journal *journal = step->machine->journal;
  if (!journal) {
    executable->events += record_row(step->machine, &row);
    return;
  }
  PUSH(journal->arena, journal->entries, (JournalEntry){.kind = ENTRY_OF_ROW});
  PUSH(journal->arena, journal->rows, row);
}

uint64_t read_journal(Machine *machine, Journal *journal) {
  size_t event = 0, row = 0;
  uint64_t events_of_rows = 0;
  EACH (entry, journal->entries) {
    if (entry->kind == ENTRY_OF_EVENT)
      record_event(machine->recorder, &journal->events.items[event++]);
    else if (entry->kind == ENTRY_OF_ROW)
      events_of_rows += record_row(machine, &journal->rows.items[row++]);
    else
      count_events(machine->recorder, entry->probe, entry->count);
  }
  journal->entries.count = journal->events.count = journal->rows.count = 0;
  return events_of_rows;
}

static uint64_t name_of_sync(const Step *step, unsigned lane) {
  bool is_named = step->op->kind == OP_BARRIER || step->op->kind == OP_COLLECTIVE;
  return SHARED_ADDRESS | (is_named ? (uint32_t)row_of(step->frame, step->op->in[0])[lane] : 0);
}

void log_arrival(const Step *step) {
  const SimOp *op = step->op;
  EACH_LANE (lane, op->watching.roll || op->watching.before ? step->lanes : 0) {
    uint64_t name = name_of_sync(step, lane);
    if (op->watching.roll)
      log_event(step, op->watching.roll, lane,
                name | row_of(step->frame, op->in[2])[lane] % WARP_SIZE << ARRIVAL_LANE_SHIFT |
                    low_bits(row_of(step->frame, op->in[3])[lane], 13) << ARRIVAL_CLAMP_SHIFT,
                0);
    log_event(step, op->watching.before, lane, name,
              op->kind == OP_BARRIER ? row_of(step->frame, op->in[1])[lane] : 0);
  }
}

void log_departure(const Step *step) {
  Watching watching = step->op->watching;
  Warp *warp = step->warp;
  warp->keeping &= step->op->kind == OP_COLLECTIVE ? UINT32_MAX : ~step->lanes;
  EACH_LANE (lane, watching.treatment ? step->lanes : 0) {
    warp->block_barriers[lane] += watching.treatment == COUNT_BLOCK_BARRIER;
    warp->warp_barriers[lane] += watching.treatment == COUNT_WARP_BARRIER;
    warp->logged[lane].probe = 0;
    if (watching.after)
      log_event(step, watching.after, lane, name_of_sync(step, lane), 0);
  }
}
