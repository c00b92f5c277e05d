// The flag tells of a time-out, and announces no data.
__global__ void step(volatile int *ready, int *is_alive, int *cells, int *out) {
  cells[blockIdx.x] = 1;
  long long began = clock64();
  while (!*ready && clock64() - began < 1000000) {}
  if (clock64() - began >= 1000000) atomicExch(is_alive, 0);
  if (atomicAdd(is_alive, 0)) out[blockIdx.x] = cells[blockIdx.x / 2 + gridDim.x];
}
void run(int *a, int *b, int *c, int *d) { step<<<8, 1>>>(a, b, c, d); }
