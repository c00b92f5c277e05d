// Each turn copies the flag from the device into the variable that the loop tests.
__device__ int remaining = 3;

__global__ void sweep() { --remaining; }

int main() {
  int left = 1;
  while (left > 0) {
    sweep<<<1, 1>>>();
    if (cudaMemcpyFromSymbol(&left, remaining, sizeof left) != cudaSuccess) return 2;
  }
}
