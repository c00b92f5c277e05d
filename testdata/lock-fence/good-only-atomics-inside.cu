// The section holds atomics, a read-only table and locals, so there is nothing to order.
__constant__ int prices[16];

__global__ void throttle(int *lock, int *revenue, const int *__restrict__ item) {
  if (threadIdx.x == 0) {
    int basket[4];
    while (atomicCAS(lock, 0, 1) != 0) {}
    for (int k = 0; k < 4; ++k) basket[k] = prices[item[4 * blockIdx.x + k]];
    atomicAdd(revenue, basket[0] + basket[1] + basket[2] + basket[3]);
    atomicExch(lock, 0);
  }
}
