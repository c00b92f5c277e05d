// Correct kernels, timed with events. With no argument, prints "NAME MILLISECONDS" for each.
// With a number, prints the monotonic clock and starts that many blocks, which deadlock.
#include <algorithm>
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <vector>

constexpr int N = 1 << 24, SIDE = 2048, TILE = 16, BLOCK = 256;

__device__ void lock(int *mutex) {
  while (atomicCAS(mutex, 0, 1) != 0) {
  }
  __threadfence();
}

__device__ void unlock(int *mutex) {
  __threadfence();
  atomicExch(mutex, 0);
}

__device__ unsigned mix(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352dU;
  x = (x ^ x >> 15) * 0x846ca68bU;
  return x ^ x >> 16;
}

__global__ void saxpy(const float *x, float *y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < N; i += gridDim.x * blockDim.x)
    y[i] += 2 * x[i];
}

__global__ void stencil(const float *in, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= SIDE && i < N - SIDE)
    out[i] = (in[i - 1] + in[i + 1] + in[i - SIDE] + in[i + SIDE]) / 4;
}

// Each z layer sums a part of k, and adds it to the tile under that tile's lock.
__global__ void split_product(const float *a, const float *b, float *c, int *mutexes, int side) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int k = blockIdx.z * TILE; k < side; k += gridDim.z * TILE) {
    left[y][x] = a[row * side + k + x];
    right[y][x] = b[(k + y) * side + column];
    __syncthreads();
    for (int i = 0; i < TILE; i++)
      sum += left[y][i] * right[i][x];
    __syncthreads();
  }
  int *mutex = mutexes + blockIdx.y * gridDim.x + blockIdx.x;
  if (x + y == 0)
    lock(mutex);
  __syncthreads();
  c[row * side + column] += sum;
  __syncthreads();
  if (x + y == 0)
    unlock(mutex);
}

__global__ void locked_reduction(const float *in, float *total, int *mutex, int n) {
  __shared__ float sums[BLOCK];
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += in[i];
  sums[threadIdx.x] = sum;
  for (unsigned half = blockDim.x / 2; half; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) {
    lock(mutex);
    *total += sums[0];
    unlock(mutex);
  }
}

__global__ void one_lock(int *mutex, int *count, int rounds) {
  for (int i = 0; i < rounds; i++) {
    lock(mutex);
    ++*count;
    unlock(mutex);
  }
}

__global__ void bucket_locks(int *mutexes, int *counts) {
  unsigned bucket = mix(blockIdx.x * blockDim.x + threadIdx.x) % (1 << 18);
  for (bool done = false; !done;) {
    if (atomicCAS(mutexes + bucket, 0, 1) == 0) {
      __threadfence();
      counts[bucket]++;
      unlock(mutexes + bucket);
      done = true;
    }
  }
}

__global__ void hash_insert(int *table) {
  int key = blockIdx.x * blockDim.x + threadIdx.x + 1;
  for (unsigned slot = mix(key) % N; atomicCAS(table + slot, 0, key) != 0;)
    slot = (slot + 1) % N;
}

__global__ void chained_scan(volatile int *prefixes, int *ticket) {
  if (threadIdx.x)
    return;
  int tile = atomicAdd(ticket, 1), before = 0;
  while (tile && (before = prefixes[tile - 1]) == 0) {
  }
  prefixes[tile] = before + 1;
}

__global__ void grid_relaxation(float *cells, int rounds) {
  auto grid = cooperative_groups::this_grid();
  for (int i = 0; i < rounds; i++) {
    float next = cells[(grid.thread_rank() + BLOCK) % grid.size()];
    grid.sync();
    cells[grid.thread_rank()] = next + 1;
    grid.sync();
  }
}

// The loop has no counter, so it gets the probe of a loop that can wait.
__global__ void binary_search(const int *sorted, int *found, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, key = mix(i) % 3 - 1, low = 0, high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  found[i] = low;
}

__global__ void tiny(int *mutex, int *count) {
  lock(mutex);
  ++*count;
  unlock(mutex);
}

__global__ void deadlock(int *mutex) {
  lock(mutex);
  __syncwarp();
  unlock(mutex);
}

static int *ints;
static float *floats;

template <class Launch> static void measure(const char *name, Launch launch) {
  cudaEvent_t start, end;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  std::vector<float> times(11);
  for (float &time : times) {
    cudaMemsetAsync(ints, 0, 2 * N * sizeof(int));
    cudaEventRecord(start);
    launch();
    cudaEventRecord(end);
    if (cudaGetLastError() || cudaEventSynchronize(end))
      std::exit(1);
    cudaEventElapsedTime(&time, start, end);
  }
  std::sort(times.begin(), times.end());
  std::printf("%s %.4f\n", name, times[times.size() / 2]);
}

#define MEASURE(kernel, grid, block, ...)                                                          \
  measure(#kernel, [&] { kernel<<<grid, block>>>(__VA_ARGS__); })

int main(int count, char **arguments) {
  cudaMalloc(&ints, 2 * N * sizeof(int));
  cudaMalloc(&floats, 3 * N * sizeof(float));
  cudaMemset(ints, 0, 2 * N * sizeof(int));
  cudaMemset(floats, 0, 3 * N * sizeof(float));
  if (count > 1) {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    std::fprintf(stderr, "launch %.4f\n", now.tv_sec + now.tv_nsec * 1e-9);
    deadlock<<<std::atoi(arguments[1]), 1024>>>(ints);
    return cudaDeviceSynchronize();
  }
  int processors, rounds = 200;
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
  const dim3 tiles(SIDE / TILE, SIDE / TILE, 2), tile(TILE, TILE);
  void *parameters[] = {&floats, &rounds};

  MEASURE(saxpy, 4096, BLOCK, floats, floats + N);
  MEASURE(stencil, N / BLOCK, BLOCK, floats, floats + N);
  MEASURE(split_product, tiles, tile, floats, floats + N, floats + 2 * N, ints, SIDE);
  MEASURE(locked_reduction, 256, BLOCK, floats, floats + 2 * N, ints, 2 * N);
  MEASURE(one_lock, 128, 1, ints, ints + N, 20);
  MEASURE(bucket_locks, 4096, BLOCK, ints, ints + N);
  MEASURE(hash_insert, N / 2 / BLOCK, BLOCK, ints);
  MEASURE(chained_scan, 4096, 32, ints, ints + N);
  MEASURE(binary_search, N / BLOCK, BLOCK, ints, ints + N, N);
  measure("grid_relaxation", [&] {
    cudaLaunchCooperativeKernel((void *)grid_relaxation, processors, BLOCK, parameters);
  });
  measure("tiny_launches", [&] {
    for (int i = 0; i < 1000; i++)
      tiny<<<1, 1>>>(ints, ints + N);
  });
}
