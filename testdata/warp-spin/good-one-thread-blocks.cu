// Every launch has one thread a block, so no two spinners share a warp.
__device__ int lock, served;

static __global__ void serve() {
  while (atomicCAS(&lock, 0, 1) != 0) {}
  __threadfence();
  served++;
  __threadfence();
  atomicExch(&lock, 0);
}

int main() {
  serve<<<20, 1>>>();
  serve<<<dim3(3, 4), dim3(1)>>>();
  int n = 0;
  cudaMemcpyFromSymbol(&n, served, sizeof n);
  return n != 32;
}
