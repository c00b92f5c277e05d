// A prefetch only moves pages, so its stream does not change the result.
__global__ void fill(float *cells) { cells[threadIdx.x] = 1; }

void run(float *cells, cudaMemLocation device, cudaStream_t stream) {
  cudaMemPrefetchAsync(cells, 256, device, 0);
  fill<<<1, 64, 0, stream>>>(cells);
}
