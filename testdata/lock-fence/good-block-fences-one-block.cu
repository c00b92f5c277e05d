// Block fences suffice while the only launch has one block, which is worth a note.
__device__ int lock, total;

__global__ void add_warps() {
  if (threadIdx.x % 32 == 0) {
    while (atomicCAS(&lock, 0, 1) != 0) {}
    __threadfence_block();
    total += threadIdx.x; // expect-note: lock-fence
    __threadfence_block();
    atomicExch(&lock, 0);
  }
}

int main() {
  add_warps<<<1, 128>>>();
  return cudaDeviceSynchronize() != cudaSuccess;
}
