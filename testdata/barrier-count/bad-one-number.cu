// Two halves of the block use one named barrier, so any two warps release it.
// flags: -arch=sm_90
__global__ void halves(int *out) {
  __shared__ int tile[128];
  tile[threadIdx.x] = threadIdx.x;
  asm volatile("bar.sync %0, 64;" ::"r"(1) : "memory"); // expect: barrier-count
  out[threadIdx.x] = tile[threadIdx.x ^ 32];
}

void run(int *out) { halves<<<1, 128>>>(out); }
