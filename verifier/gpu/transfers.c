#include "verifier/gpu/transfers.h"

static void add_transfer(Arena *arena, TransferList *list, MemoryRange range, uint32_t serial) {
  EACH (known, *list) {
    if (is_same_range(known->range, range)) {
      known->last_serial = serial;
      return;
    }
  }
  if (list->count >= MOST_RANGES && !is_same_range(range, ALL_MEMORY))
    add_transfer(arena, list, ALL_MEMORY, serial);
  else
    PUSH(arena, *list, (Transfer){range, serial, serial});
}

void note_transfer(Transfers *transfers, TransferRecord record, uint32_t last_serial) {
  Recorder *recorder = transfers->recorder;
  if (record.read.size && last_serial)
    add_transfer(recorder->arena, &transfers->reads, record.read, last_serial);
  if (record.written.size && last_serial)
    add_transfer(recorder->arena, &transfers->writes, record.written, last_serial);
  if (transfers->ended)
    signal_through(recorder->detector, transfers->ended - 1, record.written);
}

void order_after_reads(Transfers *transfers, uint32_t serial, uint32_t point) {
  EACH (read, transfers->reads)
    if (read->first_serial < serial)
      take_signals(transfers->recorder->detector, read->range, point);
}

void order_before_writes(Transfers *transfers, uint32_t serial, uint32_t point) {
  Recorder *recorder = transfers->recorder;
  if (!transfers->ended)
    transfers->ended = record_grid(recorder, (GridOrigin){0}, false) + 1;
  order_grids(recorder->detector, point, transfers->ended - 1);
  EACH (write, transfers->writes)
    if (serial <= write->last_serial)
      signal_through(recorder->detector, point, write->range);
}

static void keep_later(TransferList *list, uint32_t serial) {
  size_t kept = 0;
  EACH (transfer, *list)
    if (transfer->last_serial >= serial)
      list->items[kept++] = *transfer;
  list->count = kept;
}

void forget_transfers(Transfers *transfers, uint32_t serial) {
  keep_later(&transfers->writes, serial);
  keep_later(&transfers->reads, serial);
}
