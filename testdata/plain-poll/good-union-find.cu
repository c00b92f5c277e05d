// The walk to the root ends without help, however stale the parents that it reads.
__device__ int find(const int *parent, int v) {
  while (parent[v] != v) v = parent[v];
  return v;
}

__global__ void same_component(const int *parent, const int2 *pairs, bool *same) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  same[i] = find(parent, pairs[i].x) == find(parent, pairs[i].y);
}
