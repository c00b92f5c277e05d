// The guard fences after it acquires and before it releases, on each way out of the scope.
struct Guard {
  int *word;
  __device__ Guard(int *w) : word(w) {
    while (atomicCAS(word, 0, 1) != 0) {}
    __threadfence();
  }
  __device__ ~Guard() {
    __threadfence();
    atomicExch(word, 0);
  }
};

struct Pool { int lock, free_count, misses, free_list[128]; };

__device__ int take(Pool *pool) {
  Guard guard(&pool->lock);
  if (pool->free_count == 0) {
    pool->misses++;
    return -1;
  }
  return pool->free_list[--pool->free_count];
}

__global__ void take_pages(Pool *pool, int *pages) {
  if (threadIdx.x == 0) pages[blockIdx.x] = take(pool);
}
