// Stream-K blocks add their tiles with vector accesses, under a lock chosen by division.
__global__ void fix_up(int *locks, float4 *tiles, int splits) {
  const int tile = blockIdx.x / splits;
  if (threadIdx.x == 0) while (atomicCAS(locks + tile, 0, 1)) {}
  __syncthreads();
  float4 v = tiles[tile * blockDim.x + threadIdx.x];
  v.x += 1;
  tiles[tile * blockDim.x + threadIdx.x] = v; // expect: lock-fence
  __syncthreads();
  if (threadIdx.x == 0) atomicExch(locks + tile, 0);
}
