// Each half of the block has a named barrier of its own.
// flags: -arch=sm_90
__global__ void halves(int *out) {
  __shared__ int tile[128];
  tile[threadIdx.x] = threadIdx.x;
  asm volatile("bar.sync %0, 64;" ::"r"(1 + threadIdx.x / 64) : "memory");
  out[threadIdx.x] = tile[threadIdx.x ^ 32];
}

void run(int *out) { halves<<<1, 128>>>(out); }
