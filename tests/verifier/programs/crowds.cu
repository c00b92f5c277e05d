// Grids large enough for the simulator to share their blocks among cores. In each faulty mode, one
// late block has the fault.
#include <string>
#include <vector>

enum { BLOCKS = 2048, SIZE = 128, VICTIM = 1800 };
enum Fault { NONE, SHARED_RACE, GLOBAL_RACE, OVERRUN, DEADLOCK };

__global__ void mirror(int *cells, int *total, int fault) {
  __shared__ int tile[SIZE];
  const int t = threadIdx.x, own = blockIdx.x * SIZE + t;
  fault = blockIdx.x == VICTIM ? fault : NONE;
  int value = own;
  for (int turn = 0; turn < (blockIdx.x % 500 ? 3 : 3001); turn++) {
    tile[t] = value;
    if (fault != SHARED_RACE)
      __syncthreads();
    value = tile[SIZE - 1 - t];
    __syncthreads();
  }
  if (fault == DEADLOCK && t < 32)
    asm volatile("bar.sync 1, 64;");
  __syncthreads();
  cells[own + (fault == GLOBAL_RACE ? SIZE : fault == OVERRUN ? BLOCKS * SIZE : 0)] = value;
  atomicAdd(total, 1);
}

int main(int, char **arguments) {
  int *cells;
  std::vector<int> found(BLOCKS * SIZE + 1);
  cudaMalloc(&cells, found.size() * sizeof(int));
  cudaMemset(cells, 0, found.size() * sizeof(int));
  mirror<<<BLOCKS, SIZE>>>(cells, cells + BLOCKS * SIZE, std::stoi(arguments[1]));
  bool is_wrong = cudaMemcpy(found.data(), cells, found.size() * sizeof(int), cudaMemcpyDefault);
  for (int i = 0; i < BLOCKS * SIZE; i++)
    is_wrong |= found[i] != (i ^ (SIZE - 1));
  return is_wrong || found.back() != BLOCKS * SIZE;
}
