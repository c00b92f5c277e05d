// The kernel waits before it touches global memory.
// flags: -arch=sm_90
__global__ void fill(int *values) { values[threadIdx.x] = threadIdx.x; }

__global__ void twice(const int *values, int *out) {
  cudaGridDependencySynchronize();
  out[threadIdx.x] = 2 * values[threadIdx.x];
}

void run(int *values, int *out, cudaStream_t stream) {
  cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config = {1, 128, 0, stream, &early, 1};
  fill<<<1, 128, 0, stream>>>(values);
  cudaLaunchKernelEx(&config, twice, values, out);
}
