// Kernels that wait. The argument chooses what main does with them.
#include <string>
#include <thread>
#include <unistd.h>

__global__ void per_thread_lock(int *flag, int *count) {
  while (atomicCAS(flag, 0, 1) != 0) { // flagged
  }
  __threadfence();
  ++*count;
  __threadfence();
  atomicExch(flag, 0);
}

__global__ void collective_under_lock(int *flag) {
  while (atomicCAS(flag, 0, 1) != 0) { // flagged
  }
  __syncwarp();
  atomicExch(flag, 0);
}

__device__ void pause(long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;) {
  }
}

__global__ void hoisted(int *flag, int *count) {
  if (blockIdx.x == 0) {
    pause(1000000);
    atomicExch(flag, 1);
    return;
  }
  while (*flag == 0) { // flagged
  }
  __threadfence();
  atomicAdd(count, 1);
}

__global__ void deleted(int *flag, int *count) {
  for (int tries = 0; *flag == 0 && tries < 1000000; tries++) { // flagged
  }
  atomicAdd(count, 1);
}

__global__ void deleted_by_ptxas(int *flag, int *count) {
  int seen;
  do {                                                // flagged
    asm("ld.u32 %0, [%1];" : "=r"(seen) : "l"(flag)); // flagged
  } while (seen == 0);                                // flagged
  *count = 1;
}

__global__ void cached(int *flag, int *count) {
  if (blockIdx.x == 0) {
    pause(1000000);
    atomicExch(flag, 1);
    return;
  }
  while (__ldca(flag) == 0) { // flagged
    __nanosleep(100);
  }
  *count = 1;
}

__global__ void works_until_stopped(int *flag, int *count) {
  if (blockIdx.x == 0) {
    pause(1000000);
    atomicExch(flag, 1);
    return;
  }
  for (int round = 0; *flag == 0; round++) { // flagged
    atomicExch(count, round);
  }
}

__global__ void await(volatile int *flag) {
  while (*flag == 0) { // flagged
  }
}

__global__ void set_slowly(int *flag, long long cycles) {
  pause(cycles);
  atomicExch(flag, 1);
}

__global__ void await_slow_block(volatile int *flag, unsigned rounds) {
  if (blockIdx.x == 0) {
    unsigned value = 1;
    for (unsigned i = 0; i < rounds; i++)
      value = value * value + i;
    *flag = value | 1;
  }
  while (*flag == 0) { // flagged
  }
}

__global__ void busy_lock(int *flag, int *count, int rounds) {
  for (int i = 0; i < rounds; i++) {
    while (atomicCAS(flag, 0, 1) != 0) { // flagged
    }
    __threadfence();
    ++*count;
    __threadfence();
    atomicExch(flag, 0);
  }
}

static void launch_as_graph(int *flag, cudaStream_t stream) {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  set_slowly<<<1, 1, 0, stream>>>(flag + 2, 1);
  collective_under_lock<<<1, 32, 0, stream>>>(flag);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphLaunch(executable, stream);
}

extern "C" int run(const char *name) {
  const std::string mode = name;
  int *flag, *mapped;
  cudaStream_t first, second;
  cudaMalloc(&flag, 1024);
  cudaMemset(flag, 0, 1024);
  cudaHostAlloc(&mapped, sizeof(int), cudaHostAllocMapped);
  *mapped = 0;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  int *count = flag + 128;
  set_slowly<<<1, 1>>>(flag + 1, 1);
  cudaDeviceSynchronize();

  if (mode == "per_thread_lock")
    per_thread_lock<<<2, 64>>>(flag, count);
  if (mode == "collective_under_lock")
    collective_under_lock<<<1, 32, 0, first>>>(flag);
  if (mode == "full_gpu")
    collective_under_lock<<<4096, 1024>>>(flag);
  if (mode == "graph")
    launch_as_graph(flag, first);
  if (mode == "hoisted")
    hoisted<<<2, 1>>>(flag, count);
  if (mode == "deleted")
    deleted<<<1, 1>>>(flag, count);
  if (mode == "deleted_by_ptxas")
    deleted_by_ptxas<<<1, 1>>>(flag, count);
  if (mode == "cached")
    cached<<<2, 1>>>(flag, count);
  if (mode == "works_until_stopped")
    works_until_stopped<<<2, 1>>>(flag, count);
  if (mode == "nobody_writes")
    await<<<1, 8>>>(flag);
  if (mode == "slow_block")
    await_slow_block<<<4, 32>>>(flag, 800000000);
  if (mode == "busy_lock")
    busy_lock<<<64, 1>>>(flag, count, 20000);
  if (mode == "slow_stream") {
    await<<<1, 1, 0, first>>>(flag);
    set_slowly<<<1, 1, 0, second>>>(flag, 4000000000);
  }
  if (mode == "late_copy") {
    await<<<1, 1, 0, first>>>(flag);
    sleep(2);
    *mapped = 1;
    cudaMemcpyAsync(flag, mapped, sizeof(int), cudaMemcpyHostToDevice, second);
  }
  if (mode == "late_thread" || mode == "sleeping_thread") {
    await<<<1, 1>>>(mapped);
    unsigned seconds = mode == "late_thread" ? 2 : 1000;
    std::thread([=] { sleep(seconds), *(volatile int *)mapped = 1; }).detach();
  }
  return cudaDeviceSynchronize() != cudaSuccess;
}

int main(int, char **arguments) {
  return run(arguments[1]);
}
