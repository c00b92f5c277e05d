// Prints a digest of what each copy and each matrix instruction gives. The factors are small whole
// numbers, so that no sum is rounded.
#include "async.cuh"

#include <cuda_bf16.h>
#include <cuda_fp8.h>
#include <mma.h>

enum { WORDS = 8192, F16, BF16, TF32, E4M3, E5M2, BYTES };
__device__ uint32_t out[WORDS];
__device__ __align__(128) uint32_t tensor[WORDS];

__device__ uint32_t noise(uint32_t seed) { return (seed + 77) * 2654435761u >> 7 ^ seed * 40503u; }

__device__ uint32_t factors(int type, uint32_t seed) {
  uint32_t word = 0, width = type == TF32 ? 32 : type <= BF16 ? 16 : 8;
  for (uint32_t at = 0; at < 32; at += width) {
    float value = (int)(noise(seed * 32 + at) % 7) - 3;
    word |= (type == F16    ? __half_as_ushort(value)
             : type == BF16 ? __bfloat16_as_ushort(value)
             : type == TF32 ? __float_as_uint(value)
             : type == E4M3 ? __nv_fp8_e4m3(value).__x
             : type == E5M2 ? __nv_fp8_e5m2(value).__x
                            : noise(seed * 32 + at) & 255) << at;
  }
  return word;
}

__device__ uint32_t *filled(int type) {
  __shared__ alignas(1024) uint32_t tile[WORDS];
  for (int i = threadIdx.x; i < WORDS; i += blockDim.x) tile[i] = type ? factors(type, i) : noise(i);
  fence_proxies();
  __syncthreads();
  return tile;
}

__device__ void keep(const void *words, int count) {
  memcpy(out + threadIdx.x * count, words, count * 4);
}

__device__ void keep_tile(const uint32_t *tile) {
  __syncthreads();
  for (int i = threadIdx.x; i < WORDS; i += blockDim.x) out[i] = tile[i];
}

__global__ void reset(int type) {
  for (int i = threadIdx.x; i < WORDS; i += blockDim.x)
    tensor[i] = type ? factors(type, i + 5) : noise(i + 5), out[i] = 0;
}

__global__ void load(const __grid_constant__ CUtensorMap map, int x, int y, unsigned bytes) {
  __shared__ uint64_t bar;
  if (threadIdx.x == 0) init(&bar, 1);
  uint32_t *tile = filled(0);
  if (threadIdx.x == 0) arrive_expecting(&bar, bytes), load_box(tile + 64, &map, x, y, &bar);
  await_phase(&bar, 0);
  keep_tile(tile);
}

#define STORE(name, type, ...)                                                                     \
  __global__ void name(const __grid_constant__ CUtensorMap map) {                                  \
    uint32_t *tile = filled(type);                                                                 \
    if (threadIdx.x == 0) PTX(__VA_ARGS__ ::"l"(&map), "r"(near(tile)), "l"(tensor));              \
    PTX("cp.async.bulk.commit_group;" ::);                                                         \
    await_bulk();                                                                                  \
    keep_tile(tensor);                                                                             \
  }
#define BOX ".global.shared::cta"
STORE(store, 0, "cp.async.bulk.tensor.2d" BOX ".bulk_group [%0, {48, 20}], [%1];")
STORE(add_box, F16, "cp.reduce.async.bulk.tensor.2d" BOX ".add.bulk_group [%0, {8, 1}], [%1];")
STORE(min_box, 0, "cp.reduce.async.bulk.tensor.2d" BOX ".min.bulk_group [%0, {8, 1}], [%1];")
STORE(add_bulk, TF32, "cp.reduce.async.bulk" BOX ".bulk_group.add.f32 [%2], [%1], 256;")

__global__ void partial_copy() {
  uint32_t *tile = filled(0);
  PTX("cp.async.cg.shared.global [%0], [%1], 16, %2; cp.async.wait_all;"
      ::"r"(near(tile + 4 * threadIdx.x)), "l"(tensor + 4 * threadIdx.x), "r"(threadIdx.x % 17));
  keep_tile(tile);
}

