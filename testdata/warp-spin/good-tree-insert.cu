// A lane that finds the child busy goes round again, and the holder unlocks inside the loop.
__global__ void insert(volatile int *child, const int *cell, volatile int *next, int n) {
  int body = blockIdx.x * blockDim.x + threadIdx.x;
  while (body < n) {
    const int at = cell[body], old = child[at];
    if (old != -2 && atomicCAS((int *)&child[at], old, -2) == old) {
      next[body] = old;
      __threadfence();
      child[at] = body;
      body += blockDim.x * gridDim.x;
    }
  }
}
