// The flag only keeps a vertex from being queued twice.
__global__ void expand(int *queued, const int *in, int *out, int *count, const int *next, int *level) {
  const int v = in[blockIdx.x * blockDim.x + threadIdx.x], w = next[v];
  if (atomicExch(&queued[w], 1) == 0) {
    level[w] = level[v] + 1;
    out[atomicAdd(count, 1)] = w;
  }
  queued[v] = 0;
}
// gap: hand-off
