// Each thread writes its own number into the lock, and tries until it reads that back.
__global__ void add(volatile int *owner, int *sum) {
  const int me = blockIdx.x * blockDim.x + threadIdx.x + 1;
  while (atomicCAS((int *)owner, 0, me) != 0) {} // expect: warp-spin
  __threadfence();
  *sum += me;
  __threadfence();
  *owner = 0;
}
