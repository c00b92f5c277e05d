// Kernels that race and kernels that do not. Each argument names a mode; they run in turn, with the
// device idle between them. A mode that does not race checks its result. Needs sm_90.
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda/atomic>
#include <cuda/barrier>

namespace cg = cooperative_groups;

constexpr int BLOCKS = 8, ROUNDS = 4;

// Locks that lock-fence flags.

__global__ void unfenced_lock(int *mutex, int *count) {
  if (threadIdx.x != 0)
    return;
  while (atomicCAS(mutex, 0, 1) != 0) {
  }
  *count += 1;
  atomicExch(mutex, 0);
}

__global__ void volatile_data(int *mutex, volatile int *count) {
  while (atomicCAS(mutex, 0, 1) != 0) {
  }
  *count = *count + 1;
  atomicExch(mutex, 0);
}

__global__ void no_acquire_fence(int *mutex, int *count) {
  while (atomicCAS(mutex, 0, 1) != 0) {
  }
  *count += 1;
  __threadfence();
  atomicExch(mutex, 0);
}

__global__ void block_fences(int *mutex, int *count) {
  while (atomicCAS(mutex, 0, 1) != 0) {
  }
  __threadfence_block();
  *count += 1;
  __threadfence_block();
  atomicExch(mutex, 0);
}

__global__ void shared_lock(int *out) {
  __shared__ int mutex, count;
  if (threadIdx.x == 0)
    mutex = count = 0;
  __syncthreads();
  if (threadIdx.x % 32 == 0) {
    while (atomicCAS(&mutex, 0, 1) != 0) {
    }
    count += 1;
    atomicExch(&mutex, 0);
  }
  __syncthreads();
  out[threadIdx.x] = count;
}

__device__ __noinline__ void take_unfenced(int *mutex) {
  while (atomicCAS(mutex, 0, 1) != 0) {
  }
}

__device__ __noinline__ void increment(int *count) {
  *count += 1;
}

__device__ __noinline__ void give_unfenced(int *mutex) {
  atomicExch(mutex, 0);
}

// The calls on shared memory keep the functions' pointers generic.
__global__ void generic_pointers(int *mutex, int *count) {
  __shared__ int own[2];
  own[0] = own[1] = 0;
  take_unfenced(own);
  increment(own + 1);
  give_unfenced(own);
  take_unfenced(mutex);
  increment(count);
  give_unfenced(mutex);
}

__global__ void vector_data(int *mutex, float4 *sum) {
  while (atomicCAS(mutex, 0, 1) != 0) {
  }
  float4 old = *sum;
  *sum = make_float4(old.x + 1, old.y + 2, old.z + 3, old.w + 4);
  atomicExch(mutex, 0);
}

// One thread runs it, so it races only with another launch.
__global__ void lone_holder(int *mutex, int *count) {
  while (atomicCAS(mutex, 0, 1) != 0) {
  }
  *count += 1;
  atomicExch(mutex, 0);
}

// Races with no lock.

__global__ void no_syncwarp(int *out) {
  __shared__ int cells[32];
  cells[threadIdx.x] = threadIdx.x + 1;
  out[threadIdx.x] = cells[threadIdx.x ^ 1];
}

__global__ void no_barrier_in_loop(int *out, int rounds) {
  __shared__ int cells[64];
  int value = threadIdx.x + 1;
  for (int i = 0; i < rounds; i++) {
    cells[threadIdx.x] = value;
    __syncthreads();
    value += cells[threadIdx.x ^ 32];
  }
  out[threadIdx.x] = value;
}

__global__ void block_atomics(int *count) {
  atomicAdd_block(count, 1);
}

// The syncs only keep both blocks alive while their memory is in use.
__global__ void __cluster_dims__(2) no_cluster_sync(int *out) {
  __shared__ int cells[32];
  cg::cluster_group cluster = cg::this_cluster();
  int *other = cluster.map_shared_rank(cells, cluster.block_rank() ^ 1);
  cluster.sync();
  cells[threadIdx.x] = blockIdx.x + 1;
  __syncthreads();
  out[blockIdx.x * 32 + threadIdx.x] = other[threadIdx.x];
  cluster.sync();
}

