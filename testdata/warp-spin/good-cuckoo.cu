// An evicted key moves on, so no turn waits for another thread.
__global__ void insert(unsigned *table, const unsigned *keys, int *failed) {
  unsigned key = keys[threadIdx.x], at = key % 1021;
  while (true) {
    key = atomicExch(&table[at], key);
    if (key == 0) break;
    at = at == key % 1021 ? key * 7 % 1021 : key % 1021;
  }
}
