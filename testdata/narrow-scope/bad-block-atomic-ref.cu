// A histogram that all blocks share, through a block-scope reference.
// confirm: race narrow-scope
#include <cuda/atomic>
__global__ void tally(const unsigned *in, int *bins) {
  unsigned bin = in[blockIdx.x * blockDim.x + threadIdx.x] % 16;
  cuda::atomic_ref<int, cuda::thread_scope_block>(bins[bin]).fetch_add(1); // expect: narrow-scope
}
int main() { int *p; cudaMalloc(&p, 1024); cudaMemset(p, 0, 1024); tally<<<4, 32>>>((unsigned *)p + 16, p); return cudaDeviceSynchronize(); }
