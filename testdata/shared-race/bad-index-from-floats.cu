// The index is worked out in floating point.
__global__ void k(float *data) {
  __shared__ float cells[128];
  cells[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = cells[(int)floorf(sqrtf(threadIdx.x + 0.5f))]; // expect: shared-race
}

void start(float *data) { k<<<1, 128>>>(data); }
