// Host code that is correct, and with -DBAD=1 lacks one edge. Runs the functions that it is given.
#include <atomic>
#include <cstring>
#include <string>

constexpr int COUNT = 256;
constexpr size_t BYTES = COUNT * sizeof(int);

__global__ void stamp(int *data, int value) { data[threadIdx.x] = value; }
__global__ void add(const int *data, int *sum) { atomicAdd(sum, data[threadIdx.x]); }
__global__ void stamp_and_signal(int *data, volatile int *flag) {
  data[0] = 1;
  __threadfence_system();
  *flag = 1;
}

struct Scene {
  cudaStream_t one, other;
  cudaEvent_t event;
  int *data, *sum, *pinned;
  Scene() {
    cudaStreamCreateWithFlags(&one, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    cudaMalloc(&data, BYTES);
    cudaMalloc(&sum, BYTES);
    cudaMallocHost(&pinned, BYTES);
    memset(pinned, 0, BYTES);
    cudaMemset(sum, 0, BYTES);
    cudaDeviceSynchronize();
  }
  ~Scene() { cudaDeviceSynchronize(); }
  void join() {
    cudaEventRecord(event, one);
    cudaStreamWaitEvent(other, event, 0);
  }
};

int sink;

void two_kernels() {
  Scene s;
  stamp<<<1, COUNT, 0, s.one>>>(s.data, 1);
  if (!BAD) s.join();
  add<<<1, COUNT, 0, s.other>>>(s.data, s.sum); // fault: stream-race
}

void late_record() {
  Scene s;
  cudaMemcpyAsync(s.data, s.pinned, BYTES, cudaMemcpyHostToDevice, s.one);
  if (!BAD) cudaEventRecord(s.event, s.one);
  cudaStreamWaitEvent(s.other, s.event, 0);
  cudaEventRecord(s.event, s.one);
  add<<<1, COUNT, 0, s.other>>>(s.data, s.sum); // fault: stream-race
}

void early_total() {
  Scene s;
  add<<<1, COUNT, 0, s.one>>>(s.data, s.sum);
  if (!BAD) cudaStreamSynchronize(s.one);
  cudaMemcpy(&sink, s.sum, sizeof sink, cudaMemcpyDeviceToHost); // fault: stream-race
}

void halves() {
  Scene s;
  stamp<<<1, COUNT / 2, 0, s.one>>>(s.data, 1);
  cudaMemsetAsync(s.data + COUNT / 2 - BAD, 0, BYTES / 2, s.other); // fault: stream-race
}

void columns() {
  Scene s;
  cudaMemcpy2DAsync(s.data, 64, s.pinned, 64, 32, 16, cudaMemcpyHostToDevice, s.one);
  cudaMemcpy2DAsync(s.data + 8 - BAD, 64, s.pinned, 64, 32, 16, cudaMemcpyHostToDevice, s.other); // fault: stream-race
}

void early_free() {
  Scene s;
  int *scratch;
  cudaMallocAsync(&scratch, BYTES, s.one);
  cudaMemsetAsync(scratch, 0, BYTES, s.one);
  if (!BAD) s.join();
  cudaFreeAsync(scratch, s.other); // fault: stream-race
}

void early_read() {
  Scene s;
  cudaMemcpyAsync(s.pinned, s.sum, BYTES, cudaMemcpyDeviceToHost, s.one);
  cudaEventRecord(s.event, s.one);
  if (!BAD) cudaEventSynchronize(s.event);
  sink = s.pinned[7]; // fault: host-race
}

void early_refill() {
  Scene s;
  for (int turn = 0; turn < 3; turn++) {
    memset(s.pinned, turn, BYTES); // fault: host-race
    cudaMemcpyAsync(s.data, s.pinned, BYTES, cudaMemcpyHostToDevice, s.one);
    while (!BAD && cudaStreamQuery(s.one) != cudaSuccess) {}
  }
}

void mapped_result() {
  Scene s;
  stamp<<<1, COUNT / 2, 0, s.one>>>(s.pinned, 1);
  sink = s.pinned[COUNT / 2 - BAD]; // fault: host-race
}

void recount(const int *data, int *sum, cudaStream_t stream) {
  cudaMemsetAsync(sum, 0, sizeof(int), BAD ? 0 : stream); // fault: wrong-stream
  add<<<1, COUNT, 0, stream>>>(data, sum);
}

void stray_fill() {
  Scene s;
  recount(s.data, s.sum, s.one);
}

void captured_fork() {
  Scene s;
  cudaGraph_t graph;
  cudaGraphExec_t instance;
  cudaStreamBeginCapture(s.one, cudaStreamCaptureModeGlobal);
  s.join();
  stamp<<<1, COUNT, 0, s.one>>>(s.data, 1);
  if (!BAD) s.join();
  cudaMemcpyAsync(s.pinned, s.data, BYTES, cudaMemcpyDeviceToHost, s.other); // fault: stream-race
  cudaEventRecord(s.event, s.other);
  cudaStreamWaitEvent(s.one, s.event, 0);
  cudaStreamEndCapture(s.one, &graph);
  cudaGraphInstantiate(&instance, graph, 0);
  cudaGraphLaunch(instance, s.one);
  cudaGraphLaunch(instance, s.other);
  cudaStreamSynchronize(s.other);
  sink = s.pinned[0];
}

// The rest have no bad twin.
void polled_flag() {
  Scene s;
  stamp_and_signal<<<1, 1, 0, s.one>>>(s.pinned, s.pinned + 1);
  while (!*(volatile int *)(s.pinned + 1)) {}
  sink = s.pinned[0];
}

void fetched_flag() {
  Scene s;
  stamp_and_signal<<<1, 1, 0, s.one>>>(s.data, s.sum);
  for (int flag = 0; !flag; cudaStreamSynchronize(s.other))
    cudaMemcpyAsync(&flag, s.sum, sizeof flag, cudaMemcpyDeviceToHost, s.other);
  cudaMemcpy(s.pinned, s.data, BYTES, cudaMemcpyDeviceToHost);
}

void callback() {
  static std::atomic<int *> done;
  Scene s;
  cudaMemcpyAsync(s.pinned, s.sum, BYTES, cudaMemcpyDeviceToHost, s.one);
  cudaLaunchHostFunc(s.one, [](void *result) { ++*(int *)result; done = (int *)result; }, s.pinned);
  while (!done) {}
  sink = s.pinned[0];
}

void pageable() {
  Scene s;
  int values[COUNT] = {};
  cudaMemcpyAsync(s.data, values, BYTES, cudaMemcpyHostToDevice, s.one);
  values[0] = 1;
  cudaMemcpyAsync(values, s.data, BYTES, cudaMemcpyDeviceToHost, s.one);
  sink = values[0];
}

void reused_by_pool() {
  Scene s;
  for (cudaStream_t stream : {s.one, s.other, s.one}) {
    int *scratch;
    cudaMallocAsync(&scratch, BYTES, stream);
    cudaMemsetAsync(scratch, 0, BYTES, stream);
    cudaFreeAsync(scratch, stream);
  }
}

int main(int count, char **words) {
#define RUN(name) if (std::string(words[i]) == #name) name();
  for (int i = 1; i < count; i++) {
    RUN(two_kernels) RUN(late_record) RUN(early_total) RUN(halves) RUN(columns) RUN(early_free)
    RUN(early_read) RUN(early_refill) RUN(mapped_result) RUN(stray_fill) RUN(captured_fork)
    RUN(polled_flag) RUN(fetched_flag) RUN(callback) RUN(pageable) RUN(reused_by_pool)
  }
  return cudaGetLastError() != cudaSuccess;
}
