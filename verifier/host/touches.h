// libcudalint-host.so, which `verify` links into the programs that it builds. It collects what
// their host code does to pinned and managed memory.
#ifndef CUDALINT_HOST_TOUCHES_H
#define CUDALINT_HOST_TOUCHES_H

#include "common/order/ranges.h"

#include <stddef.h>

#define HOST_LIBRARY "libcudalint-host.so"

enum { MOST_FRAMES = 24, MOST_TOUCHES = 64 };

typedef struct {
  void *frames[MOST_FRAMES];
  int count;
} RawStack;

// Neighbouring accesses by one instruction.
typedef struct {
  MemoryRange range;
  bool writes;
  const void *instruction;
  RawStack stack;
} HostTouch;

typedef struct {
  HostTouch items[MOST_TOUCHES]; // Any more are dropped.
  size_t count;
  bool has_polled; // After them, a volatile or atomic read may have shown the host any progress.
} HostTouches;

// These are null in a program that was built without the library.
#define OPTIONAL __attribute__((weak, visibility("default")))
OPTIONAL void cudalint_watch_memory(MemoryRange range);
// Only threads that call CUDA are watched: a callback's accesses have their stream's order. Returns
// the former setting.
OPTIONAL bool cudalint_watch_thread(bool is_watched);
OPTIONAL void cudalint_take_touches(HostTouches *touches);

typedef enum { PLAIN_READ, PLAIN_WRITE, STRONG_READ } TouchKind;
void note_host_touch(const volatile void *address, size_t size, TouchKind kind,
                     const void *instruction);

#endif
