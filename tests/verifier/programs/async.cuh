// Thin wrappers of the asynchronous instructions, for litmus.cu and matrices.cu.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <cuda.h>

#define WRAPPER __device__ __forceinline__
#define PTX(...) asm volatile(__VA_ARGS__ : "memory")

WRAPPER uint32_t near(const void *p) { return (uint32_t)__cvta_generic_to_shared(p); }
WRAPPER uint32_t in_block(const void *p, unsigned rank) {
  uint32_t far;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(far) : "r"(near(p)), "r"(rank));
  return far;
}
WRAPPER void sync_cluster() { PTX("barrier.cluster.arrive; barrier.cluster.wait;" ::); }
WRAPPER void fence_proxies() { PTX("fence.proxy.async;" ::); }

WRAPPER void copy4(void *to, const void *from) {
  PTX("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(near(to)), "l"(from));
}
WRAPPER void commit() { PTX("cp.async.commit_group;" ::); }
template <int kLeft> WRAPPER void await_groups() { PTX("cp.async.wait_group %0;" ::"n"(kLeft)); }

WRAPPER void init(uint64_t *bar, unsigned count) {
  PTX("mbarrier.init.shared.b64 [%0], %1;" ::"r"(near(bar)), "r"(count));
}
WRAPPER void arrive(uint64_t *bar) { PTX("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(near(bar))); }
WRAPPER void arrive_expecting(uint64_t *bar, unsigned bytes) {
  PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(near(bar)), "r"(bytes));
}
WRAPPER bool has_passed(uint64_t *bar, unsigned parity) {
  unsigned done;
  PTX("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
      : "=r"(done) : "r"(near(bar)), "r"(parity));
  return done;
}
WRAPPER void await_phase(uint64_t *bar, unsigned parity) {
  while (!has_passed(bar, parity)) {}
}

WRAPPER void load_bulk(void *to, const void *from, unsigned bytes, uint64_t *bar) {
  PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
      ::"r"(near(to)), "l"(from), "r"(bytes), "r"(near(bar)));
}
WRAPPER void store_bulk(void *to, const void *from, unsigned bytes) {
  PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group;"
      ::"l"(to), "r"(near(from)), "r"(bytes));
}
WRAPPER void await_bulk() { PTX("cp.async.bulk.wait_group 0;" ::); }
WRAPPER void load_box(void *to, const CUtensorMap *map, int x, int y, uint64_t *bar) {
  PTX("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3}], [%4];" ::"r"(near(to)), "l"(map), "r"(x), "r"(y), "r"(near(bar)));
}

WRAPPER uint64_t describe(const void *matrix, uint64_t leading, uint64_t stride, uint64_t swizzle) {
  return (near(matrix) & 0x3ffff) >> 4 | leading >> 4 << 16 | stride >> 4 << 32 | swizzle << 62;
}
WRAPPER void begin_products() { PTX("wgmma.fence.sync.aligned;" ::); }
WRAPPER void commit_products() { PTX("wgmma.commit_group.sync.aligned;" ::); }
WRAPPER void await_products() { PTX("wgmma.wait_group.sync.aligned 0;" ::); }

inline CUtensorMap map_of(void *tensor, CUtensorMapDataType type, unsigned size, unsigned columns,
                          unsigned rows, unsigned swizzle = 0, bool fills_with_nan = false,
                          unsigned step = 1) {
  decltype(&cuTensorMapEncodeTiled) encode;
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void **)&encode, 12000, 0);
  const cuuint64_t sizes[] = {64, 24}, strides[] = {64 * size};
  const cuuint32_t box[] = {columns, rows}, steps[] = {1, step};
  CUtensorMap map;
  if (encode(&map, type, 2, tensor, sizes, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
             (CUtensorMapSwizzle)swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE,
             (CUtensorMapFloatOOBfill)fills_with_nan))
    puts("the map was refused");
  return map;
}
