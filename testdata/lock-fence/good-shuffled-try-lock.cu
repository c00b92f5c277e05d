// Lane 0 tries the lock for its warp, and all lanes fence.
__global__ void merge(int *lock, float *row) {
  const int lane = threadIdx.x & 31;
  int busy = 0;
  do {
    if (lane == 0) busy = atomicExch(lock, 1);
    busy = __shfl_sync(~0u, busy, 0);
  } while (busy);
  __syncwarp();
  __threadfence();
  row[lane] += 1;
  __threadfence();
  __syncwarp();
  if (lane == 0) atomicExch(lock, 0);
}
