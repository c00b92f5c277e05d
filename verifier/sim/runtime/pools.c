// Stream-ordered allocation. A pool keeps nothing, so its settings change nothing.
#include "verifier/sim/runtime/runtime.h"

static struct CUmemPoolHandle_st {
  char unused;
} only_pool;

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
  *pool = &only_pool;
  return check_device(device);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device) {
  return cudaDeviceGetDefaultMemPool(pool, device);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties) {
  if (properties->location.type != cudaMemLocationTypeDevice) {
    enter();
    lack("pools of host memory");
  }
  return cudaDeviceGetDefaultMemPool(pool, properties->location.id);
}

static Map graph_allocations;

bool belongs_to_graph(const void *allocation) {
  return map_get(&graph_allocations, &allocation, sizeof allocation);
}

void give_to_graph(void *allocation) {
  *map_slot(&arena, &graph_allocations, &allocation, sizeof allocation) = allocation;
}

static void release_in_turn(void *pointer) {
  enter();
  ask(SIM_FREE, (uintptr_t)pointer, NULL, 0);
  leave(cudaSuccess);
}

// With no room, a pool waits for memory that is about to be freed.
cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) {
  enter();
  while (!(*pointer = reserve_memory(size, false)) && size && await_call_of(release_in_turn))
    continue;
  if (!*pointer)
    return leave(size ? cudaErrorMemoryAllocation : cudaSuccess);
  if (stream_of(stream)->capture)
    give_to_graph(*pointer);
  enqueue(stream, (Task){TASK_JOIN,
                         .step = {.deed = stream_of(stream)->capture ? DEED_NONE : DEED_ALLOCATION,
                                  .written = one_row((MemoryRange){(uintptr_t)*pointer, size})}});
  return leave(cudaSuccess);
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return pool ? cudaMallocAsync(pointer, size, stream) : LOCKED(cudaErrorInvalidValue);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
  enter();
  bool is_kept = stream_of(stream)->capture || belongs_to_graph(pointer);
  enqueue(stream,
          (Task){is_kept ? TASK_JOIN : TASK_CALL, .function = release_in_turn, .data = pointer,
                 .step = {.deed = is_kept ? DEED_NONE : DEED_FREE,
                          .written.address = (uintptr_t)pointer}});
  return leave(cudaSuccess);
}
