// The link to the runner, the lock, and each thread's last error.
#include "verifier/sim/runtime/runtime.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

Arena arena;

static struct {
  pthread_mutex_t lock;
  atomic_uint threads_inside;
  int socket;
  char *memory;
  Greeting greeting;
  pid_t process;
  Arena answer;
} connection = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local cudaError_t last_error, refusal;

static _Noreturn void give_up(const char *reason) {
  fprintf(stderr, "cudalint: %s\n", reason);
  _exit(2);
}

Message ask(SimRequest request, uint64_t number, const void *body, size_t size) {
  Message answer;
  // This socket has kinds of its own.
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
  Message question = {(MessageKind)request, number, body, size};
  bool is_sent = send_message(connection.socket, question);
  arena_free(&connection.answer);
  if (!is_sent || !receive_message(&connection.answer, connection.socket, &answer))
    give_up("the simulator has gone");
  return answer;
}

static void join_runner(void) {
  connection.process = getpid();
  connection.socket = connect_to_runner();
  if (connection.socket < 0)
    give_up("this program was built for the simulator, and runs only under `cudalint verify`");
  connection.greeting = *(const Greeting *)ask(SIM_HELLO, 0, NULL, 0).body;
  is_logging = connection.greeting.logs;
  int memory = open(connection.greeting.memory, O_RDWR | O_CLOEXEC);
  connection.memory = mmap(NULL, connection.greeting.span, PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_NORESERVE, memory, 0);
  if (memory < 0 || connection.memory == MAP_FAILED)
    give_up("the simulator's memory cannot be mapped");
  close(memory);
  ask(SIM_MAPPED, (uintptr_t)connection.memory, NULL, 0);
}

bool enter_quietly(void) {
  connection.threads_inside++;
  pthread_mutex_lock(&connection.lock);
  return connection.memory && connection.process == getpid();
}

void enter(void) {
  if (enter_quietly())
    return;
  if (connection.memory)
    give_up("this process was forked after its parent had used CUDA, and so cannot use it");
  join_runner();
}

cudaError_t leave(cudaError_t status) {
  status = fault ? fault : refusal ? refusal : status;
  refusal = cudaSuccess;
  last_error = status && status != cudaErrorNotReady ? status : last_error;
  pthread_mutex_unlock(&connection.lock);
  connection.threads_inside--;
  return status;
}

void step_aside(cudaHostFn_t function, void *data) {
  pthread_mutex_unlock(&connection.lock);
  bool was_watched = watch_this_thread(false);
  if (function)
    function(data);
  else if (connection.threads_inside > 1)
    usleep(1);
  watch_this_thread(was_watched);
  pthread_mutex_lock(&connection.lock);
}

bool is_any_thread_inside(void) {
  return connection.threads_inside;
}

uint64_t seed_of_run(void) {
  return connection.greeting.seed;
}

bool is_in_device_span(const void *address) {
  return (uintptr_t)address - (uintptr_t)connection.memory < connection.greeting.span;
}

size_t total_memory(void) {
  return usable_memory(connection.greeting.span);
}

void *pointer_to(uint64_t address) {
  return address ? connection.memory + (address - (uintptr_t)connection.memory) : NULL;
}

void lack(const char *what) {
  fflush(NULL);
  ask(SIM_LACK, 0, what, strlen(what));
  _exit(2);
}

void note_unmodelled(const char *what) {
  ask(SIM_UNMODELLED, 0, what, strlen(what));
}

void refuse_call(cudaError_t status) {
  refusal = status;
}

// Each function of the API that this library does not define leads here.
int lack_function(const char *name) {
  enter();
  lack(arena_printf(&arena, "the function %s", name));
}

// And each of cuBLAS leads here.
int skip_function(const char *name) {
  enter();
  ask(SIM_SKIPPED, 0, name, strlen(name));
  return (int)leave(cudaSuccess);
}

cudaError_t cudaPeekAtLastError(void) {
  return LOCKED(last_error);
}

cudaError_t cudaGetLastError(void) {
  cudaError_t status = cudaPeekAtLastError();
  last_error = cudaSuccess;
  return status;
}

const char *cudaGetErrorName(cudaError_t error) {
  static const struct {
    cudaError_t error;
    const char *name;
  } errors[] = {
#define ERROR(name) {name, #name},
#include "cuda_errors.def"
  };
  for (size_t i = 0; i < COUNT_OF(errors); i++)
    if (errors[i].error == error)
      return errors[i].name;
  return "unrecognized error code";
}

const char *cudaGetErrorString(cudaError_t error) {
  return error ? cudaGetErrorName(error) : "no error";
}
