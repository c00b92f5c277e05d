// The device's side of the log: PTX functions that probes call, and the kernel that marks a launch.
#ifndef CUDALINT_REWRITE_LOGGER_H
#define CUDALINT_REWRITE_LOGGER_H

#include "verifier/gpu/rewrite/edits.h"

#include <stdint.h>

// In device memory. Each hot word has a cache line to itself.
typedef struct {
  _Alignas(128) uint64_t tickets;
  _Alignas(128) uint64_t room;     // Tickets below this may be written.
  uint64_t switches;               // A copy of the Log's.
  uint32_t allowance;              // Its logarithm.
  _Alignas(128) uint64_t estimate; // In allowances, with 32 bits of fraction.
} LogState;

#include <stdint.h>

// All take the thread's two counts of barriers last.
// (address, probe, value): logs an event.
#define LOG_FUNCTION "__cudalint_log"
// (address, probe, value, hash, switch) gives a limit: logs it if the hash is below that limit.
#define SAMPLE_FUNCTION "__cudalint_sample"
// Without operands. The first gives the limit; the second sleeps, early in the log.
#define LIMIT_FUNCTION "__cudalint_limit"
#define DELAY_FUNCTION "__cudalint_delay"

// `log` is the address of the board's Log in the program.
void add_logger(PtxEdits *edits, size_t at, unsigned target, uint64_t log);
const char *marker_module(Arena *arena, uint64_t log);

#endif