// Correct locks.

__device__ void take(int *mutex) {
  while (atomicCAS(mutex, 0, 1) != 0) {
  }
  __threadfence();
}

__device__ void give(int *mutex) {
  __threadfence();
  atomicExch(mutex, 0);
}

__global__ void fenced_lock(int *mutex, int *count) {
  for (bool done = false; !done;) {
    if (atomicCAS(mutex, 0, 1) == 0) {
      __threadfence();
      *count += 1;
      give(mutex);
      done = true;
    }
  }
}

__global__ void ordered_lock(int *word, int *count) {
  cuda::atomic_ref<int, cuda::thread_scope_device> mutex(*word);
  while (mutex.exchange(1, cuda::memory_order_acquire) != 0) {
  }
  *count += 1;
  mutex.store(0, cuda::memory_order_release);
}

__global__ void leader_lock(int *mutex, int *counts) {
  if (threadIdx.x == 0)
    take(mutex);
  __syncthreads();
  counts[threadIdx.x] += 1;
  __syncthreads();
  if (threadIdx.x == 0)
    give(mutex);
}

__global__ void fenced_shared_lock(int *out) {
  __shared__ int mutex, count;
  if (threadIdx.x == 0)
    mutex = count = 0;
  __syncthreads();
  if (threadIdx.x % 32 == 0) {
    while (atomicCAS_block(&mutex, 0, 1) != 0) {
    }
    __threadfence_block();
    count += 1;
    __threadfence_block();
    atomicExch_block(&mutex, 0);
  }
  __syncthreads();
  out[threadIdx.x] = count;
}

// Correct barriers.

// Each round adds a partner's value to one's own, so that all that start as 1 end as 2^ROUNDS. It
// is a macro so that a false race names the line that uses it.
#define EXCHANGE(own, partner, meet, result)                                                       \
  do {                                                                                             \
    int value = 1;                                                                                 \
    for (int i = 0; i < ROUNDS; i++) {                                                             \
      own = value;                                                                                 \
      meet;                                                                                        \
      value += partner;                                                                            \
      meet;                                                                                        \
    }                                                                                              \
    result = value;                                                                                \
  } while (false)

__global__ void full_syncwarp(int *out) {
  __shared__ int cells[64];
  EXCHANGE(cells[threadIdx.x], cells[threadIdx.x ^ 17], __syncwarp(), out[threadIdx.x]);
}

__global__ void partial_syncwarp(int *out) {
  __shared__ int cells[64];
  unsigned mask = 0xffU << (threadIdx.x & 24);
  EXCHANGE(cells[threadIdx.x], cells[threadIdx.x ^ 5], __syncwarp(mask), out[threadIdx.x]);
}

