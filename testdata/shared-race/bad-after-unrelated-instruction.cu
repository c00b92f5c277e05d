// An asynchronous instruction excuses nothing but itself.
// flags: -arch=sm_80
__global__ void k(float *data) {
  __shared__ float cells[128];
  cells[threadIdx.x] = data[threadIdx.x];
  asm volatile("cp.async.wait_all;" ::: "memory");
  data[threadIdx.x] = cells[127 - threadIdx.x]; // expect: shared-race
}

void start(float *data) { k<<<1, 128>>>(data); }
