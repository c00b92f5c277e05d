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

static cudaGraph_t captured_digits(int digit, int count) {
  cudaGraph_t graph;
  CUDA(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  while (count--) append_digit<<<1, 1, 0, cudaStreamPerThread>>>(words, digit);
  CUDA(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  return graph;
}

static void changed_graphs() {
  cudaGraph_t first = captured_digits(1, 1), clone, parent;
  cudaGraphNode_t node, children[2];
  cudaGraphNodeType type;
  cudaKernelNodeParams launch;
  cudaGraphExec_t instance;
  cudaGraphExecUpdateResultInfo outcome;
  size_t count = 1;
  int digit = 2;
  CUDA(cudaGraphClone(&clone, first));
  CUDA(cudaGraphGetNodes(clone, &node, &count));
  CUDA(cudaGraphKernelNodeGetParams(node, &launch));
  CHECK(launch.func == (void *)append_digit && *(int *)launch.kernelParams[1] == 1);
  void *arguments[] = {&words, &digit};
  launch.kernelParams = arguments;
  CUDA(cudaGraphKernelNodeSetParams(node, &launch));
  CUDA(cudaGraphCreate(&parent, 0));
  CUDA(cudaGraphAddChildGraphNode(children, parent, nullptr, 0, clone));
  CUDA(cudaGraphAddChildGraphNode(children + 1, parent, children, 1, first));
  CUDA(cudaGraphNodeGetType(children[0], &type));
  CUDA(cudaGraphInstantiate(&instance, parent));
  CUDA(cudaGraphLaunch(instance, 0));
  CHECK(type == cudaGraphNodeTypeGraph && word(0) == 21);

  CUDA(cudaGraphInstantiate(&instance, first));
  CUDA(cudaGraphExecUpdate(instance, captured_digits(3, 1), &outcome));
  CHECK(cudaGraphExecUpdate(instance, captured_digits(4, 2), &outcome) == cudaErrorGraphExecUpdateFailure);
  CHECK(cudaGetLastError() && outcome.result == cudaGraphExecUpdateErrorTopologyChanged);
  CUDA(cudaGraphLaunch(instance, 0));
  CHECK(word(0) == 213);

  cudaKernelNodeAttrValue value = {};
  value.cooperative = 1;
  CUDA(cudaGraphKernelNodeSetAttribute(node, cudaLaunchAttributeCooperative, &value));
  CHECK(cudaGraphExecUpdate(instance, clone, &outcome) == cudaErrorGraphExecUpdateFailure);
  CHECK(cudaGetLastError() && outcome.errorNode == node && outcome.result == cudaGraphExecUpdateErrorAttributesChanged);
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

static void boxes() {
  char from[2][2][2] = {{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}}, seen[3][3][4];
  cudaPitchedPtr box;
  cudaMemcpy3DParms in = {}, out = {};
  CUDA(cudaMalloc3D(&box, {4, 3, 3}));
  CUDA(cudaMemset3D(box, 9, {4, 3, 3}));
  CUDA(cudaMemset2DAsync(box.ptr, box.pitch, 0, 1, 2));
  in.srcPtr = {from, 2, 2, 2}, in.dstPtr = box, in.dstPos = {2, 1, 1}, in.extent = {2, 2, 2};
  out.srcPtr = box, out.dstPtr = {seen, 4, 4, 3}, out.extent = {4, 3, 3};
  in.kind = out.kind = cudaMemcpyDefault;
  CUDA(cudaMemcpy3DAsync(&in));
  CUDA(cudaMemcpy3D(&out));
  CHECK(seen[0][1][0] == 0 && seen[0][2][0] == 9 && seen[2][2][1] == 9);
  CHECK(seen[1][1][2] == 1 && seen[1][2][3] == 4 && seen[2][2][3] == 8);
}

static void pools_and_queries() {
  cudaMemPool_t pool;
  cudaStream_t stream;
  unsigned long long threshold = 1 << 20;
  unsigned flags;
  size_t heap;
  int *number, count;
  CUDA(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  CUDA(cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize));
  CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CUDA(cudaStreamGetFlags(stream, &flags));
  CHECK(heap == 32 << 20 && flags == cudaStreamNonBlocking);
  CUDA(cudaDeviceGetDefaultMemPool(&pool, 0));
  CUDA(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
  CUDA(cudaMallocFromPoolAsync(&number, sizeof(int), pool, stream));
  CUDA(cudaMemsetAsync(number, 0, sizeof(int), stream));
  append_digit<<<1, 1, 0, stream>>>(number, 6);
  CUDA(cudaMemcpyAsync(words, number, sizeof(int), cudaMemcpyDefault, stream));
  CUDA(cudaFreeAsync(number, stream));
  CUDA(cudaStreamSynchronize(stream));
  CUDA(cudaMemcpyPeer(words + 1, 0, words, 0, sizeof(int)));
  CHECK(word(1) == 6);
  CUDA(cudaGetDeviceCount(&count));
  CHECK(cudaMemcpyPeer(words + 1, count, words, 0, sizeof(int)) && cudaGetLastError() == cudaErrorInvalidDevice);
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

// Were the memory not pinned, the first copy would wait for a kernel that waits for the second.
static void registered_memory() {
  static int pinned[2] = {41};
  cudaStream_t first, second;
  CUDA(cudaStreamCreate(&first));
  CUDA(cudaStreamCreate(&second));
  CUDA(cudaHostRegister(pinned, sizeof pinned, 0));
  CHECK(cudaHostRegister(pinned + 1, 4, 0) == cudaErrorHostMemoryAlreadyRegistered && cudaGetLastError());
  echo<<<1, 1, 0, first>>>(words);
  CUDA(cudaMemcpyAsync(pinned + 1, words + 1, sizeof(int), cudaMemcpyDefault, first));
  CUDA(cudaMemcpyAsync(words, pinned, sizeof(int), cudaMemcpyDefault, second));
  CUDA(cudaStreamSynchronize(first));
  CHECK(pinned[1] == 42);
  CUDA(cudaHostUnregister(pinned));
  CHECK(cudaHostUnregister(pinned) == cudaErrorHostMemoryNotRegistered && cudaGetLastError());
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
  for (auto check : {streams_and_events, graphs, changed_graphs, symbols_and_copies, boxes, pools_and_queries,
                     mapped_memory, registered_memory, launches, device_code}) {
    CUDA(cudaMemset(words, 0, 1024));
    CUDA(cudaDeviceSynchronize());
    check();
  }
}
