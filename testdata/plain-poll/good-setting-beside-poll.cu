// The goal is a plain setting, and the counter is volatile.
struct Gate { volatile unsigned arrived; unsigned goal; };
__global__ void wait(Gate *g) {
  if (threadIdx.x) return;
  atomicAdd((unsigned *)&g->arrived, 1);
  while (g->arrived < g->goal) {}
}
