// A barrier stands between the two.
__global__ void k(float *data) {
  __shared__ float cells[128];
  cells[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = cells[(int)floorf(sqrtf(threadIdx.x + 0.5f))];
}

void start(float *data) { k<<<1, 128>>>(data); }
