// The device's side of the log: PTX functions that probes call, and the kernel that marks a launch.
#ifndef CUDALINT_REWRITE_LOGGER_H
#define CUDALINT_REWRITE_LOGGER_H

#include "verifier/gpu/rewrite/edits.h"

#include <stdint.h>

enum { PATH_BITS = 14 };

// In device memory. Each hot word has a cache line to itself.
typedef struct {
  _Alignas(128) uint64_t tickets;
  _Alignas(128) uint64_t room;                        // Tickets below this may be written.
  uint64_t switches;                                  // A copy of the Log's.
  uint32_t allowance;                                 // Its logarithm.
  _Alignas(128) uint64_t estimate;                    // In allowances, with 32 bits of fraction.
  _Alignas(128) uint32_t path_owners[1 << PATH_BITS]; // A hash of the block that took each first.
} LogState;

#define HASH_FACTOR "0x9e3779b1"

// The first two take the thread's two counts of barriers last.
// (address, probe, value): logs an event.
#define LOG_FUNCTION "__cudalint_log"
// (address, probe, value, hash, switch) gives a limit: logs it if the hash is below that limit. A
// hash of 0 does not count towards the estimate.
#define SAMPLE_FUNCTION "__cudalint_sample"
// (path, left) gives how many more accesses to shared memory the thread is to log in full.
#define PATH_FUNCTION "__cudalint_path"
// Without operands. The first gives the limit; the second sleeps, early in the log.
#define LIMIT_FUNCTION "__cudalint_limit"
#define DELAY_FUNCTION "__cudalint_delay"

// `log` is the address of the board's Log in the program.
void add_logger(PtxEdits *edits, size_t at, unsigned target, uint64_t log);
const char *marker_module(Arena *arena, uint64_t log);

#endif
