// The warp barriers are compiled in for just the targets that need them.
#if __CUDA_ARCH__ >= 700
#define MEET() __syncwarp()
#else
#define MEET()
#endif
__global__ void merge(int *lock, int *row) {
  const int lane = threadIdx.x % 32;
  while (lane == 0 && atomicCAS(lock, 0, 1) != 0) {}
  MEET();
  __threadfence();
  row[lane]++;
  __threadfence();
  MEET();
  if (lane == 0) atomicExch(lock, 0);
}
