// The tile is read before other warps have filled it.
// confirm: race shared-race
__global__ void transpose(const int *in, int *out) {
  __shared__ int tile[16][17];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 16 + threadIdx.x];
  out[threadIdx.y * 16 + threadIdx.x] = tile[threadIdx.x][threadIdx.y]; // expect: shared-race
}
int main() { int *p; cudaMalloc(&p, 2048); transpose<<<1, dim3(16, 16)>>>(p, p + 256); return cudaDeviceSynchronize(); }
