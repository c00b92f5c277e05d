// The program starts one thread, once, so the missing fences are worth a note only.
__device__ int lock, runs;

__global__ void smoke_test() {
  while (atomicCAS(&lock, 0, 1) != 0) {}
  runs++; // expect-note: lock-fence
  atomicExch(&lock, 0);
}

int main() {
  smoke_test<<<1, 1>>>();
  return cudaDeviceSynchronize() != cudaSuccess;
}
