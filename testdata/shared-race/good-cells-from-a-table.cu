// Each thread's cell follows from its block's entry in a table.
__global__ void place(const int *widths, int *out) {
  __shared__ int cells[128];
  cells[threadIdx.x * 128 / widths[blockIdx.x]] = threadIdx.x;
  __syncthreads();
  out[blockIdx.x * 128 + threadIdx.x] = cells[threadIdx.x];
}
void run(const int *widths, int *out) { place<<<8, 128>>>(widths, out); }
// gap: shape
