// A barrier stands between the two.
extern __shared__ int counts[];
__global__ void k(float *data) {
  extern __shared__ float weights[];
  counts[threadIdx.x] = threadIdx.x;
  __syncthreads();
  data[threadIdx.x] = weights[127 - threadIdx.x];
}

void start(float *data) { k<<<1, 128, 512>>>(data); }
