// Work on the legacy stream waits for the blocking streams, and they wait for it.
__global__ void fill(float *cells) { cells[threadIdx.x] = 1; }
__global__ void twice(float *cells) { cells[threadIdx.x] *= 2; }

void run(cudaMemLocation device) {
  float *cells;
  cudaStream_t first, second;
  cudaMallocManaged(&cells, 256);
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  fill<<<1, 64, 0, first>>>(cells);
  cudaMemPrefetchAsync(cells, 256, device, 0);
  twice<<<1, 64, 0, second>>>(cells);
  cudaDeviceSynchronize();
}
