// Other warps scale the row while thread 0 reads one cell of it.
__global__ void xent(float *logits, const int *labels, float *loss, int V) {
  float *row = logits + (size_t)blockIdx.x * V;
  if (threadIdx.x == 0)
    loss[blockIdx.x] = row[labels[blockIdx.x]]; // expect: global-race
  for (int i = threadIdx.x; i < V; i += blockDim.x)
    row[i] *= 2;
}
