// Programs that tempt a false verdict. Each argument names one to run; those that end in "_racy"
// lack the order that their twins have.
#include <cuda/atomic>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define REQUIRE(condition) ((condition) ? (void)0 : (printf("line %d failed\n", __LINE__), exit(1)))
using Flag = cuda::atomic_ref<int, cuda::thread_scope_system>;

__device__ int generation = 7;

__global__ void produce(int *data) { data[threadIdx.x] = threadIdx.x + 1; }
__global__ void consume(int *data, int *out) { out[threadIdx.x] = data[31 - threadIdx.x]; }
__global__ void consume_on(int *flag, int *data, int *out) {
  while (!Flag(*flag).load(cuda::memory_order_acquire)) {}
  out[threadIdx.x] = data[31 - threadIdx.x];
}
__global__ void produce_and_tell(int *flag, int *data) {
  data[threadIdx.x] = threadIdx.x + 1;
  __syncthreads();
  if (!threadIdx.x) Flag(*flag).store(1, cuda::memory_order_release);
}
__global__ void await_generation() { while (atomicAdd(&generation, 0) != 7) {} generation = 8; }

// Only the thread `reader` uses the value, which thread 0 writes.
__global__ void selected(int *out, unsigned reader) {
  __shared__ int total;
  if (!threadIdx.x) total = out[70];
  __syncwarp();
  out[threadIdx.x] = threadIdx.x == reader ? total : 0;
}
__global__ void conjoined(int *out, unsigned reader) {
  __shared__ int total;
  if (!threadIdx.x) total = out[70] + 1;
  __syncwarp();
  if (threadIdx.x == reader && total > 0) out[threadIdx.x] = 1;
}
__global__ void hoisted(int *out, const int *wanted, int count) {
  __shared__ int step;
  if (!threadIdx.x) step = out[70];
  __syncwarp();
  for (int i = 0; i < count; i++)
    if (wanted[i]) atomicAdd(out, step);
}
template <bool racy> __global__ void widened(int4 *cells, int *out) {
  int4 &own = cells[threadIdx.x % 32];
  if (threadIdx.x < 32) out[threadIdx.x] = own.x + own.y + own.w;
  else (racy ? own.w : own.z) = threadIdx.x;
}

static int *data, *out, *flag, *pinned;
static cudaStream_t first, second;
static std::atomic<bool> is_told;

static void set_up() {
  cudaMalloc(&data, 512), cudaMalloc(&out, 512), cudaMalloc(&flag, 4), cudaMallocHost(&pinned, 8);
  cudaMemset(data, 0, 512), cudaMemset(out, 0, 512), cudaMemset(flag, 0, 4);
  cudaStreamCreate(&first), cudaStreamCreate(&second);
  pinned[0] = 0, pinned[1] = 1, is_told = false;
  // Loading a kernel may wait for those that run.
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, produce);
  cudaDeviceSynchronize();
}

static void start() { produce<<<1, 32, 0, first>>>(data); }
static void finish() { consume<<<1, 32, 0, second>>>(data, out); }
static void await_flag(int *word) { consume_on<<<1, 32, 0, second>>>(word, data, out); }

static cudaKernelNodeParams launch_of(void *kernel, void **arguments, unsigned threads) {
  return {kernel, dim3(1), dim3(threads), 0, arguments, nullptr};
}

static void launch_graph(cudaGraph_t graph, cudaGraphNode_t node = nullptr,
                         const cudaKernelNodeParams *update = nullptr) {
  cudaGraphExec_t instance;
  REQUIRE(!cudaGraphInstantiate(&instance, graph, 0));
  if (node) REQUIRE(!cudaGraphExecKernelNodeSetParams(instance, node, update));
  REQUIRE(!cudaGraphLaunch(instance, first));
}

