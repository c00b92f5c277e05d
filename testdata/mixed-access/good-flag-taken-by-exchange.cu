// The consumer takes the flag and gives it back, which looks like a lock; the producer only gives.
__device__ int token;
__global__ void pass(volatile int *data) {
  if (threadIdx.x == 0) {
    *data = 1;
    __threadfence();
    atomicExch(&token, 1);
  } else if (threadIdx.x == 32) {
    while (atomicExch(&token, 0) == 0) {}
    atomicExch(&token, *data);
  }
}
void run(int *data) { pass<<<1, 64>>>(data); }
