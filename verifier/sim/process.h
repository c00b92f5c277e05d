// One process of the program, which has a machine of its own, served by a thread of its own.
#ifndef CUDALINT_SIM_PROCESS_H
#define CUDALINT_SIM_PROCESS_H

#include "verifier/sim/server.h"

#include <pthread.h>

typedef struct {
  Server server;
  Observation observation;
  int socket;
  pthread_t thread;
  atomic_bool must_stop, is_done;
  _Atomic uint64_t instructions; // So far.
} SimProcess;

// Takes the socket over. NULL, with errno set, on failure.
SimProcess *start_serving(Arena *arena, const RunRequest *request, ModuleFilter *filter, int socket,
                          pid_t id);
// Waits for the thread, ends the process if it was given up, and adds what it did to `whole`. The
// socket stays open.
void stop_serving(Arena *arena, SimProcess *process, Observation *whole);

#endif
