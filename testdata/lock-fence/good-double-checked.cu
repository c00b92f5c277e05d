// The peek is checked again under a fenced lock.
struct Best { int lock; float value; int index; };
__global__ void arg_max(Best *best, const float *in) {
  if (threadIdx.x) return;
  const float v = in[blockIdx.x];
  if (v <= best->value) return;
  while (atomicCAS(&best->lock, 0, 1)) {}
  __threadfence();
  if (v > best->value) {
    best->value = v;
    best->index = blockIdx.x;
    __threadfence();
  }
  __threadfence();
  atomicExch(&best->lock, 0);
}