// The first warp feeds the second; the third takes no part.
__global__ void named_barriers(int *out) {
  __shared__ int cells[32];
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32, sum = 0;
  for (int i = 1; i <= ROUNDS; i++) {
    if (warp == 0) {
      cells[lane] = i;
      asm volatile("bar.arrive 1, 64;" ::: "memory");
      asm volatile("bar.sync 2, 64;" ::: "memory");
    } else if (warp == 1) {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      sum += cells[31 - lane];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
  if (warp == 1)
    out[lane] = sum;
}

__device__ __noinline__ void meet_block() {
  __syncthreads();
}

__device__ __noinline__ void meet_warp() {
  __syncwarp();
}

__global__ void called_barriers(int *out) {
  __shared__ int cells[64];
  EXCHANGE(cells[threadIdx.x], cells[threadIdx.x ^ 33], meet_block(), out[threadIdx.x]);
  EXCHANGE(cells[threadIdx.x], cells[threadIdx.x ^ 1], meet_warp(), out[64 + threadIdx.x]);
}

__global__ void __cluster_dims__(2) declared_cluster(int *out) {
  __shared__ int cells[32];
  cg::cluster_group cluster = cg::this_cluster();
  int *other = cluster.map_shared_rank(cells, cluster.block_rank() ^ 1);
  int rank = blockIdx.x * 32 + threadIdx.x;
  EXCHANGE(cells[threadIdx.x], other[31 - threadIdx.x], cluster.sync(), out[rank]);
}

__global__ void launched_cluster(int *out) {
  __shared__ int cells[32];
  cg::cluster_group cluster = cg::this_cluster();
  int *other = cluster.map_shared_rank(cells, cluster.block_rank() ^ 3);
  int rank = blockIdx.x * 32 + threadIdx.x;
  cluster.sync();
  EXCHANGE(other[threadIdx.x], cells[31 - threadIdx.x], cluster.sync(), out[rank]);
}

__global__ void memory_barrier(int *out) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ int cells[64];
  if (threadIdx.x == 0)
    init(&barrier, blockDim.x);
  __syncthreads();
  EXCHANGE(cells[threadIdx.x], cells[threadIdx.x ^ 33], barrier.arrive_and_wait(),
           out[threadIdx.x]);
}

__global__ void grid_sync(int *cells, int *out) {
  cg::grid_group grid = cg::this_grid();
  int rank = grid.thread_rank();
  EXCHANGE(cells[rank], cells[(rank + 65) % grid.size()], grid.sync(), out[rank]);
}

// Accepted practice.

// The reader has no fence, and resets the counter with a plain store.
__global__ void last_block(unsigned *arrivals, volatile int *partials, int *total) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = blockIdx.x + 1;
    __threadfence();
    is_last = atomicInc(arrivals, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last && threadIdx.x < gridDim.x)
    atomicAdd(total, partials[threadIdx.x]);
  if (is_last && threadIdx.x == 0)
    *arrivals = 0;
}

__global__ void all_fence_one_signals(int *flag, int *cells, int *out) {
  if (blockIdx.x == 0) {
    cells[threadIdx.x] = 7;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0)
      atomicExch(flag, 1);
  } else {
    if (threadIdx.x == 0) {
      while (atomicAdd(flag, 0) == 0) {
      }
      __threadfence();
    }
    __syncthreads();
    out[threadIdx.x] = cells[threadIdx.x ^ 33];
  }
}

__global__ void same_value(int *found) {
  __shared__ int any;
  if (threadIdx.x == 0)
    any = 0;
  __syncthreads();
  if (threadIdx.x % 3 == 0)
    any = 1;
  __syncthreads();
  *found = any;
}

__global__ void cache_global_poll(int *flag, int *cell, int *out) {
  if (blockIdx.x == 0) {
    *cell = 7;
    __threadfence();
    atomicExch(flag, 1);
  } else {
    while (__ldcg(flag) == 0) {
    }
    __threadfence();
    *out = *cell;
  }
}

__global__ void checked_peek(int *mutex, int *highest) {
  int own = blockIdx.x + 1;
  if (*highest >= own)
    return;
  take(mutex);
  if (*highest < own)
    *highest = own;
  give(mutex);
}

__global__ void first_guess(int *count) {
  int seen = *count, guess;
  do {
    guess = seen;
    seen = atomicCAS(count, guess, guess + 1);
  } while (seen != guess);
}

// Launches that the host orders. Each way has a kernel, so that a false race names it.

__global__ void after_event(int *count) {
  *count += 1;
}

__global__ void after_stream_sync(int *count) {
  *count += 1;
}

__global__ void after_legacy_stream(int *count) {
  *count += 1;
}

__global__ void after_graph_edge(int *count) {
  *count += 1;
}

__global__ void after_same_instance(int *count) {
  *count += 1;
}

__global__ void after_reset(int *count) {
  *count += 1;
}

__global__ void after_host_poll(int *count, volatile int *done) {
  *count += 1;
  __threadfence_system();
  *done = 1;
}

// Long logs.

__global__ void million_threads(int *cells, int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    cells[i] += 1;
}

// One late block of many skips a barrier, long after sampling has begun.
__global__ void rare_path(int *cells) {
  __shared__ int tile[256];
  int value = 0;
  for (int turn = 0; turn < 64; turn++) {
    tile[threadIdx.x] = value + threadIdx.x;
    __syncthreads();
    value = tile[255 - threadIdx.x];
    if (blockIdx.x != 30011 + *cells)
      __syncthreads();
  }
  if (value < 0)
    cells[1] = value;
}

