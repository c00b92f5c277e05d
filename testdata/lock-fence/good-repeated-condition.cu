// The lock, the fences and the unlock are each under the same condition.
__global__ void write_back(float *out, const float *in, int *lock, int splits) {
  if (threadIdx.x != 0) return;
  const bool contended = splits > 1;
  if (contended) while (atomicCAS(lock, 0, 1) != 0) {}
  const float mine = in[blockIdx.x];
  if (contended) __threadfence();
  *out += mine;
  if (contended) __threadfence();
  if (contended) atomicExch(lock, 0);
}

void reduce(float *out, const float *in, int *lock, int splits) {
  write_back<<<splits, 32>>>(out, in, lock, splits);
}
