// A loop of 32 turns lets one lane at a time go for its lock.
struct Cell { int lock; float mass; };

__device__ void add_mass(Cell *cell, float m) {
  while (atomicCAS(&cell->lock, 0, 1) != 0) {}
  __threadfence();
  cell->mass += m;
  __threadfence();
  atomicExch(&cell->lock, 0);
}

__global__ void deposit(Cell *grid, const int *cell_of, const float *mass) {
  const int p = blockIdx.x * blockDim.x + threadIdx.x;
  for (unsigned turn = 0; turn < 32; ++turn) {
    if ((threadIdx.x & 31) == turn)
      add_mass(grid + cell_of[p], mass[p]);
    __syncwarp();
  }
}
