// Converged kernels, for bench/simulator.py. The argument names the one to run.
#include <cstdio>
#include <ctime>
#include <string>
#include <vector>

#ifndef SIDE
#define SIDE 256
#endif
enum { TILE = 16, COUNT = 1 << 22 };

__global__ void hash(unsigned *out) {
  unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = 0; i < 500; i++) x = (x ^ x >> 15) * 0x2c1b3c6d + i;
  out[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

__global__ void product(const float *a, const float *b, float *c) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
  float sum = 0;
  for (int first = 0; first < SIDE; first += TILE) {
    left[threadIdx.y][threadIdx.x] = a[row * SIDE + first + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(first + threadIdx.y) * SIDE + column];
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  c[row * SIDE + column] = sum;
}

__global__ void stream(const float *in, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] += 2 * in[i];
}

__global__ void reduction(const int *in, int *total) {
  int sum = in[blockIdx.x * blockDim.x + threadIdx.x];
  for (int step = 16; step; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

// Prints its seconds, and returns 0.
static int product_on_host() {
  std::vector<float> a(SIDE * SIDE, 1), c(SIDE * SIDE);
  std::clock_t began = std::clock();
  for (int row = 0; row < SIDE; row++)
    for (int column = 0; column < SIDE; column++)
      for (int k = 0; k < SIDE; k++) c[row * SIDE + column] += a[row * SIDE + k] * a[k * SIDE + column];
  std::printf("%f\n", double(std::clock() - began) / CLOCKS_PER_SEC);
  return c.back() != SIDE;
}

int main(int, char **arguments) {
  std::string name = arguments[1];
  if (name == "host") return product_on_host();
  float *in, *out;
  cudaMalloc(&in, COUNT * sizeof *in);
  cudaMalloc(&out, COUNT * sizeof *out);
  cudaMemset(in, 0x3c, COUNT * sizeof *in);
  if (name == "hash") hash<<<256, 256>>>((unsigned *)out);
  if (name == "product") product<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE)>>>(in, in, out);
  if (name == "stream") stream<<<COUNT / 256, 256>>>(in, out);
  if (name == "reduction") reduction<<<COUNT / 512, 256>>>((int *)in, (int *)out);
  return cudaDeviceSynchronize();
}
