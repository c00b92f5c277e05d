// A kernel for each asynchronous instruction. With -DBAD=1 each has one fault, whose finding has
// the rule and the line of its "fault" comment. The arguments name the kernels to run.
#include "async.cuh"

#define CLUSTERED __cluster_dims__(2, 1, 1)
#define SET_UP(count)                                                                              \
  __shared__ alignas(128) int tile[128];                                                           \
  __shared__ uint64_t bar;                                                                         \
  const int t = threadIdx.x;                                                                       \
  if (t == 0) init(&bar, count), fence_proxies();                                                  \
  __syncthreads()

__global__ void group_count(int *g) {
  __shared__ int tile[2][128];
  for (int s = 0; s < 2; s++) copy4(&tile[s][threadIdx.x], g + 128 * s + threadIdx.x), commit();
  await_groups<1 + BAD>();
  g[512 + threadIdx.x] = tile[0][threadIdx.x]; // fault: async-wait
  await_groups<0>();
}

__global__ void no_commit(int *g) {
  __shared__ int tile[128];
  copy4(&tile[threadIdx.x], g + threadIdx.x);
  if (BAD) await_groups<0>();
  else PTX("cp.async.wait_all;" ::);
  g[512 + threadIdx.x] = tile[threadIdx.x]; // fault: async-wait
}

__global__ void barrier_before_wait(int *g) {
  __shared__ int tile[128];
  copy4(&tile[threadIdx.x], g + threadIdx.x), commit();
  if (BAD) __syncthreads();
  await_groups<0>();
  if (!BAD) __syncthreads();
  g[512 + threadIdx.x] = tile[127 - threadIdx.x]; // fault: async-wait
}

__global__ void tracked_copy(int *g) {
  SET_UP(128);
  if (!BAD) copy4(&tile[t], g + t);
  PTX("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(near(&bar)));
  if (BAD) copy4(&tile[t], g + t);
  await_phase(&bar, 0);
  g[512 + t] = tile[127 - t]; // fault: async-wait
}

__global__ void dropped_test(int *g) {
  SET_UP(1);
  if (t == 0) arrive_expecting(&bar, sizeof tile), load_bulk(tile, g, sizeof tile, &bar);
  __syncthreads();
  if (!BAD) await_phase(&bar, 0);
  g[512 + t] = tile[t]; // fault: async-wait
  await_phase(&bar, 0);
}

__global__ void box_unawaited(int *g, const __grid_constant__ CUtensorMap map) {
  SET_UP(1);
  if (t == 0) arrive_expecting(&bar, sizeof tile), load_box(tile, &map, 0, 0, &bar);
  __syncthreads();
  if (!BAD || t >= 32) await_phase(&bar, 0);
  g[2048 + t] = tile[t]; // fault: async-wait
}

__global__ void source_reused(int *g) {
  __shared__ alignas(128) int tile[128];
  tile[threadIdx.x] = 1;
  fence_proxies();
  __syncthreads();
  if (threadIdx.x == 0) store_bulk(g, tile, sizeof tile);
  if (!BAD) PTX("cp.async.bulk.wait_group.read 0;" ::);
  __syncthreads();
  ((volatile int *)tile)[threadIdx.x] = 2; // fault: async-wait
  await_bulk();
}

__global__ void same_value_again(int *g) {
  __shared__ alignas(128) int tile[128];
  tile[threadIdx.x] = 1;
  fence_proxies();
  __syncthreads();
  if (threadIdx.x == 0) store_bulk(g, tile, sizeof tile);
  if (!BAD) await_bulk();
  __syncthreads();
  ((volatile int *)tile)[threadIdx.x] = 1 + g[512]; // fault: async-wait
  await_bulk();
}

// Nothing reads what is prefetched, unless it is bad.
__global__ void prefetch_to_scratch(int *g) {
  __shared__ alignas(128) int tile[128];
  __shared__ uint64_t bars[2];
  if (threadIdx.x) return;
  init(bars, 1), init(bars + 1, 1), fence_proxies();
#pragma unroll 1
  for (int i = 0; i < 2; i++)
    arrive_expecting(bars + i, sizeof tile), load_bulk(tile, g + 128 * i, sizeof tile, bars + i);
  await_phase(bars, 0);
  if (BAD) g[600] = tile[0]; // fault: async-wait
  await_phase(bars + 1, 0);
}

// Two groups take turns. The first gives itself its first turn, and so counts twice.
__global__ void turn_given_early(int *g) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  if (t < 64) {
    PTX("bar.arrive 1, 128; bar.sync 1, 128;" ::);
    if (BAD) PTX("bar.arrive 2, 128;" ::);
    tile[t] = t + 1;
    if (!BAD) PTX("bar.arrive 2, 128;" ::);
  } else {
    PTX("bar.sync 2, 128;" ::);
    g[1024 + t] = tile[t - 64]; // fault: shared-race
  }
}

