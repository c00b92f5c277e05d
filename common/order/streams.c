// Vector clocks over streams, after PTX ISA 8.9.4 and the runtime's "Stream synchronization
// behavior".
#include "common/order/streams.h"

struct Stream {
  size_t index; // In a Clock.
  Clock clock;
  Clock covered; // By its last logged launch.
  uint32_t previous;
};

static uint32_t entry_of(Clock clock, size_t index) {
  return index < clock.count ? clock.items[index] : 0;
}

static void raise_entry(Arena *arena, Clock *clock, size_t index, uint32_t serial) {
  while (clock->count <= index)
    PUSH(arena, *clock, 0);
  clock->items[index] = serial > clock->items[index] ? serial : clock->items[index];
}

static void join(Arena *arena, Clock *clock, Clock other) {
  for (size_t i = other.count; i--;)
    raise_entry(arena, clock, i, other.items[i]);
}

static bool covers(Clock clock, Clock other) {
  for (size_t i = 0; i < other.count; i++)
    if (entry_of(clock, i) < other.items[i])
      return false;
  return true;
}

// The stream, as anything that is put into it now will find it.
static Stream *enter_stream(Arena *arena, StreamOrder *order, const OrderRecord *record) {
  Stream **stream =
      (Stream **)map_slot(arena, &order->streams, &record->stream, sizeof record->stream);
  if (!*stream) {
    *stream = NEW(arena, Stream);
    (*stream)->index = order->streams.count - 1;
  }
  join(arena, &(*stream)->clock, order->host);
  if (record->stream_kind != STREAM_NON_BLOCKING)
    join(arena, &(*stream)->clock,
         record->stream_kind == STREAM_LEGACY ? order->blocking : order->legacy);
  return *stream;
}

static Clock *event_clock(Arena *arena, StreamOrder *order, uint64_t event) {
  Clock **clock = (Clock **)map_slot(arena, &order->events, &event, sizeof event);
  return *clock = *clock ? *clock : NEW(arena, Clock);
}

static Prerequisites launch(Arena *arena, StreamOrder *order, Stream *stream, uint32_t serial) {
  Prerequisites result = {.previous = stream->previous,
                          .is_after_all = covers(stream->clock, order->latest),
                          .host_awaited_all = covers(order->host, order->latest)};
  for (size_t i = 0; i < stream->clock.count; i++)
    if (stream->clock.items[i] > entry_of(stream->covered, i))
      PUSH(arena, result.launches, stream->clock.items[i]);
  join(arena, &stream->covered, stream->clock);
  raise_entry(arena, &stream->clock, stream->index, serial);
  raise_entry(arena, &order->latest, stream->index, serial);
  return result;
}

Prerequisites follow_order(Arena *arena, StreamOrder *order, const OrderRecord *record) {
  Prerequisites result = {0};
  Clock *event = record->event ? event_clock(arena, order, record->event) : NULL;
  if (record->kind == HOST_AWAITS_ALL || record->kind == HOST_AWAITS_EVENT) {
    join(arena, &order->host, record->kind == HOST_AWAITS_EVENT && event ? *event : order->latest);
    return result;
  }
  Stream *stream = enter_stream(arena, order, record);
  // An instance of a graph never overlaps itself: its launch waits for it, and then records it.
  if (event && record->kind != STREAM_RECORDS_EVENT)
    join(arena, &stream->clock, *event);
  if (record->serial)
    result = launch(arena, order, stream, record->serial);
  stream->previous = record->serial;
  if (event && record->kind != STREAM_AWAITS_EVENT) {
    event->count = 0;
    join(arena, event, stream->clock);
  }
  if (record->kind == HOST_AWAITS_STREAM)
    join(arena, &order->host, stream->clock);
  if (record->stream_kind != STREAM_NON_BLOCKING)
    join(arena, record->stream_kind == STREAM_LEGACY ? &order->legacy : &order->blocking,
         stream->clock);
  return result;
}

static bool includes(const StreamOrder *order, Clock clock, uint64_t owner, uint32_t serial) {
  const Stream *stream = map_get(&order->streams, &owner, sizeof owner);
  return stream && entry_of(clock, stream->index) >= serial;
}

bool has_host_awaited(const StreamOrder *order, uint64_t owner, uint32_t serial) {
  return includes(order, order->host, owner, serial);
}

bool has_stream_awaited(const StreamOrder *order, uint64_t waiter, uint64_t owner,
                        uint32_t serial) {
  const Stream *stream = map_get(&order->streams, &waiter, sizeof waiter);
  return stream && includes(order, stream->clock, owner, serial);
}
