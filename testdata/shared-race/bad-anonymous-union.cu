// The members of a union are the same bytes.
__global__ void k(float *data) {
  __shared__ union { int counts[128]; float weights[128]; };
  counts[threadIdx.x] = threadIdx.x;
  data[threadIdx.x] = weights[127 - threadIdx.x]; // expect: shared-race
}

void start(float *data) { k<<<1, 128>>>(data); }
