// The order that streams, events and the host's waits impose on the launches that are logged.
#ifndef CUDALINT_ORDER_H
#define CUDALINT_ORDER_H

#include "common/map.h"
#include "verifier/protocol.h"

// For each stream, the serial number of its latest logged launch that is known to have ended.
typedef VEC(uint32_t) Clock;
typedef VEC(uint32_t) Serials;

typedef struct Stream Stream;

// All zeroes is the state at the start.
typedef struct {
  Map streams, events;
  Clock host;
  Clock latest; // Of all launches so far.
  Clock blocking,
      legacy; // Of the streams that the legacy stream orders itself against, and its own.
} StreamOrder;

// What a launch has to wait for.
typedef struct {
  Serials launches;      // With what those waited for, all of it.
  bool is_after_all;     // Every earlier launch.
  bool host_awaited_all; // And so will every later launch be.
} Prerequisites;

// Returns something only for a record with a serial number.
Prerequisites follow_order(Arena *arena, StreamOrder *order, const OrderRecord *record);

#endif
