// What the CPU side of a CUDA process can still do, read from the board and from /proc.
#ifndef CUDALINT_HOST_H
#define CUDALINT_HOST_H

#include "verifier/protocol.h"

#include <sys/types.h>

typedef struct {
  bool awaits_gpu;         // A thread is blocked in a CUDA call, or keeps asking if work has ended.
  const char *free_thread; // The name of a thread that may yet act; NULL if none can.
  bool shares_memory, registers_memory;
} HostState;

HostState read_host_state(Arena *arena, pid_t process, const Board *board);
// True for mapped, registered and managed memory. Device memory has no CPU mapping.
bool host_can_write(pid_t process, uint64_t address);

#endif
