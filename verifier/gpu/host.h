// What the CPU side of a CUDA process can still do, read from the board and from /proc.
#ifndef CUDALINT_GPU_HOST_H
#define CUDALINT_GPU_HOST_H

#include "verifier/judge/hang.h"

#include <sys/types.h>

HostState read_host_state(Arena *arena, pid_t process, const Board *board);
// True for mapped, registered and managed memory. Device memory has no CPU mapping.
bool host_can_write(pid_t process, uint64_t address);

#endif
