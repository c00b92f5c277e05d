// The last lane of each warp is its only spinner.
__global__ void warp_totals(const int *in, int *total, int *lock) {
  const int lane = threadIdx.x & 31;
  int v = in[blockIdx.x * blockDim.x + threadIdx.x];
  for (int d = 1; d < 32; d <<= 1) {
    const int below = __shfl_up_sync(0xffffffff, v, d);
    if (lane >= d) v += below;
  }
  if (lane != warpSize - 1) return;
  while (atomicExch(lock, 1));
  __threadfence();
  *total += v;
  __threadfence();
  atomicExch(lock, 0);
}

void sum(const int *in, int *total, int *lock) { warp_totals<<<8, 256>>>(in, total, lock); }
