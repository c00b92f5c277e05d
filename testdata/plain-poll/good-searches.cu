// A binary search and a probe each move their own index.
__global__ void locate(const int *__restrict__ offsets, int rows, const int *table, int2 *found) {
  const int k = blockIdx.x * blockDim.x + threadIdx.x;
  int lo = 0, hi = rows;
  while (hi - lo > 1) {
    const int mid = (lo + hi) / 2;
    if (__ldg(&offsets[mid]) <= k) lo = mid; else hi = mid;
  }
  unsigned slot = k & 1023;
  while (table[slot] != k && table[slot] != -1) slot = (slot + 1) & 1023;
  found[k] = make_int2(lo, slot);
}
