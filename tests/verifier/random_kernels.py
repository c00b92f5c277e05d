"""Seeded kernels with branches, loops, calls, barriers and collectives, whose results no schedule
can change. Each thread keeps four integers and a float, and leaves a hash of them."""

import random

PRELUDE = """
__device__ __noinline__ unsigned fold(unsigned x, unsigned depth) {
  return depth ? fold(x * 33 + depth, depth - 1) ^ (x & 1 ? fold(x >> 3, depth / 2) : 7) : x;
}
struct Pair { unsigned short low; unsigned long long high; };
__device__ __noinline__ Pair halves(Pair pair) {
  return {(unsigned short)pair.high, pair.high * pair.low};
}
__device__ unsigned twice(unsigned x) { return 2 * x + 1; }
__device__ unsigned flipped(unsigned x) { return __brev(x); }
__device__ unsigned (*choices[2])(unsigned) = {twice, flipped};
__constant__ unsigned table[4] = {3, 0xfffffff1, 77, 0x80000000};
"""


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def pick(self, *choices):
        return self.random.choice(choices)

    def variable(self):
        return f"v{self.random.randrange(4)}"

    def value(self, depth=3):
        if not depth:
            return self.pick(self.variable(), self.variable(), f"{self.random.getrandbits(9)}u")
        a, b = self.value(depth - 1), self.value(depth - 1)
        return self.pick(
            f"({a} {self.pick('+', '-', '*', '^', '|')} {b})",
            f"({a} {self.pick('/', '%')} ({b} | 1))",
            f"({a} {self.pick('<<', '>>')} ({b} & 31))",
            f"((int){a} < (int){b} ? {self.variable()} : {self.variable()} + 1)",
            f"(unsigned)((unsigned long long){a} * {b} >> 20)",
            f"({a} + local[{b} % 8] + table[{self.variable()} % 4])",
        )

    def block(self, depth, is_converged):
        count = self.random.randint(2, 4)
        return "{ " + " ".join(self.statement(depth, is_converged) for _ in range(count)) + " }"

    def together(self, depth):
        own, other = self.variable(), self.variable()
        return self.pick(
            f"{own} += __shfl_xor_sync(~0u, {other}, {self.random.randrange(32)});",
            f"{own} ^= __ballot_sync(~0u, {other} & 4) + __syncthreads_count({other} & 2);",
            f"cells[threadIdx.x] = {other}; __syncthreads(); {own} += cells[{other} % 128]; "
            "__syncthreads();",
            f"cells[threadIdx.x] = 0; __syncthreads(); atomicAdd(&cells[{own} % 128], {other}); "
            f"__syncthreads(); {own} += cells[threadIdx.x]; __syncthreads();",
            f"{{ unsigned mask = __ballot_sync(~0u, {other} & 8); "
            f"if ({other} & 8) {own} += __reduce_add_sync(mask, {own}); }}",
            f"for (int i = 0; i < 3; i++) {self.block(depth - 1, True)}",
        )

    def statement(self, depth, is_converged):
        own, other = self.variable(), self.variable()
        if depth > 0 and is_converged and self.random.random() < 0.4:
            return self.together(depth)
        if depth > 0 and self.random.random() < 0.5:
            inner, second = self.block(depth - 1, False), self.block(depth - 1, False)
            return self.pick(
                f"if ({self.value(2)} & 16) {inner} else {second}",
                f"for (unsigned i = {other} % 5; i; i--) {{ {inner} if ({own} % 7 == 0) break; }}",
                f"switch ({other} % 6) {{ case 0: {inner} case 1: {own}++; break; case 2: {second} "
                f"break; case 3: {own} *= 3; case 4: {own} ^= 9; }}",
            )
        return self.pick(
            f"{own} += {self.value()};",
            f"{own} ^= {self.value()};",
            f"local[{other} % 8] = {self.value(2)};",
            f"{own} += fold({other}, {own} % 4) + choices[{other} >> 4 & 1]({own});",
            f"{own} -= halves({{(unsigned short){own}, {other}}}).high >> 7;",
            f"f = __fmaf_rn(f, 0.5f, __fsqrt_rn({other} % 1000)); {own} += (int)__fmul_rn(f, 99);",
        )


def kernel(name, seed):
    """It takes the thread's four inputs and its output, and needs blocks of 128."""
    writer = Writer(seed)
    body = "\n  ".join(writer.statement(3, True) for _ in range(8))
    return f"""
__global__ void {name}(const Word *in, Word *out) {{
  __shared__ unsigned cells[128];
  unsigned own = blockIdx.x * blockDim.x + threadIdx.x, local[8] = {{}};
  unsigned v0 = in[own], v1 = in[SAMPLES + own];
  unsigned v2 = in[2 * SAMPLES + own], v3 = in[3 * SAMPLES + own];
  float f = 1;
  {body}
  out[own] = ((Word)(v0 * 31 + v1) << 32) + v2 * 31 + v3 + __float_as_uint(f);
}}
"""
