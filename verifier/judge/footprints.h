// Which bytes of global memory each launch touched, to set against copies and the host.
#ifndef CUDALINT_JUDGE_FOOTPRINTS_H
#define CUDALINT_JUDGE_FOOTPRINTS_H

#include "common/base/arena.h"
#include "common/order/ranges.h"
#include "common/order/store.h"

// A signal is a write too.
typedef enum { TOUCH_READ, TOUCH_WRITE, TOUCH_SIGNAL, TOUCH_WAYS } TouchWay;

typedef struct FootprintPage FootprintPage;

typedef struct {
  Arena *arena;
  Table numbers; // Of the pages, from 1, by their address and their launch.
  VEC(FootprintPage *) pages;
} Footprints;

typedef struct {
  uint32_t launch;
  VEC(FootprintPage *) pages;
  FootprintPage *latest;
} Footprint;

void add_to_footprint(Footprints *all, Footprint *footprint, MemoryRange range, TouchWay way);
// An address within the rows that was touched in that way; 0 if there is none.
uint64_t find_in_footprint(const Footprints *all, const Footprint *footprint, MemoryRows rows,
                           TouchWay way);
// An address that lies in both; 0 if there is none.
uint64_t common_address(MemoryRows one, MemoryRows other);

#endif
