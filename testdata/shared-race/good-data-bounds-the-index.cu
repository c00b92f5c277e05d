// A thread's distance from the head of its segment keeps it within its half of the buffer.
__global__ void scan_segments(int *values, const int *distances) {
  __shared__ int cells[256];
  int own = values[threadIdx.x], distance = distances[threadIdx.x], first = 0;
  cells[threadIdx.x] = own;
  __syncthreads();
  for (int step = 1; step < 128; step *= 2) {
    if (distance >= step) own += cells[first + (int)threadIdx.x - step];
    first = 128 - first;
    cells[first + threadIdx.x] = own;
    __syncthreads();
  }
  values[threadIdx.x] = own;
}
void run(int *values, const int *distances) { scan_segments<<<1, 128>>>(values, distances); }
// gap: data
