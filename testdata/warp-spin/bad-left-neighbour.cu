// Each lane waits for its left neighbour's flag, which that lane sets after the same loop.
// confirm: hang warp-spin
#define N 32

__global__ void running_total(int *a) {
  __shared__ volatile int ready[N];
  __shared__ volatile int sum[N];
  int t = threadIdx.x;
  ready[t] = 0;
  __syncthreads();

  int before = 0;
  if (t > 0) {
    while (!ready[t - 1]); // expect: warp-spin
    __threadfence_block();
    before = sum[t - 1];
  }
  sum[t] = before + a[t];
  __threadfence_block();
  ready[t] = 1;
  a[t] += before;
}

int main() {
  int *a;
  cudaMalloc(&a, N * sizeof *a);
  cudaMemset(a, 0, N * sizeof *a);
  running_total<<<1, N>>>(a);
  return cudaDeviceSynchronize() != cudaSuccess;
}
