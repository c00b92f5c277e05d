// The winner of a slot keeps it, so nothing here is a lock.
__global__ void append(const int *keys, int *slots, int *lists, int *counts, int *next) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, key = keys[i];
  if (atomicCAS(&slots[key], -1, -2) == -1) {
    int at = atomicAdd(next, 1);
    lists[at] = key;
    atomicExch(&slots[key], at);
  }
}

__global__ void append2(const int *keys, int *table, int *values, int *count, int size) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, key = keys[i];
  for (int h = key % size;; h = (h + 1) % size) {
    int old = atomicCAS(&table[h], 0, key);
    if (old == 0) {
      values[atomicAdd(count, 1)] = h;
      break;
    }
    if (old == key)
      break;
  }
}
