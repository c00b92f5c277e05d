#include "verifier/host/touches.h"

#include <execinfo.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint64_t lowest = UINT64_MAX, highest;
static struct {
  MemoryRange items[MOST_RANGES];
  size_t count;
} watched;
static HostTouches recent;
static _Thread_local bool is_thread_watched;

void cudalint_watch_memory(MemoryRange range) {
  pthread_mutex_lock(&lock);
  lowest = range.address < lowest ? range.address : lowest;
  highest = range.address + range.size > highest ? range.address + range.size : highest;
  if (watched.count < MOST_RANGES)
    watched.items[watched.count++] = range;
  pthread_mutex_unlock(&lock);
}

bool cudalint_watch_thread(bool is_watched) {
  bool was_watched = is_thread_watched;
  is_thread_watched = is_watched;
  return was_watched;
}

void cudalint_take_touches(HostTouches *touches) {
  pthread_mutex_lock(&lock);
  memcpy(touches->items, recent.items, recent.count * sizeof *recent.items);
  touches->count = recent.count;
  touches->has_polled = recent.has_polled;
  recent.count = 0;
  recent.has_polled = false;
  pthread_mutex_unlock(&lock);
}

static bool is_watched_address(uint64_t address) {
  for (size_t i = 0; i < watched.count; i++)
    if (range_holds(watched.items[i], address))
      return true;
  return watched.count == MOST_RANGES;
}

static bool extends(HostTouch *touch, MemoryRange range) {
  uint64_t end = touch->range.address + touch->range.size, new_end = range.address + range.size;
  if (range.address > end || new_end < touch->range.address)
    return false;
  uint64_t start = range.address < touch->range.address ? range.address : touch->range.address;
  touch->range = (MemoryRange){start, (new_end > end ? new_end : end) - start};
  return true;
}

// One loop with a stride must leave room for the rest.
static void add_touch(MemoryRange range, bool writes, const void *instruction) {
  enum { MOST_OF_ONE_INSTRUCTION = 8 };
  unsigned alike = 0;
  for (size_t i = recent.count; i--;) {
    HostTouch *touch = &recent.items[i];
    if (touch->instruction == instruction && touch->writes == writes &&
        (extends(touch, range) || ++alike == MOST_OF_ONE_INSTRUCTION))
      return;
  }
  if (recent.count == MOST_TOUCHES)
    return;
  HostTouch *touch = &recent.items[recent.count++];
  *touch = (HostTouch){range, writes, .instruction = instruction};
  touch->stack.count = backtrace(touch->stack.frames, MOST_FRAMES);
}

void note_host_touch(const volatile void *address, size_t size, TouchKind kind,
                     const void *instruction) {
  MemoryRange range = {(uintptr_t)address, size};
  if (range.address < atomic_load_explicit(&lowest, memory_order_relaxed) ||
      range.address >= atomic_load_explicit(&highest, memory_order_relaxed) ||
      !(is_thread_watched || kind == STRONG_READ))
    return;
  bool was_watched = cudalint_watch_thread(false);
  pthread_mutex_lock(&lock);
  if (!recent.has_polled && is_watched_address(range.address)) {
    recent.has_polled = kind == STRONG_READ;
    if (!recent.has_polled)
      add_touch(range, kind == PLAIN_WRITE, instruction);
  }
  pthread_mutex_unlock(&lock);
  cudalint_watch_thread(was_watched);
}
