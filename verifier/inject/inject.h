// The library that the driver loads into each CUDA process, through CUDA_INJECTION64_PATH. It only
// carries things: modules to the runner and back, and launches onto the board. The runner decides.
#ifndef CUDALINT_INJECT_H
#define CUDALINT_INJECT_H

#include "verifier/protocol.h"

#include <cupti.h>
#include <pthread.h>

typedef struct {
  pthread_mutex_t lock; // Guards the socket, the arena and the tables of works.
  int socket;
  pid_t process;
  Arena arena;
  Board *board;
} Link;

extern Link runner;
// Set while we call the driver ourselves, so that those calls are not watched.
extern _Thread_local bool in_callback;

// inject.c
void report_trouble(const char *what, CUresult status);

// modules.c
void replace_image(const void **image);
void replace_image_file(const char **path);

// works.c: each gives the id of some work, and tells the runner about it the first time.
uint32_t kernel_work(const char *api, CUfunction function, KernelRecord launch);
uint32_t other_work(const char *api);
uint32_t graph_work(CUgraphExec executable);
void describe_graph(CUgraphExec executable, CUgraph graph);
void forget_kernels(void);

// streams.c
bool is_capturing(CUstream stream);
void begin_work(CUstream stream, uint32_t work);
void end_work(CUresult status);
void note_status(CUresult status);
void await_streams(void);
void forget_streams(CUcontext context);

#endif
