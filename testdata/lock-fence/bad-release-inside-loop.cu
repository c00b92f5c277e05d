// Releasing inside the loop avoids the deadlock. The fences are still missing.
__global__ void scatter(float *grid, int *locks, const int *cell, const float *charge, int n) {
  int i = blockDim.x * blockIdx.x + threadIdx.x;
  if (i >= n) return;
  int c = cell[i];
  for (bool waiting = true; waiting;) {
    if (atomicExch(&locks[c], 1) == 0) {
      grid[c] = grid[c] + charge[i]; // expect: lock-fence
      waiting = false;
      atomicExch(&locks[c], 0);
    }
  }
}
