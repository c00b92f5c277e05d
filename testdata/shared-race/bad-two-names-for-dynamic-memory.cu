// Two `extern __shared__` arrays are the same bytes.
extern __shared__ int counts[];
__global__ void k(float *data) {
  extern __shared__ float weights[];
  counts[threadIdx.x] = threadIdx.x;
  data[threadIdx.x] = weights[127 - threadIdx.x]; // expect: shared-race
}

void start(float *data) { k<<<1, 128, 512>>>(data); }
