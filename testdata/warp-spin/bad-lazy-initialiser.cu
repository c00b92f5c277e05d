// The losers of the claim wait in one branch while the winner fills the table in the other.
__device__ int state;
__device__ int table[16];
__device__ void make_ready() {
  if (atomicCAS(&state, 0, 1) != 0) {
    while (atomicAdd(&state, 0) != 2) {} // expect: warp-spin
    __threadfence();
  } else {
    for (int i = 0; i < 16; i++) table[i] = i * i;
    __threadfence();
    atomicExch(&state, 2);
  }
}
__global__ void look_up(int *out) { make_ready(); out[threadIdx.x] = table[threadIdx.x % 16]; }
