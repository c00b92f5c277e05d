// Decides whether threads that make no progress ever can.
#ifndef CUDALINT_JUDGE_HANG_H
#define CUDALINT_JUDGE_HANG_H

#include "verifier/judge/work.h"

typedef struct {
  bool awaits_gpu;         // A thread is blocked in a CUDA call, or keeps asking if work has ended.
  const char *free_thread; // The name of a thread that may yet act; NULL if none can.
  bool shares_memory, registers_memory;
} HostState;

// Everything that could end a stall in which no watched thread has made progress for a while.
typedef struct {
  Stall stall;
  Works running;
  bool streams_moved; // Some work began or ended in that while.
  HostState host;
} Standstill;

// NULL if it is a hang, or else what may yet end it.
const char *doubt_about(Arena *arena, const Standstill *standstill);
// Copies them, for a stall that outlives its own arena.
void keep_waiters(Arena *arena, const StalledThreads *waiters, Stall *stall);
bool holds_loop(const SeenLaunch *launch, const PlannedLoop *loop);

#endif
