// A lane that loses a slot moves to the next one, and waits for nobody.
constexpr unsigned kEmpty = 0;

__global__ void insert(unsigned *slots, unsigned *counts, unsigned mask, const unsigned *keys) {
  const unsigned key = keys[blockIdx.x * blockDim.x + threadIdx.x];
  unsigned at = key * 2654435761u & mask;
  while (true) {
    const unsigned owner = atomicCAS(&slots[at], kEmpty, key);
    if (owner == kEmpty || owner == key) {
      atomicAdd(&counts[at], 1);
      return;
    }
    at = (at + 1) & mask;
  }
}
