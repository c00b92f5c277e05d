#ifndef CUDALINT_ORDER_RANGES_H
#define CUDALINT_ORDER_RANGES_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  uint64_t address, size;
} MemoryRange;

// Neither includes shared memory. The second stands for all that the host can reach.
#define ALL_MEMORY ((MemoryRange){0, INT64_MAX})
#define HOST_MEMORY ((MemoryRange){INT64_MAX, 1})

// Past this many ranges, a list takes each new one for all memory.
enum { MOST_RANGES = 32 };

// Rows of equal width, `pitch` bytes apart. All zeroes is no memory.
typedef struct {
  uint64_t address, width, pitch, height;
} MemoryRows;

static inline MemoryRows one_row(MemoryRange range) {
  return (MemoryRows){range.address, range.size, range.size, range.size != 0};
}

static inline bool range_holds(MemoryRange range, uint64_t address) {
  return address - range.address < range.size;
}

static inline bool is_same_range(MemoryRange a, MemoryRange b) {
  return a.address == b.address && a.size == b.size;
}

#endif
