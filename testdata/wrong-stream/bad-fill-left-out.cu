// A function that is given a stream clears its counter on the default one.
__global__ void count(int *total) { atomicAdd(total, 1); }

void recount(int *total, cudaStream_t stream) {
  cudaMemsetAsync(total, 0, sizeof(int)); // expect: wrong-stream
  count<<<4, 64, 0, stream>>>(total);
}