#define FOUR(kind, r) kind(r[0]), kind(r[1]), kind(r[2]), kind(r[3])
__global__ void rows() {
  uint32_t *tile = filled(0), r[8], own = near(tile + (threadIdx.x * 7 % 32) * 4);
  PTX("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];" : FOUR("=r", r) : "r"(own));
  PTX("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];" : "=r"(r[4]), "=r"(r[5]) : "r"(own));
  PTX("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(r[6]) : "r"(r[0]));
  PTX("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%4+1024], {%0, %1, %2, %3};" :: FOUR("r", (r + 3)), "r"(own));
  PTX("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%2+2048], {%0, %1};" ::"r"(r[1]), "r"(r[2]), "r"(own));
  keep_tile(tile);
}

__global__ void narrow() {
  uint32_t r[6] = {}, bits = noise(threadIdx.x) * 977;
  float a = __uint_as_float((bits & 0x87f00000) + 0x3a000000), b = __uint_as_float(bits | 0x7f000000);
  uint16_t pairs[2];
  asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(pairs[0]) : "f"(a), "f"(b));
  asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(pairs[1]) : "f"(a / 512), "f"(b));
  asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(r[0]) : "h"((uint16_t)bits));
  asm("cvt.rn.f16x2.e5m2x2 %0, %1;" : "=r"(r[1]) : "h"((uint16_t)(bits & 0xfbfb)));
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(r[2]) : "f"(a + bits % 8191 * a / (1 << 23)));
  r[3] = pairs[0] << 16 | pairs[1];
  keep(r, 6);
}

#define A4_B2 "{%4, %5, %6, %7}, {%8, %9}"
#define A2_B1 "{%4, %5}, {%8}"
#define D4 "{%0, %1, %2, %3}"
#define D2 "{%0, %1}"
#define MMA(name, type, sum, form, d, factors_)                                                    \
  __global__ void name() {                                                                         \
    uint32_t r[10];                                                                                \
    for (int i = 0; i < 10; i++) r[i] = factors(i < 4 ? sum : type, threadIdx.x * 10 + i);         \
    PTX("mma.sync.aligned." form " " d ", " factors_ ", " d ";"                                    \
        : FOUR("+r", r) : FOUR("r", (r + 4)), "r"(r[8]), "r"(r[9]));                               \
    keep(r, 4);                                                                                    \
  }
MMA(mma_f16, F16, TF32, "m16n8k16.row.col.f32.f16.f16.f32", D4, A4_B2)
MMA(mma_f16_sum, F16, F16, "m16n8k8.row.col.f16.f16.f16.f16", D2, A2_B1)
MMA(mma_bf16, BF16, TF32, "m16n8k16.row.col.f32.bf16.bf16.f32", D4, A4_B2)
MMA(mma_tf32, TF32, TF32, "m16n8k8.row.col.f32.tf32.tf32.f32", D4, A4_B2)
MMA(mma_s8, BYTES, BYTES, "m16n8k32.row.col.s32.s8.u8.s32", D4, A4_B2)
MMA(mma_s8_small, BYTES, BYTES, "m8n8k16.row.col.s32.s8.s8.s32", D2, "{%4}, {%8}")
MMA(mma_e4m3, E4M3, TF32, "m16n8k32.row.col.f32.e4m3.e4m3.f32", D4, A4_B2)

template <int M, int N, int K, class T, class Sum, class Left, class Right>
__global__ void wmma(int type) {
  using namespace nvcuda::wmma;
  const uint32_t *tile = filled(type);
  fragment<matrix_a, M, N, K, T, Left> a;
  fragment<matrix_b, M, N, K, T, Right> b;
  fragment<accumulator, M, N, K, Sum> sum;
  load_matrix_sync(a, (const T *)tile, 48);
  load_matrix_sync(b, (const T *)tensor, 32);
  fill_fragment(sum, 2);
  mma_sync(sum, a, b, sum);
  store_matrix_sync((Sum *)out, sum, 40, M > N ? mem_col_major : mem_row_major);
}

#define D8 "{%0, %1, %2, %3, %4, %5, %6, %7}"
#define WGMMA(name, type, form, rest)                                                              \
  __global__ void name(unsigned leading, unsigned stride, unsigned swizzle, unsigned skip) {       \
    uint32_t *tile = filled(type), r[12];                                                          \
    for (int i = 0; i < 12; i++) r[i] = factors(i < 8 ? TF32 : type, threadIdx.x * 12 + i);        \
    begin_products();                                                                              \
    PTX("wgmma.mma_async.sync.aligned." form " " D8 ", " rest "; wgmma.commit_group.sync.aligned;" \
        "wgmma.wait_group.sync.aligned 0;"                                                         \
        : FOUR("+r", r), FOUR("+r", (r + 4))                                                       \
        : "l"(describe(tile + skip, leading, stride, swizzle)),                                    \
          "l"(describe(tile + 4096 + skip, leading, stride, swizzle)), FOUR("r", (r + 8)));        \
    keep(r, 8);                                                                                    \
  }