__global__ void destination_read(int *g) {
  __shared__ alignas(128) int tile[128];
  tile[threadIdx.x] = 1;
  fence_proxies();
  __syncthreads();
  if (threadIdx.x == 0) store_bulk(g, tile, sizeof tile);
  if (BAD) PTX("cp.async.bulk.wait_group.read 0;" ::);
  else await_bulk();
  __syncthreads();
  g[512 + threadIdx.x] = g[threadIdx.x]; // fault: async-wait
}

__global__ void fence_too_early(int *g) {
  __shared__ alignas(128) int tile[128];
  if (BAD) fence_proxies();
  tile[threadIdx.x] = threadIdx.x; // fault: proxy-fence
  if (!BAD) fence_proxies();
  __syncthreads();
  if (threadIdx.x == 0) store_bulk(g, tile, sizeof tile), await_bulk();
}

__global__ void fence_of_other_space(int *g) {
  __shared__ alignas(128) int tile[128];
  tile[threadIdx.x] = threadIdx.x; // fault: proxy-fence
  __syncthreads();
  if (BAD) PTX("fence.proxy.async.global;" ::);
  else PTX("fence.proxy.async.shared::cta;" ::);
  if (threadIdx.x == 0) store_bulk(g, tile, sizeof tile), await_bulk();
}

