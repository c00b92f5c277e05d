// The block iterates to a fixed point, and barriers order every use of the shared flag.
__global__ void relax(int *labels) {
  __shared__ int label[256];
  __shared__ bool changed;
  const int t = threadIdx.x;
  label[t] = labels[t];
  do {
    __syncthreads();
    if (t == 0) changed = false;
    const int left = t ? label[t - 1] : label[t];
    __syncthreads();
    if (left < label[t]) {
      label[t] = left;
      changed = true;
    }
    __syncthreads();
  } while (changed);
  labels[t] = label[t];
}