// Several locks are passed side by side, since millions of turns at one would take many seconds.
__global__ void busy_locks(int *mutexes, int *counts, int locks, int rounds) {
  for (int i = 0; i < rounds; i++) {
    take(mutexes + blockIdx.x % locks);
    counts[blockIdx.x % locks] += 1;
    give(mutexes + blockIdx.x % locks);
  }
}

#define CUDA(call) require_success(call, __LINE__)

// Zeroed before each mode. The result goes to `out`.
constexpr int WORDS = 1024;
static int *mutex, *cells, *out;
static cudaStream_t first, second;
static const char *mode;

static void require_success(cudaError_t error, int line) {
  if (error == cudaSuccess)
    return;
  std::fprintf(stderr, "%s:%d: %s: %s\n", __FILE__, line, mode, cudaGetErrorName(error));
  std::exit(1);
}

static void expect(const int *words, int count, int value) {
  int copy[WORDS];
  CUDA(cudaGetLastError());
  CUDA(cudaDeviceSynchronize());
  CUDA(cudaMemcpy(copy, words, count * sizeof(int), cudaMemcpyDeviceToHost));
  for (int i = 0; i < count; i++) {
    if (copy[i] != value) {
      std::fprintf(stderr, "%s: word %d is %d, not %d\n", mode, i, copy[i], value);
      std::exit(1);
    }
  }
}