__global__ void operand_reused(int *g) {
  __shared__ alignas(128) int tile[512];
  float d[4] = {};
  for (int i = threadIdx.x; i < 512; i += 128) tile[i] = 0;
  fence_proxies();
  __syncthreads();
  begin_products();
  PTX("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(describe(tile, 128, 256, 0)));
  commit_products();
  if (!BAD) await_products();
  __syncthreads();
  ((volatile int *)tile)[threadIdx.x] = 1; // fault: async-wait
  await_products();
  g[threadIdx.x] = d[0];
}

__global__ void sum_unawaited(int *g) {
  __shared__ alignas(1024) int tile[512];
  float d[2][4] = {};
  for (int i = threadIdx.x; i < 512; i += 128) tile[i] = 0;
  fence_proxies();
  __syncthreads();
  for (auto &e : d) {
    begin_products();
    PTX("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"
        : "+f"(e[0]), "+f"(e[1]), "+f"(e[2]), "+f"(e[3]) : "l"(describe(tile, 128, 256, 0)));
    commit_products();
  }
  float doubled = 2 * d[1][0];
  PTX("wgmma.wait_group.sync.aligned 1;" ::);
  g[threadIdx.x] = BAD ? doubled : d[0][0]; // fault: async-wait
  await_products();
  g[128 + threadIdx.x] = d[1][1];
}

__global__ void rows_unawaited(int *g) {
  __shared__ alignas(128) int tile[128];
  copy4(&tile[threadIdx.x], g + threadIdx.x), commit();
  await_groups<BAD>();
  __syncthreads();
  int row;
  PTX("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(row) : "r"(near(tile + threadIdx.x % 8 * 4))); // fault: async-wait
  g[512 + threadIdx.x] = row;
  await_groups<0>();
}

__global__ void init_unseen(int *g) {
  __shared__ uint64_t bar;
  if (threadIdx.x == 0) init(&bar, 128);
  if (BAD) __nanosleep(100000);
  else __syncthreads();
  if (threadIdx.x >= 32) arrive(&bar); // fault: barrier-count
}

__global__ void spare_arrivals(int *g) {
  SET_UP(BAD ? 64 : 128);
  arrive(&bar); // fault: barrier-count
  g[t] = tile[t] = 0;
}

__global__ void stale_parity(int *g) {
  SET_UP(1);
  for (int turn = 0; turn < 2; turn++) {
    if (t == 0) arrive_expecting(&bar, sizeof tile), load_bulk(tile, g, sizeof tile, &bar);
    await_phase(&bar, BAD ? 1 : turn); // fault: barrier-count
    g[512 + t] += tile[t];
    __syncthreads();
    if (BAD) break;
  }
}

__global__ void shared_number(int *g) {
  PTX("bar.sync %0, 64;" ::"r"(BAD ? 1 : 1 + threadIdx.x / 64)); // fault: barrier-count
}

__global__ void CLUSTERED not_started(int *g) {
  __shared__ int cell;
  if (!BAD) sync_cluster();
  if (threadIdx.x == 0) PTX("st.shared::cluster.u32 [%0], 1;" ::"r"(in_block(&cell, blockIdx.x ^ 1))); // fault: cluster-lifetime
  sync_cluster();
  g[blockIdx.x * 128 + threadIdx.x] = cell;
}

__global__ void CLUSTERED remote_store(int *g) {
  SET_UP(1);
  sync_cluster();
  if (t == 0) arrive_expecting(&bar, sizeof tile);
  PTX("st.async.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2];"
      ::"r"(in_block(&tile[t], blockIdx.x ^ 1)), "r"(t), "r"(in_block(&bar, blockIdx.x ^ 1)));
  if (BAD) sync_cluster();
  else await_phase(&bar, 0);
  g[blockIdx.x * 128 + t] = tile[t]; // fault: async-wait
  await_phase(&bar, 0);
  sync_cluster();
}

__global__ void CLUSTERED multicast(int *g) {
  SET_UP(1);
  if (t == 0) arrive_expecting(&bar, sizeof tile);
  sync_cluster();
  if (t == 0 && blockIdx.x == 0)
    PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
        " [%0], [%1], 512, [%2], %3;" ::"r"(near(tile)), "l"(g), "r"(near(&bar)), "h"((uint16_t)3));
  sync_cluster();
  if (!BAD || blockIdx.x == 0) await_phase(&bar, 0);
  g[512 + blockIdx.x * 128 + t] = tile[t]; // fault: async-wait
  await_phase(&bar, 0);
}

__global__ void fill(int *g) {
  cudaTriggerProgrammaticLaunchCompletion();
  g[threadIdx.x] = 7;
}

__global__ void early_start(int *g) {
  if (!BAD || threadIdx.x < 32) cudaGridDependencySynchronize();
  g[512 + threadIdx.x] = g[threadIdx.x]; // fault: dependent-launch
}

// These hang if they are bad.
__global__ void too_many_bytes(int *g) {
  SET_UP(1);
  if (t == 0) arrive_expecting(&bar, (1 + BAD) * sizeof tile); // fault: barrier-count
  if (t == 0) load_bulk(tile, g, sizeof tile, &bar);
  await_phase(&bar, 0);
}

__global__ void too_few_at_barrier(int *g) {
  if (threadIdx.x < 64) PTX("bar.sync 1, %0;" ::"n"(64 + 32 * BAD)); // fault: barrier-count
  __syncthreads();
}

int main(int count, char **names) {
  int *g;
  cudaMalloc(&g, 1 << 16);
  cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config = {1, 128, 0, 0, &early, 1};
  for (int i = 1; i < count && !cudaDeviceSynchronize(); i++) {
#define RUN(kernel, blocks, ...)                                                                   \
  if (!strcmp(names[i], #kernel)) kernel<<<blocks, 128>>>(__VA_ARGS__)
    RUN(group_count, 1, g);
    RUN(no_commit, 1, g);
    RUN(barrier_before_wait, 1, g);
    RUN(tracked_copy, 1, g);
    RUN(dropped_test, 1, g);
    RUN(box_unawaited, 1, g, map_of(g, CU_TENSOR_MAP_DATA_TYPE_INT32, 4, 32, 4));
    RUN(source_reused, 1, g);
    RUN(same_value_again, 1, g + 8192);
    RUN(prefetch_to_scratch, 1, g);
    RUN(turn_given_early, 1, g);
    RUN(destination_read, 1, g);
    RUN(fence_too_early, 1, g);
    RUN(fence_of_other_space, 1, g);
    RUN(operand_reused, 1, g);
    RUN(sum_unawaited, 1, g);
    RUN(rows_unawaited, 1, g);
    RUN(init_unseen, 1, g);
    RUN(spare_arrivals, 1, g);
    RUN(stale_parity, 1, g);
    RUN(shared_number, 1, g);
    RUN(not_started, 2, g);
    RUN(remote_store, 2, g);
    RUN(multicast, 2, g);
    RUN(too_many_bytes, 1, g);
    RUN(too_few_at_barrier, 1, g);
    if (strcmp(names[i], "early_start")) continue;
    fill<<<1, 128>>>(g);
    cudaLaunchKernelEx(&config, early_start, g);
  }
  return cudaDeviceSynchronize();
}
