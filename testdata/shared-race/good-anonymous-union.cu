// A barrier stands between the two.
__global__ void k(float *data) {
  __shared__ union { int counts[128]; float weights[128]; };
  counts[threadIdx.x] = threadIdx.x;
  __syncthreads();
  data[threadIdx.x] = weights[127 - threadIdx.x];
}

void start(float *data) { k<<<1, 128>>>(data); }
