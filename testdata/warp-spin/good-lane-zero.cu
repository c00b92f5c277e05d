// Only lane 0 of each warp spins, and the lane number comes from PTX.
static __device__ __forceinline__ unsigned lane_id() {
  unsigned id;
  asm("mov.u32 %0, %%laneid;" : "=r"(id));
  return id;
}

__global__ void dot(const float *a, const float *b, float *result, int *mutex) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float p = a[i] * b[i];
  for (int d = 16; d > 0; d /= 2) p += __shfl_xor_sync(~0u, p, d);
  if (lane_id() == 0) {
    while (atomicCAS(mutex, 0, 1) != 0) {}
    __threadfence();
    *result += p;
    __threadfence();
    atomicExch(mutex, 0);
  }
}
