// Each block merges into a sorted list, with a fence only in one branch.
__global__ void merge(float *best, int *lock, const float *in) {
  if (threadIdx.x) return;
  float v = in[blockIdx.x];
  while (atomicExch(lock, 1)) {}
  __threadfence();
  int at = 7;
  for (; at > 0 && best[at - 1] < v; at--) best[at] = best[at - 1]; // expect: lock-fence
  if (best[at] < v) { best[at] = v; __threadfence(); }
  atomicExch(lock, 0);
}