static const struct {
  const char *name;
  void (*run)();
} programs[] = {
    {"streams_racy", [] { start(), finish(); }},
    {"host_function", [] {
       start();
       cudaLaunchHostFunc(first, [](void *) { is_told = true; }, nullptr);
       while (!is_told) {}
       finish();
     }},
    {"host_function_sets_flag", [] {
       await_flag(pinned), start();
       cudaLaunchHostFunc(first, [](void *) { Flag(*pinned).store(1); }, nullptr);
     }},
    {"host_sets_flag", [] {
       await_flag(pinned), start();
       cudaStreamSynchronize(first);
       Flag(*pinned).store(1);
     }},
    {"fill_sets_flag", [] { start(), cudaMemsetAsync(flag, 1, 4, first), await_flag(flag); }},
    {"fill_sets_flag_racy", [] {
       cudaMemsetAsync(flag, 1, 4, first), start(), await_flag(flag);
     }},
    {"copy_sets_flag", [] {
       await_flag(flag), start();
       cudaMemcpyAsync(flag, pinned + 1, 4, cudaMemcpyHostToDevice, first);
     }},
    {"copy_tells_host", [] {
       start();
       cudaMemcpyAsync(pinned, data, 4, cudaMemcpyDeviceToHost, first);
       while (!Flag(*pinned).load()) {}
       finish();
     }},
    {"host_reads_flag", [] {
       produce_and_tell<<<1, 32, 0, first>>>(flag, data);
       while (!*pinned)
         cudaMemcpyAsync(pinned, flag, 4, cudaMemcpyDeviceToHost, second), cudaStreamSynchronize(second);
       finish();
     }},
    {"graph_sets_flag", [] {
       cudaGraph_t graph;
       cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
       start(), cudaMemsetAsync(flag, 1, 4, first);
       cudaStreamEndCapture(first, &graph);
       launch_graph(graph), await_flag(flag);
     }},
    {"graph_update_racy", [] {
       cudaGraph_t graph;
       cudaGraphNode_t node;
       unsigned reader = 40;
       void *arguments[] = {&out, &reader};
       cudaKernelNodeParams before = launch_of((void *)produce, arguments, 32),
                            after = launch_of((void *)selected, arguments, 64);
       cudaGraphCreate(&graph, 0), cudaGraphAddKernelNode(&node, graph, nullptr, 0, &before);
       launch_graph(graph, node, &after);
     }},
    {"legacy_allocation", [] {
       void *memory;
       start(), cudaMallocAsync(&memory, 4, 0), finish();
     }},
    {"peer_copy", [] {
       cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
       start(), cudaMemcpyPeer(flag, 0, out + 99, 0, 4), finish();
     }},
    {"attachment", [] {
       cudaMallocManaged(&data, 128);
       start(), cudaStreamAttachMemAsync(0, data, 0, cudaMemAttachGlobal), finish();
     }},
    {"pool", [] {
       for (int i = 0; i < 40; i++) {
         cudaStream_t stream = i % 2 ? first : second;
         REQUIRE(!cudaMallocAsync(&data, 1 << 30, stream));
         produce<<<1, 32, 0, stream>>>(data);
         cudaFreeAsync(data, stream);
       }
     }},
    {"reset", [] {
       start(), await_generation<<<1, 1>>>();
       cudaDeviceReset(), set_up();
       finish(), await_generation<<<1, 1>>>();
     }},
    {"selected", [] { selected<<<1, 64>>>(out, 0); }},
    {"selected_racy", [] { selected<<<1, 64>>>(out, 40); }},
    {"conjoined", [] { conjoined<<<1, 64>>>(out, 0); }},
    {"conjoined_racy", [] { conjoined<<<1, 64>>>(out, 40); }},
    {"hoisted", [] { hoisted<<<1, 64>>>(out, data, 9); }},
    {"widened", [] { widened<false><<<1, 64>>>((int4 *)data, out); }},
    {"widened_racy", [] { widened<true><<<1, 64>>>((int4 *)data, out); }},
    {"early_launch", [] {
       cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
       early.val.programmaticStreamSerializationAllowed = 1;
       cudaLaunchConfig_t config = {1, 32, 0, first, &early, 1};
       start(), cudaLaunchKernelEx(&config, consume, data, out);
     }},
    {"launch_event", [] {
       cudaLaunchAttribute tells = {cudaLaunchAttributeProgrammaticEvent};
       cudaEventCreateWithFlags(&tells.val.programmaticEvent.event, cudaEventDisableTiming);
       cudaLaunchConfig_t config = {1, 32, 0, first, &tells, 1};
       REQUIRE(!cudaLaunchKernelEx(&config, produce, data));
       cudaStreamWaitEvent(second, tells.val.programmaticEvent.event), finish();
     }},
    {"answers", [] {
       cudaEvent_t event;
       cudaGraph_t graph;
       cudaEventCreate(&event);
       cudaMemcpyAsync(pinned, pinned + 1, 4, cudaMemcpyHostToHost, first);
       REQUIRE(Flag(*pinned).load() == 1);
       REQUIRE(cudaMemcpy2D(data, 1, pinned, 1, 2, 2, cudaMemcpyDefault) == cudaErrorInvalidPitchValue);
       REQUIRE(cudaFuncSetAttribute(produce, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20) ==
               cudaErrorInvalidValue);
       REQUIRE(cudaFree(pinned) == cudaErrorInvalidValue && cudaFreeHost(data) == cudaErrorInvalidValue);
       cudaGetLastError();
       cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
       produce<<<1, 32>>>(data);
       REQUIRE(cudaGetLastError() == cudaErrorStreamCaptureImplicit);
       REQUIRE(cudaStreamEndCapture(first, &graph) == cudaErrorStreamCaptureInvalidated);
       cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
       cudaEventRecord(event, first), cudaStreamWaitEvent(second, event), finish();
       REQUIRE(cudaStreamEndCapture(first, &graph) == cudaErrorStreamCaptureUnjoined);
       REQUIRE(cudaStreamWaitEvent(second, event) == cudaErrorInvalidValue);
       cudaGetLastError();
     }},
};

int main(int count, char **words) {
  for (int i = 1; i < count; i++) {
    bool is_known = false;
    for (const auto &program : programs) {
      if (strcmp(program.name, words[i])) continue;
      is_known = true;
      set_up(), program.run();
      REQUIRE(!cudaDeviceSynchronize() && !cudaGetLastError());
    }
    REQUIRE(is_known);
  }
}
