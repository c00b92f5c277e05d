// The stand-in for libcudart. All work is a graph of tasks: copies and host functions run here, and
// kernels in the runner.
#ifndef CUDALINT_RUNTIME_H
#define CUDALINT_RUNTIME_H

#include "common/base/map.h"
#include "verifier/host/teller.h"
#include "verifier/sim/protocol.h"

// The declarations of the API are what this library exports.
#pragma GCC visibility push(default)
#include <cuda.h>
#include <cuda_runtime_api.h>
#pragma GCC visibility pop
#define EXPORTED __attribute__((visibility("default")))
#define UNUSED __attribute__((unused))

typedef struct {
  const void *image;
  const void *const *parts; // Of linked code, ended by NULL; or NULL.
  uint64_t number;          // 0 until it is loaded.
} Binary;

// A kernel or a variable, by the address that stands for it on the host.
typedef struct {
  Binary *binary;
  const char *name;
  uint64_t number;          // Of a kernel, or a variable's address; 0 until first used.
  size_t size;              // Of a variable; of a kernel, the most dynamic shared memory.
  const KernelFacts *facts; // NULL for a variable.
  const void *on_host;
  uint32_t cluster[3]; // That a kernel requires; zeroes for none.
  bool allows_large_clusters;
} Symbol;

typedef enum { TASK_JOIN, TASK_KERNEL, TASK_COPY, TASK_FILL, TASK_CALL } TaskKind;
typedef enum { TASK_WAITS, TASK_RUNS, TASK_IS_DONE } TaskState;

typedef struct {
  char *start;
  size_t pitch, layer_pitch;
} TransferSide;

// The extent's width is in bytes. A fill repeats the first bytes of `pattern`.
typedef struct {
  TransferSide to, from;
  struct cudaExtent extent;
  uint32_t pattern, pattern_size; // The size is 0 for a copy.
  bool owns_source;
} TaskTransfer;

typedef struct CUgraphNode_st Task;
typedef VEC(Task *) Tasks;

struct CUgraphNode_st {
  TaskKind kind;
  TaskState state;
  Tasks after;
  TaskRecord record;
  HostStep step;
  const void *event; // In a graph's launch, what follows it for the timeline.
  const Symbol *kernel;
  const char *parameters;
  TaskTransfer transfer;
  cudaHostFn_t function;
  void *data;
  cudaGraph_t child; // Of a join that is a node, and stands for this graph.
  double ended_at;
  size_t index; // In its graph, if it is a node of one.
};

typedef struct CUgraph_st {
  Tasks nodes;
  cudaStream_t origin;        // Of its capture.
  bool has_ended, is_invalid; // Likewise.
} TaskGraph;

typedef struct CUstream_st {
  Task *last;
  unsigned flags;
  TaskGraph *capture;
  Tasks captured; // What the next node of the capture follows.
} TaskStream;

// connection.c. Between enter() and leave() a thread has the runtime to itself.
extern Arena arena;
void enter(void);
// Does not join the runner, so that a process can still fork. Returns whether it has joined.
bool enter_quietly(void);
cudaError_t leave(cudaError_t status);
#define LOCKED(status) (enter(), leave(status))
// Lets other threads in for a moment, or while `function` runs.
void step_aside(cudaHostFn_t function, void *data);
bool is_any_thread_inside(void);
// The answer's body lasts until the next question.
Message ask(SimRequest request, uint64_t number, const void *body, size_t size);
uint64_t seed_of_run(void);
size_t total_memory(void);
bool is_in_device_span(const void *address);
// For an address that the runner gave; NULL for 0.
void *pointer_to(uint64_t address);
// Ends the run, with a verdict that names `what`.
_Noreturn void lack(const char *what);
// The run goes on, but proves nothing by its silence.
void note_unmodelled(const char *what);
int lack_function(const char *name);
int skip_function(const char *name);
// Makes the call that is under way return this.
void refuse_call(cudaError_t status);

