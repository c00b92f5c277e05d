// Checks the runtime and the device's library from inside. It passes on a GPU too.
#include <atomic>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cstdio>
#include <cstdlib>
#include <cuda/barrier>
#include <cuda_pipeline.h>
#include <thread>
#include <vector>

namespace cg = cooperative_groups;

#define CHECK(condition) ((condition) ? (void)0 : (std::fprintf(stderr, "line %d fails\n", __LINE__), std::exit(1)))
#define CUDA(call) CHECK((call) == cudaSuccess)

static int *words;

static int word(int index) {
  int value;
  CUDA(cudaMemcpy(&value, words + index, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

__global__ void append_digit(int *number, int digit) { *number = *number * 10 + digit; }

static void streams_and_events() {
  cudaStream_t first, second;
  cudaEvent_t event;
  CUDA(cudaStreamCreate(&first));
  CUDA(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  CUDA(cudaEventCreate(&event));
  int start = 1, seen = 0;
  CUDA(cudaMemcpyAsync(words, &start, sizeof start, cudaMemcpyHostToDevice, first));
  start = 9;
  append_digit<<<1, 1>>>(words, 2);
  append_digit<<<1, 1, 0, first>>>(words, 3);
  CUDA(cudaEventRecord(event, first));
  CUDA(cudaStreamDestroy(first));
  CUDA(cudaStreamWaitEvent(second, event));
  append_digit<<<1, 1, 0, second>>>(words, 4);
  CUDA(cudaLaunchHostFunc(second, [](void *flag) { *(int *)flag = 1; }, &seen));
  while (cudaStreamQuery(second) == cudaErrorNotReady) {}
  CHECK(seen && word(0) == 1234);
  std::thread([] {
    append_digit<<<1, 1, 0, cudaStreamPerThread>>>(words, 5);
    CUDA(cudaStreamSynchronize(cudaStreamPerThread));
  }).join();
  CHECK(word(0) == 12345);
}

static void graphs() {
  cudaGraph_t graph;
  cudaGraphNode_t fill, kernel, copy;
  cudaGraphExec_t instance;
  int digit = 7;
  void *arguments[] = {&words, &digit};
  cudaKernelNodeParams launch = {(void *)append_digit, 1, 1, 0, arguments};
  cudaMemsetParams pattern = {words, 0, 3, sizeof(int), 1, 1};
  CUDA(cudaGraphCreate(&graph, 0));
  CUDA(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &pattern));
  CUDA(cudaGraphAddKernelNode(&kernel, graph, &fill, 1, &launch));
  CUDA(cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, words + 1, words, 4, cudaMemcpyDefault));
  CUDA(cudaGraphInstantiate(&instance, graph));
  CUDA(cudaGraphLaunch(instance, 0));
  CHECK(word(1) == 37);
  digit = 8;
  CUDA(cudaGraphExecKernelNodeSetParams(instance, kernel, &launch));
  CUDA(cudaGraphLaunch(instance, 0));
  CHECK(word(1) == 38);
}

__device__ int table[3] = {5, -6};
__device__ int *entry = table + 1;
__constant__ float scale = 1.5f;
__global__ void read_symbols() { table[2] = *entry * scale + table[0]; }

static void symbols_and_copies() {
  int first = 100, result = 0, rows[2][3] = {{1, 2, 3}, {4, 5, 6}};
  CUDA(cudaMemcpyToSymbol(table, &first, sizeof first));
  read_symbols<<<1, 1>>>();
  CUDA(cudaMemcpyFromSymbol(&result, table, sizeof result, 2 * sizeof(int)));
  CHECK(result == 91);
  CUDA(cudaMemcpy2D(words, 32, rows, 12, 8, 2, cudaMemcpyHostToDevice));
  CHECK(word(1) == 2 && word(9) == 5);
}

__global__ void echo(volatile int *box) {
  while (!box[0]) {}
  box[1] = box[0] + 1;
}

static void mapped_memory() {
  int *box;
  CUDA(cudaHostAlloc(&box, 8, cudaHostAllocMapped));
  box[0] = box[1] = 0;
  echo<<<1, 1>>>(box);
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  *(volatile int *)box = 41;
  while (!((volatile int *)box)[1]) {}
  CHECK(box[1] == 42);
  CUDA(cudaFreeHost(box));
}

__global__ void count_grid(int *count) {
  atomicAdd(count, 1);
  cg::this_grid().sync();
  if (cg::this_grid().thread_rank() == 0) count[1] = count[0];
}

static void launches() {
  int multiprocessors, blocks;
  void *arguments[] = {&words};
  CUDA(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count_grid, 1024, 0));
  blocks *= multiprocessors;
  CHECK(cudaLaunchCooperativeKernel((void *)count_grid, blocks + 1, 1024, arguments) == cudaErrorCooperativeLaunchTooLarge);
  CUDA(cudaLaunchCooperativeKernel((void *)count_grid, blocks, 1024, arguments));
  CHECK(word(1) == blocks * 1024);
  append_digit<<<1, 2000>>>(words, 1);
  CHECK(cudaGetLastError() != cudaSuccess && cudaGetLastError() == cudaSuccess);
}

struct Shape {
  virtual __device__ int sides() const { return 3; }
};
struct Square : Shape {
  __device__ int sides() const override { return 4; }
};

__global__ void use_library(int *out) {
  Shape *shape = threadIdx.x % 2 ? new Square : new Shape;
  atomicAdd(out, shape->sides());
  free(shape);
  if (threadIdx.x == 1) printf("[%5s|%-3d|%lld|%.2f|%c|%#x|%%]\n", "ab", -4, 1LL << 40, 2.5, 'z', 255);
}

__global__ void use_groups(int *out) {
  __shared__ alignas(16) int cells[128];
  __shared__ alignas(8) char storage[sizeof(cuda::barrier<cuda::thread_scope_block>)];
  auto &barrier = *(cuda::barrier<cuda::thread_scope_block> *)storage;
  auto block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, 128);
  __pipeline_memcpy_async(&cells[threadIdx.x], &out[128], sizeof(int));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  block.sync();
  cells[threadIdx.x] += threadIdx.x;
  barrier.arrive_and_wait();
  int sum = cg::reduce(cg::tiled_partition<64>(block), cells[127 - threadIdx.x], cg::plus<int>());
  if (threadIdx.x % 3 == 0) sum += cg::coalesced_threads().all(sum > 0);
  out[threadIdx.x] = sum;
}

static void device_code() {
  use_library<<<1, 4>>>(words);
  CHECK(word(0) == 14);
  use_groups<<<1, 128>>>(words);
  CHECK(word(0) == 6113 && word(127) == 2016);
}

int main() {
  CUDA(cudaMalloc(&words, 1024));
  for (auto check : {streams_and_events, graphs, symbols_and_copies, mapped_memory, launches, device_code}) {
    CUDA(cudaMemset(words, 0, 1024));
    CUDA(cudaDeviceSynchronize());
    check();
  }
}
