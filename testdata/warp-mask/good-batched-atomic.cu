// Whoever is present shares one atomic.
__global__ void keep(const int *in, int *out, int *count) {
  int own = in[blockIdx.x * blockDim.x + threadIdx.x];
  if (own <= 0) return;
  unsigned mask = __activemask(), lane = threadIdx.x % 32;
  int leader = __ffs(mask) - 1, first = 0;
  if (lane == leader) first = atomicAdd(count, __popc(mask));
  out[__shfl_sync(mask, first, leader) + __popc(mask & ((1u << lane) - 1))] = own;
}
int main() { int *p; cudaMalloc(&p, 2048); cudaMemset(p, 1, 512); cudaMemset(p + 256, 0, 4); keep<<<2, 64>>>(p, p + 128, p + 256); return cudaDeviceSynchronize(); }
