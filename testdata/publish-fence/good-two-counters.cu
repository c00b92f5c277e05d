// Both words are counts that are only ever watched, so neither announces the other.
__global__ void finish(volatile unsigned *stopped, volatile unsigned *end, unsigned *out) {
  if (threadIdx.x) return;
  atomicAdd((unsigned *)stopped, 1);
  atomicMax((unsigned *)end, blockIdx.x);
  if (*end > blockIdx.x && *stopped == gridDim.x) atomicAdd(out, 1);
}
void run(unsigned *p, unsigned *q, unsigned *out) { finish<<<4, 32>>>(p, q, out); }
