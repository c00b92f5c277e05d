// The reading warps wait at the named barrier.
__global__ void k(float *data) {
  __shared__ float cells[64];
  if (threadIdx.x >= 64) {
    cells[threadIdx.x - 64] = data[threadIdx.x];
    asm volatile("bar.arrive 1, 128;" ::: "memory");
  } else {
    asm volatile("bar.sync 1, 128;" ::: "memory");
    data[threadIdx.x] = cells[threadIdx.x];
  }
}

void start(float *data) { k<<<1, 128>>>(data); }
