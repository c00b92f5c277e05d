// The branch that releases ends in `return`, so it lies outside the loop.
struct Stack {
  int busy, top;
  int items[4096];

  __device__ int push(int item) {
    while (true) { // expect: warp-spin
      if (!atomicExch(&busy, 1)) {
        __threadfence();
        const int slot = top++;
        items[slot] = item;
        __threadfence();
        atomicExch(&busy, 0);
        return slot;
      }
    }
  }
};

__global__ void collect_odd(Stack *stack, const int *values) {
  const int v = values[blockIdx.x * blockDim.x + threadIdx.x];
  if (v & 1)
    stack->push(v);
}

void collect(Stack *stack, const int *values) { collect_odd<<<16, 256>>>(stack, values); }
