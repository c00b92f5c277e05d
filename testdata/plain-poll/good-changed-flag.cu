// The block iterates until nothing changes, with barriers round the flag.
__global__ void relax(int *d, const int *from) {
  __shared__ bool changed;
  do {
    __syncthreads();
    changed = false;
    __syncthreads();
    if (d[from[threadIdx.x]] + 1 < d[threadIdx.x]) { d[threadIdx.x] = d[from[threadIdx.x]] + 1; changed = true; }
    __syncthreads();
  } while (changed);
}
// gap: conflict
