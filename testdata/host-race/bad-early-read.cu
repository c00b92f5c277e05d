// The host reads the result of a copy that may not have run.
int fetch(const int *total, cudaStream_t stream) {
  int *result;
  cudaMallocHost(&result, sizeof(int));
  cudaMemcpyAsync(result, total, sizeof(int), cudaMemcpyDeviceToHost, stream);
  return *result; // expect: host-race
}
