// The holder meets a block barrier that the spinners never reach. No target survives that.
// flags: -arch=sm_90
// severity: error
// allow: divergent-barrier
__device__ void flush(float *sum, float x) {
  *sum += x;
  __syncthreads();
}

__global__ void accumulate(const float *x, float *sum, unsigned *lock) {
  while (atomicExch(lock, 1u) != 0u); // expect: warp-spin
  __threadfence();
  flush(sum, x[threadIdx.x]);
  __threadfence();
  atomicExch(lock, 0u);
}
