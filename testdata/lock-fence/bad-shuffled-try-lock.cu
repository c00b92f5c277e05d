// Lane 0 tries the lock for its warp, with no fences.
__global__ void merge(int *lock, float *row) {
  const int lane = threadIdx.x & 31;
  int busy;
  do {
    if (lane == 0) busy = atomicExch(lock, 1);
    busy = __shfl_sync(~0u, busy, 0);
  } while (busy);
  row[lane] += 1; // expect: lock-fence
  __syncwarp();
  if (lane == 0) atomicExch(lock, 0);
}
