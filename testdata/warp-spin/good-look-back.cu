// A warp polls the tiles before its own, and only then publishes its own.
__global__ void scan(volatile int *status, int *counter, int *out) {
  __shared__ int tile;
  if (threadIdx.x == 0) tile = atomicAdd(counter, 1);
  __syncthreads();
  if (threadIdx.x >= 32) return;
  const int before = tile - 1 - (int)threadIdx.x;
  int value = 1;
  if (before >= 0) do value = status[before]; while (value == 0);
  value = __reduce_add_sync(~0u, value);
  if (threadIdx.x == 0) status[tile] = value;
  out[tile] = value;
}
// gap: data
