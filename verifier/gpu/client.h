// The runner's side of one CUDA process: it answers the injected library, and keeps what it learns.
#ifndef CUDALINT_GPU_CLIENT_H
#define CUDALINT_GPU_CLIENT_H

#include "verifier/gpu/log.h"

#include <sys/types.h>

typedef struct {
  WatchPlan *plan;
  Watchlist watchlist;  // In a run that logs.
  unsigned number;      // 0 unless it was rewritten.
  const char *obstacle; // Why it could not be.
} Module;

typedef struct {
  Arena *arena;
  const RunRequest *request;
  unsigned capability;
  pid_t process;
  int socket, board_file;
  Board *board;
  uint64_t board_address; // In the process.
  VEC(Module) modules;
  VEC(const PlannedLoop *) waits; // By slot.
  VEC(Work *) works;              // By id; NULL for an id that has not come.
  Map passed_over;                // The kernels that --all takes for someone else's library.
  const char *trouble, *unmodelled, *unread_ptx;
  bool loads_linked_code;
  LogReader reader; // In a run that logs.
} Client;

// Makes the board. Returns false, with errno set, if that fails.
bool open_client(Client *client);
// Deals with one message. Returns false if the process has gone.
bool serve_client(Client *client);
// The work that is running now. One that the process could not describe has `is_described` false.
Works running_works(Arena *arena, const Client *client);
// Adds all that the process did to the observation. It may be called once.
void record_client(Client *client, Observation *observation);
void close_client(Client *client);

#endif
