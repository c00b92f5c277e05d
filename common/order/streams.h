// The order that streams, events and the host's waits impose on work. The GPU back end numbers the
// launches that it logs, and the simulator and the analyzer all work.
#ifndef CUDALINT_ORDER_STREAMS_H
#define CUDALINT_ORDER_STREAMS_H

#include "common/base/map.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
  STREAM_GETS_WORK,
  STREAM_RECORDS_EVENT,
  STREAM_AWAITS_EVENT,
  HOST_AWAITS_STREAM,
  HOST_AWAITS_EVENT,
  HOST_AWAITS_ALL,
} OrderKind;

typedef enum { STREAM_NON_BLOCKING, STREAM_BLOCKING, STREAM_LEGACY } StreamKind;

typedef struct {
  OrderKind kind;
  StreamKind stream_kind;
  uint64_t stream;
  uint64_t event;          // Or the instance of a graph that is launched.
  uint32_t work, serial;   // Launches that log are numbered from 1; other work has 0.
  uint64_t is_interleaved; // Another thread is in the middle of a launch.
} OrderRecord;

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
  uint32_t previous;     // The launch just before it in its stream; 0 if that was something else.
  bool is_after_all;     // Every earlier launch.
  bool host_awaited_all; // And so will every later launch be.
} Prerequisites;

// Returns something only for a record with a serial number.
Prerequisites follow_order(Arena *arena, StreamOrder *order, const OrderRecord *record);
// Whether the work with this serial number, on stream `owner`, precedes all that the waiter will
// do.
bool has_host_awaited(const StreamOrder *order, uint64_t owner, uint32_t serial);
bool has_stream_awaited(const StreamOrder *order, uint64_t waiter, uint64_t owner, uint32_t serial);

#endif