static void set_up() {
  CUDA(cudaMalloc(&mutex, 3 * WORDS * sizeof(int)));
  cells = mutex + WORDS;
  out = cells + WORDS;
  CUDA(cudaMemset(mutex, 0, 3 * WORDS * sizeof(int)));
  CUDA(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
  CUDA(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  CUDA(cudaDeviceSynchronize());
}

static void hold(cudaStream_t stream) {
  lone_holder<<<1, 1, 0, stream>>>(mutex, out);
}

static void hold_and_count(void (*kernel)(int *), cudaStream_t stream) {
  hold(stream);
  kernel<<<1, 1, 0, stream>>>(out + 1);
}

static void order_streams(cudaStream_t earlier, cudaStream_t later) {
  cudaEvent_t event;
  CUDA(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  CUDA(cudaEventRecord(event, earlier));
  CUDA(cudaStreamWaitEvent(later, event));
}

template <class Work> static cudaGraph_t captured(Work work) {
  cudaGraph_t graph;
  CUDA(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  work();
  CUDA(cudaStreamEndCapture(first, &graph));
  return graph;
}

static cudaGraphExec_t instance_of(cudaGraph_t graph) {
  cudaGraphExec_t instance;
  CUDA(cudaGraphInstantiate(&instance, graph));
  return instance;
}

static bool is(const char *name) {
  return !std::strcmp(mode, name);
}

static bool run_racy_kernel() {
  if (is("unfenced_lock"))
    unfenced_lock<<<BLOCKS, 32>>>(mutex, out);
  else if (is("volatile_data"))
    volatile_data<<<BLOCKS, 1>>>(mutex, out);
  else if (is("no_acquire_fence"))
    no_acquire_fence<<<BLOCKS, 1>>>(mutex, out);
  else if (is("block_fences"))
    block_fences<<<BLOCKS, 1>>>(mutex, out);
  else if (is("shared_lock"))
    shared_lock<<<1, 128>>>(out);
  else if (is("generic_pointers"))
    generic_pointers<<<BLOCKS, 1>>>(mutex, out);
  else if (is("vector_data"))
    vector_data<<<BLOCKS, 1>>>(mutex, reinterpret_cast<float4 *>(out));
  else if (is("no_syncwarp"))
    no_syncwarp<<<1, 32>>>(out);
  else if (is("no_barrier_in_loop"))
    no_barrier_in_loop<<<1, 64>>>(out, ROUNDS);
  else if (is("block_atomics"))
    block_atomics<<<BLOCKS, 1>>>(out);
  else if (is("no_cluster_sync"))
    no_cluster_sync<<<2, 32>>>(out);
  else
    return false;
  return true;
}

static bool run_unordered_launches() {
  if (is("two_streams")) {
    hold(first);
    hold(second);
  } else if (is("two_instances")) {
    cudaGraph_t graph = captured([] { hold(first); });
    cudaGraphExec_t one = instance_of(graph), other = instance_of(graph);
    CUDA(cudaGraphLaunch(one, first));
    CUDA(cudaGraphLaunch(other, second));
  } else if (is("two_branches")) {
    cudaGraph_t graph = captured([] {
      order_streams(first, second);
      hold(first);
      hold(second);
      order_streams(second, first);
    });
    CUDA(cudaGraphLaunch(instance_of(graph), first));
  } else {
    return false;
  }
  return true;
}

static bool run_correct_lock() {
  if (is("fenced_lock")) {
    fenced_lock<<<BLOCKS, 64>>>(mutex, out);
    expect(out, 1, BLOCKS * 64);
  } else if (is("ordered_lock")) {
    ordered_lock<<<BLOCKS, 1>>>(mutex, out);
    expect(out, 1, BLOCKS);
  } else if (is("leader_lock")) {
    leader_lock<<<BLOCKS, 64>>>(mutex, out);
    expect(out, 64, BLOCKS);
  } else if (is("fenced_shared_lock")) {
    fenced_shared_lock<<<1, 128>>>(out);
    expect(out, 128, 4);
  } else {
    return false;
  }
  return true;
}

static void launch_in_clusters_of_four() {
  cudaLaunchAttribute attribute = {cudaLaunchAttributeClusterDimension};
  attribute.val.clusterDim = {4, 1, 1};
  cudaLaunchConfig_t launch = {BLOCKS, 32, 0, nullptr, &attribute, 1};
  CUDA(cudaLaunchKernelEx(&launch, launched_cluster, out));
}

static bool run_correct_barrier() {
  constexpr int DOUBLED = 1 << ROUNDS;
  if (is("full_syncwarp")) {
    full_syncwarp<<<1, 64>>>(out);
    expect(out, 64, DOUBLED);
  } else if (is("partial_syncwarp")) {
    partial_syncwarp<<<1, 64>>>(out);
    expect(out, 64, DOUBLED);
  } else if (is("named_barriers")) {
    named_barriers<<<1, 96>>>(out);
    expect(out, 32, ROUNDS * (ROUNDS + 1) / 2);
  } else if (is("called_barriers")) {
    called_barriers<<<1, 64>>>(out);
    expect(out, 128, DOUBLED);
  } else if (is("declared_cluster")) {
    declared_cluster<<<BLOCKS, 32>>>(out);
    expect(out, BLOCKS * 32, DOUBLED);
  } else if (is("launched_cluster")) {
    launch_in_clusters_of_four();
    expect(out, BLOCKS * 32, DOUBLED);
  } else if (is("memory_barrier")) {
    memory_barrier<<<1, 64>>>(out);
    expect(out, 64, DOUBLED);
  } else if (is("grid_sync")) {
    void *parameters[] = {&cells, &out};
    CUDA(cudaLaunchCooperativeKernel((void *)grid_sync, BLOCKS, 64, parameters));
    expect(out, BLOCKS * 64, DOUBLED);
  } else {
    return false;
  }
  return true;
}

static bool run_accepted_practice() {
  if (is("last_block")) {
    for (int i = 0; i < 2; i++)
      last_block<<<BLOCKS, 32>>>(reinterpret_cast<unsigned *>(mutex), cells, out);
    expect(out, 1, BLOCKS * (BLOCKS + 1));
  } else if (is("all_fence_one_signals")) {
    all_fence_one_signals<<<2, 64>>>(mutex, cells, out);
    expect(out, 64, 7);
  } else if (is("same_value")) {
    same_value<<<BLOCKS, 64>>>(out);
    expect(out, 1, 1);
  } else if (is("cache_global_poll")) {
    cache_global_poll<<<2, 1>>>(mutex, cells, out);
    expect(out, 1, 7);
  } else if (is("checked_peek")) {
    checked_peek<<<BLOCKS, 1>>>(mutex, out);
    expect(out, 1, BLOCKS);
  } else if (is("first_guess")) {
    first_guess<<<BLOCKS, 32>>>(out);
    expect(out, 1, BLOCKS * 32);
  } else {
    return false;
  }
  return true;
}

static void hand_off_through_legacy_stream() {
  cudaStream_t blocking[2];
  CUDA(cudaStreamCreate(&blocking[0]));
  CUDA(cudaStreamCreate(&blocking[1]));
  for (cudaStream_t stream : {blocking[0], cudaStream_t{}, blocking[1]})
    hold_and_count(after_legacy_stream, stream);
}

static void hand_off_through_host() {
  int *done;
  CUDA(cudaHostAlloc(&done, 2 * sizeof(int), cudaHostAllocMapped));
  done[0] = done[1] = 0;
  after_host_poll<<<1, 1, 0, first>>>(out, done);
  CUDA(cudaGetLastError());
  while (!__atomic_load_n(done, __ATOMIC_ACQUIRE)) {
  }
  after_host_poll<<<1, 1, 0, second>>>(out, done + 1);
}

static bool run_ordered_launches() {
  if (is("after_event")) {
    hold_and_count(after_event, first);
    order_streams(first, second);
    hold_and_count(after_event, second);
    expect(out, 2, 2);
  } else if (is("after_stream_sync")) {
    hold_and_count(after_stream_sync, first);
    CUDA(cudaStreamSynchronize(first));
    hold_and_count(after_stream_sync, second);
    expect(out, 2, 2);
  } else if (is("after_legacy_stream")) {
    hand_off_through_legacy_stream();
    expect(out, 2, 3);
  } else if (is("after_graph_edge")) {
    cudaGraph_t chain = captured([] {
      hold_and_count(after_graph_edge, first);
      hold_and_count(after_graph_edge, first);
    });
    CUDA(cudaGraphLaunch(instance_of(chain), first));
    expect(out, 2, 2);
  } else if (is("after_same_instance")) {
    cudaGraphExec_t only =
        instance_of(captured([] { hold_and_count(after_same_instance, first); }));
    CUDA(cudaGraphLaunch(only, first));
    CUDA(cudaGraphLaunch(only, second));
    expect(out, 2, 2);
  } else if (is("after_reset")) {
    hold_and_count(after_reset, first);
    CUDA(cudaDeviceReset());
    set_up();
    hold_and_count(after_reset, second);
    expect(out, 2, 1);
  } else if (is("after_host_poll")) {
    hand_off_through_host();
    expect(out, 1, 2);
  } else {
    return false;
  }
  return true;
}

static bool run_long_log() {
  if (is("million_threads")) {
    constexpr int COUNT = 1 << 26;
    int *many;
    CUDA(cudaMalloc(&many, COUNT * sizeof(int)));
    CUDA(cudaMemset(many, 0, COUNT * sizeof(int)));
    million_threads<<<4096, 256>>>(many, COUNT);
    expect(many + COUNT - WORDS, WORDS, 1);
  } else if (is("rare_path")) {
    rare_path<<<32768, 256>>>(cells);
  } else if (is("busy_locks")) {
    constexpr int LOCKS = 256, HOLDERS = 4, TURNS = 2500;
    busy_locks<<<LOCKS * HOLDERS, 1>>>(mutex, out, LOCKS, TURNS);
    expect(out, LOCKS, HOLDERS * TURNS);
  } else {
    return false;
  }
  return true;
}

int main(int count, char **arguments) {
  for (int i = 1; i < count; i++) {
    mode = arguments[i];
    set_up();
    if (!run_racy_kernel() && !run_unordered_launches() && !run_correct_lock() &&
        !run_correct_barrier() && !run_accepted_practice() && !run_ordered_launches() &&
        !run_long_log()) {
      std::fprintf(stderr, "there is no mode '%s'\n", mode);
      return 2;
    }
    CUDA(cudaGetLastError());
    CUDA(cudaDeviceSynchronize());
  }
}
