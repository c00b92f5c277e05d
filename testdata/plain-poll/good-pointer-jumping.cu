// Each thread shortens its own path to the root.
__global__ void flatten(int *parent) {
  const int v = blockIdx.x * blockDim.x + threadIdx.x;
  while (parent[v] != parent[parent[v]]) parent[v] = parent[parent[v]];
}
// gap: conflict
