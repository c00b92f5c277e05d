// Neither state follows a fence.
__global__ void look(const int *in, int *agg, int *incl, volatile int *state, int *out,
                     int *ticket) {
  __shared__ int tile, before;
  if (threadIdx.x == 0)
    tile = atomicAdd(ticket, 1);
  __syncthreads();
  if (threadIdx.x == 0) {
    int own = in[tile], sum = 0;
    agg[tile] = own;
    state[tile] = 1; // expect: publish-fence
    for (int p = tile - 1; p >= 0; p--) {
      int s;
      while ((s = state[p]) == 0) {
      }
      if (s == 2) {
        sum += incl[p];
        break;
      }
      sum += agg[p];
    }
    incl[tile] = sum + own;
    state[tile] = 2; // expect: publish-fence
    before = sum;
  }
  __syncthreads();
  out[tile * blockDim.x + threadIdx.x] = before;
}
