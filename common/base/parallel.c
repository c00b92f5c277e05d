#include "common/base/parallel.h"

#include "common/base/files.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
  pid_t process; // 0 while it is free.
  int output;
  size_t index;
} Slot;

static Slot *await_slot(Arena *arena, Slot *slots, unsigned limit, Strings results) {
  for (;;) {
    int status = 0;
    pid_t ended = wait(&status);
    if (ended < 0)
      err(2, "lost a worker");
    for (Slot *slot = slots; slot < slots + limit; slot++) {
      if (slot->process != ended)
        continue;
      results.items[slot->index] =
          status ? NULL
                 : read_file(arena, arena_printf(arena, "/proc/self/fd/%d", slot->output), NULL);
      close(slot->output);
      slot->process = 0;
      return slot;
    }
  }
}

Strings run_in_parallel(Arena *arena, unsigned limit, size_t count, ParallelTask *task,
                        void *data) {
  Strings results = {NEW_ARRAY(arena, const char *, count), count, count};
  Slot *slots = NEW_ARRAY(arena, Slot, limit);
  unsigned busy = 0;
  fflush(stdout);
  for (size_t index = 0; index < count; index++) {
    Slot *slot = busy < limit ? &slots[busy++] : await_slot(arena, slots, limit, results);
    *slot = (Slot){.output = memfd_create("result", MFD_CLOEXEC), .index = index};
    slot->process = slot->output < 0 ? -1 : fork();
    if (slot->process < 0)
      err(2, "cannot start a worker");
    if (!slot->process) {
      const char *text = task(data, index);
      _exit(text && dprintf(slot->output, "%s", text) >= 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
  }
  for (; busy; busy--)
    await_slot(arena, slots, limit, results);
  return results;
}
