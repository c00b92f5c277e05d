// A hand-made barrier, for more blocks than a GPU holds.
// confirm: hang grid-spin
__device__ void meet(unsigned *arrived) {
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicAdd(arrived, 1);
    while (*(volatile unsigned *)arrived < gridDim.x) {} // expect: grid-spin
    __threadfence();
  }
  __syncthreads();
}
__global__ void step(unsigned *arrived) { meet(arrived); }
int main() { unsigned *p; cudaMalloc(&p, 4); cudaMemset(p, 0, 4); step<<<20000, 256>>>(p); return cudaDeviceSynchronize(); }
