// Reads one process's log as it is written, and feeds the race detector.
#ifndef CUDALINT_GPU_LOG_H
#define CUDALINT_GPU_LOG_H

#include "common/order/store.h"
#include "verifier/gpu/grids.h"
#include "verifier/judge/async_events.h"

typedef struct {
  Log *log;
  Recorder recorder;
  Grids grids;
  uint64_t transfers; // How many it has been told of.
  // Of asynchronous instructions whose last record has not come. The others number them from 1.
  VEC(AsyncValues) operands;
  VEC(uint32_t) free_operands;
  Table operands_by_thread;
} LogReader;

void open_log(Arena *arena, LogReader *reader, const RunRequest *request, Log *log);
// Takes some of what has come. Returns whether there was any.
bool read_log(LogReader *reader);
// For a new context, whose tickets start again from 0.
void restart_log(LogReader *reader);
// Reads the rest, adds all that it showed to the observation, and frees the detector.
void close_log(LogReader *reader, Observation *observation);

#endif
