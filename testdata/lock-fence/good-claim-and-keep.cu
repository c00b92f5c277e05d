// A slot is claimed once and for all, and only a later kernel reads its payload.
__global__ void insert(int *state, int *keys, int *values, const int *in) {
  const int key = in[blockIdx.x * blockDim.x + threadIdx.x];
  for (int at = key % 509;; at = (at + 1) % 509) {
    if (atomicCAS(&state[at], 0, 1) != 0) continue;
    keys[at] = key;
    values[at] = threadIdx.x;
    __threadfence();
    atomicExch(&state[at], 2);
    return;
  }
}
// gap: hand-off
