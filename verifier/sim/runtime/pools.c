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

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) {
  (void)stream;
  return cudaMalloc(pointer, size);
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return pool ? cudaMallocAsync(pointer, size, stream) : LOCKED(cudaErrorInvalidValue);
}

static void release_in_turn(void *pointer) {
  enter();
  ask(SIM_FREE, (uintptr_t)pointer, NULL, 0);
  leave(cudaSuccess);
}

// A graph may be launched again, so it keeps what it allocated while it was captured.
cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
  enter();
  if (!stream_of(stream)->capture)
    enqueue(stream, (Task){TASK_CALL, .function = release_in_turn, .data = pointer});
  return leave(cudaSuccess);
}
