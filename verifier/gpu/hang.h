// Decides whether threads that make no progress ever can.
#ifndef CUDALINT_HANG_H
#define CUDALINT_HANG_H

#include "verifier/gpu/client.h"
#include "verifier/gpu/host.h"

// Everything that could end a stall in which no watched thread has made progress for a while.
typedef struct {
  Stall stall;
  Works running;
  bool streams_moved; // Some work began or ended in that while.
  HostState host;
} Standstill;

// NULL if it is a hang, or else what may yet end it.
const char *doubt_about(Arena *arena, const Standstill *standstill);
bool holds_loop(const Launch *launch, const PlannedLoop *loop);

#endif