// tasks.c
extern cudaError_t fault; // Once a kernel has failed, so does all else.
// Returns the serial number that the next task will get.
uint32_t make_room_for_task(void);
// NULL for 0.
Task *task_numbered(uint32_t serial);
Task *submit(Task task);
cudaError_t await_task(Task *task);
cudaError_t query_task(Task *task);
// From now on tasks run while the host is busy elsewhere, since it could tell the difference.
void run_in_background(void);
// Gives the kernels that are left at the program's end a short while.
void drain_tasks(void);
void reset_tasks(void);
// Waits for one task of this function that is still to come. False if there is none.
bool await_call_of(cudaHostFn_t function);

// steps.c. These do nothing unless the run logs.
extern bool is_logging;
uint32_t current_stack(void);
void tell(HostStep step);
void tell_order(OrderRecord order);
void tell_task(const Task *task, OrderRecord order);
// Just before it is submitted.
void tell_node(const Task *task, const void *node);

// device.c. Call it outside the lock.
cudaError_t check_device(int device);

// streams.c
// Set during a call from code that was built with `--default-stream per-thread`.
extern _Thread_local bool is_default_per_thread;
TaskStream *stream_of(cudaStream_t handle);
OrderRecord order_for(OrderKind kind, const TaskStream *stream, const void *event);
// Adds the task to the stream, or to the graph that it captures.
Task *enqueue(cudaStream_t handle, Task task);
// It follows all work so far, and all later work follows it.
void enqueue_between_all(Task task);
// The timeline is told only by the first.
cudaError_t await_device(void);
cudaError_t finish_tasks(void);
void reset_streams(void);

// graphs.c
Task *add_node(TaskGraph *graph, Task task);
TaskGraph *clone_graph(const TaskGraph *graph);
// The joins that stand for a capture's events are no nodes to the program.
Tasks visible_nodes(const TaskGraph *graph);

// symbols.c. NULL if the address stands for nothing.
Symbol *kernel_at(const void *address);
Symbol *variable_at(const void *address);
void reset_kernels(void);
size_t size_of_image(const void *image);
// For the driver's modules. Each gives the address that then stands for it, or NULL.
const void *add_kernel(Binary *binary, const char *name);
const void *add_variable(Binary *binary, const char *name);

// textures.c
struct cudaPitchedPtr box_of_array(cudaArray_const_t array);
size_t element_size_of(cudaArray_const_t array);

// launches.c. A launch that must be refused is reported as such.
cudaError_t prepare_launch(const char *api, const struct cudaKernelNodeParams *launch,
                           KernelRecord record, Task *task);
cudaError_t launch_kernel(const char *api, const cudaLaunchConfig_t *config, const void *function,
                          void **arguments, void **extra, uint32_t is_cooperative);
cudaError_t refuse_unless_it_fits(Task *task);
void apply_attribute(cudaLaunchAttributeID id, const cudaLaunchAttributeValue *value,
                     KernelRecord *record);

// memory.c. All zeroes unless the address is allocated or registered.
MemoryRecord allocation_at(const void *address);
// NULL if there is no room, or the size is 0.
void *reserve_memory(size_t size, bool is_on_host);
bool is_managed(const void *address);
void note_managed(const void *allocation);
void reset_memory(void);

// pools.c
bool belongs_to_graph(const void *allocation);
void give_to_graph(void *allocation);

// transfers.c
TaskTransfer copy_of_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                          size_t width, size_t height);
TaskTransfer copy_of_box(const struct cudaMemcpy3DParms *copy);
// One of no bytes leaves the task a join.
cudaError_t prepare_transfer(TaskTransfer transfer, Task *task);
cudaError_t issue_transfer(TaskTransfer transfer, cudaStream_t stream, bool is_async);
void perform_transfer(const TaskTransfer *transfer);

// driver.c
typedef cudaError_t ImageTaker(void *into, const void *image, size_t size);
cudaError_t take_file(ImageTaker *take, void *into, const char *path);

#endif
