// The host reads the result of a copy after waiting for it.
int fetch(const int *total, cudaStream_t stream) {
  int *result;
  cudaMallocHost(&result, sizeof(int));
  cudaMemcpyAsync(result, total, sizeof(int), cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  return *result;
}
