// The sum needs every lane that passed the test.
__global__ void sum(const int *in, int *out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) {
    unsigned mask = __activemask();
    int own = in[i];
    for (int step = 16; step; step /= 2) own += __shfl_down_sync(mask, own, step); // expect: warp-mask
    if (threadIdx.x % 32 == 0) atomicAdd(out, own);
  }
}
