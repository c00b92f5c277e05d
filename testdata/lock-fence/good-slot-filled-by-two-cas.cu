// flags: -arch=sm_80
// Whoever wins the key owns the slot. One who won only the value gives it back and tries the next.
struct Slot {
  int key, value;
};

__device__ __noinline__ int try_slot(Slot *slot, int key, int value) {
  bool has_key = atomicCAS(&slot->key, -1, key) == -1;
  bool has_value = atomicCAS(&slot->value, -1, value) == -1;
  if (has_key) {
    while (!has_value) has_value = atomicCAS(&slot->value, -1, value) == -1;
    return 1;
  }
  if (has_value) atomicExch(&slot->value, -1);
  return 0;
}

__global__ void insert(Slot *slots, const int *keys, const int *values, int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    for (unsigned at = keys[i] % 1024;; at = (at + 1) % 1024)
      if (slots[at].key == -1 && try_slot(&slots[at], keys[i], values[i])) break;
}
// gap: unreached
