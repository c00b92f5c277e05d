// Global memory for a launch that no program made. Every address is valid, and a page is filled
// when it is first touched, as suits the pointer that it is near.
#ifndef CUDALINT_MACHINE_MADE_UP_H
#define CUDALINT_MACHINE_MADE_UP_H

#include "common/order/store.h"
#include "common/report/scenarios.h"

typedef enum {
  FILL_RISING, // Each integer is its index, which makes a permutation, sorted keys or offsets.
  FILL_ZEROES,
  FILL_BITS,    // 0 or 1, at random.
  FILL_SIZES,   // Each integer is the size, as in a table of lengths.
  FILL_SPACED,  // Each integer exceeds the last by the size, as where sequences start.
  FILL_FALLING, // Each integer is one less than the last.
  FILLINGS
} Filling;

typedef struct {
  Arena arena;
  const Scenario *scenario;
  Filling filling;
  unsigned size;
  Table by_page; // One more than the index in `pages`.
  VEC(char *) pages;
  uint64_t pointers_made;
} MadeUpMemory;

// For the scenario's argument with this index.
uint64_t made_up_pointer(size_t index);
// That index, or SIZE_MAX for an address near no such pointer.
size_t argument_near(uint64_t address);
// NULL once too many pages are in use. No access crosses a page, since each is aligned.
char *made_up_bytes(MadeUpMemory *memory, uint64_t address);
void free_made_up_memory(MadeUpMemory *memory);

#endif
