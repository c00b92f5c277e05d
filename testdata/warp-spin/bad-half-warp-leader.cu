// `tid % 16 == 0` picks two lanes of each warp.
__global__ void half_warp_totals(const int *in, int *total, int *lock) {
  const int tid = threadIdx.x;
  int v = in[blockIdx.x * blockDim.x + tid];
  for (int step = 8; step; step >>= 1)
    v += __shfl_down_sync(0xffffffffu, v, step, 16);
  if (tid % 16 == 0) {
    do {
    } while (atomicExch(lock, 1) == 1); // expect: warp-spin
    __threadfence();
    *total += v;
    __threadfence();
    atomicExch(lock, 0);
  }
}
