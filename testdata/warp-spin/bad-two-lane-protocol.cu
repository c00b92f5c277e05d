// Two lanes of one warp run Peterson's protocol.
__global__ void pair(int *sum) {
  __shared__ volatile int wants[2], turn;
  const int me = threadIdx.x, other = 1 - me;
  wants[me] = 0;
  __syncthreads();
  wants[me] = 1;
  __threadfence_block();
  turn = other;
  __threadfence_block();
  while (wants[other] && turn == other) {} // expect: warp-spin
  __threadfence();
  atomicAdd(sum, 1);
  wants[me] = 0;
}
int main() { int *sum; cudaMalloc(&sum, 4); pair<<<1, 2>>>(sum); }