WGMMA(wgmma_f16, F16, "m64n16k16.f32.f16.f16", "%8, %9, 1, 1, 1, 0, 0")
WGMMA(wgmma_turned, BF16, "m64n16k16.f32.bf16.bf16", "%8, %9, 0, 1, -1, 1, 1")
WGMMA(wgmma_registers, F16, "m64n16k16.f32.f16.f16", "{%10, %11, %12, %13}, %9, 1, 1, 1, 1")
WGMMA(wgmma_tf32, TF32, "m64n16k8.f32.tf32.tf32", "%8, %9, 1, -1, 1")
WGMMA(wgmma_e5m2, E5M2, "m64n16k32.f32.e5m2.e5m2", "%8, %9, 1, 1, 1")
WGMMA(wgmma_s8, BYTES, "m64n16k32.s32.s8.s8", "%8, %9, 1")

static void print(const char *name, unsigned variant) {
  static uint32_t words[WORDS];
  uint64_t digest = 1 + cudaMemcpyFromSymbol(words, out, sizeof words);
  for (uint32_t word : words) digest = (digest ^ (word == 1u << 31 ? 0 : word)) * 0x100000001b3, digest ^= digest >> 29;
  printf("%s %u: %016llx\n", name, variant, (unsigned long long)digest);
}

#define SHOW(type, threads, variant, kernel, ...)                                                  \
  reset<<<1, 128>>>(type), kernel<<<1, threads>>>(__VA_ARGS__), print(#kernel, variant)

int main() {
  using nvcuda::wmma::col_major;
  using nvcuda::wmma::row_major;
  const auto HALF = CU_TENSOR_MAP_DATA_TYPE_FLOAT16, INT = CU_TENSOR_MAP_DATA_TYPE_INT32;
  void *at;
  cudaGetSymbolAddress(&at, tensor);
  for (unsigned swizzle = 0; swizzle < 4; swizzle++) {
    unsigned width = 8 << swizzle, span = swizzle ? 256 >> swizzle : 16;
    SHOW(0, 64, swizzle, load, map_of(at, HALF, 2, width, 16, swizzle), -8, 13, width * 32);
    SHOW(0, 64, swizzle, store, map_of(at, HALF, 2, width, 8, swizzle));
    SHOW(0, 128, swizzle, wgmma_f16, 2048, 8 * span, swizzle, swizzle == 1 ? 8 : 0);
    SHOW(0, 128, swizzle, wgmma_turned, 2048, 8 * span, swizzle, 0);
  }
  SHOW(0, 64, 4, load, map_of(at, HALF, 2, 16, 8, 0, true), 56, 20, 256);
  SHOW(0, 64, 5, load, map_of(at, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 4, 16, 8, 0, true), 56, 20, 512);
  SHOW(0, 64, 6, load, map_of(at, INT, 4, 16, 9, 0, false, 2), 4, 1, 320);
  SHOW(0, 64, 7, load, map_of(at, HALF, 2, 32, 16, 3), 0, 0, 1024);
  SHOW(F16, 64, 0, add_box, map_of(at, HALF, 2, 16, 8));
  SHOW(0, 64, 0, min_box, map_of(at, INT, 4, 16, 8));
  SHOW(TF32, 64, 0, add_bulk, map_of(at, INT, 4, 16, 8));
  SHOW(0, 64, 0, partial_copy);
  SHOW(0, 32, 0, rows);
  SHOW(0, 1024, 0, narrow);
  SHOW(0, 32, 0, mma_f16);
  SHOW(0, 32, 0, mma_f16_sum);
  SHOW(0, 32, 0, mma_bf16);
  SHOW(0, 32, 0, mma_tf32);
  SHOW(0, 32, 0, mma_s8);
  SHOW(0, 32, 0, mma_s8_small);
  SHOW(0, 32, 0, mma_e4m3);
  auto square = wmma<16, 16, 16, half, float, row_major, col_major>;
  auto tall = wmma<32, 8, 16, half, half, col_major, row_major>;
  auto wide = wmma<8, 32, 16, signed char, int, row_major, row_major>;
  auto brain = wmma<16, 16, 16, __nv_bfloat16, float, col_major, col_major>;
  SHOW(F16, 32, 0, square, F16);
  SHOW(F16, 32, 0, tall, F16);
  SHOW(BYTES, 32, 0, wide, BYTES);
  SHOW(BF16, 32, 0, brain, BF16);
  SHOW(0, 128, 0, wgmma_registers, 128, 256, 0, 0);
  SHOW(0, 128, 0, wgmma_tf32, 16, 1024, 1, 0);
  SHOW(0, 128, 0, wgmma_e5m2, 16, 512, 2, 0);
  SHOW(0, 128, 0, wgmma_s8, 128, 256, 0, 0);
  return cudaDeviceSynchronize();
}
