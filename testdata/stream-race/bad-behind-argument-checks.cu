// The caller's checks end the program for the values that are known, but a user can give others.
#include <cstdlib>
__global__ void scale(float *values) { values[threadIdx.x] *= 2; }

void run(const float *pinned) {
  float *values;
  cudaStream_t stream;
  cudaMalloc(&values, 256);
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMemcpyAsync(values, pinned, 256, cudaMemcpyHostToDevice);
  scale<<<1, 64, 0, stream>>>(values); // expect: stream-race
}

int main(int count, char **words) {
  int size = 0;
  if (count < 2) size = 1; else size = 2;
  if (count < 3) size += 4; else size += 8;
  if (size != 6) exit(1);
  float *pinned;
  cudaMallocHost(&pinned, 256);
  run(pinned);
}
