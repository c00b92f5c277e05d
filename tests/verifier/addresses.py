"""Holds the trial to the simulator: one seeded store must touch the same bytes in both.

The simulator says which bytes change. The trial must then find a race with a read of the first and
of the last of them, and none with a read of their neighbours.
"""

import json
import random
import re

from tests.support import InFolder, needs_nvcc, slow

SEEDS = 120
SIZE = 4096
PRELUDE = """
struct Head { char tag; short pair[3]; };
struct Tail { double wide; int cells[5]; __device__ int &last(int i) { return cells[4 - i]; } };
struct Both : Head, Tail { union { float real; short halves[2]; }; };
struct View {
  int *cells;
  __device__ int &operator[](unsigned i) const { return cells[i]; }
  template <int Step> __device__ int &every(unsigned i) const { return cells[Step * i]; }
  __device__ int &third(unsigned i) const { return every<3>(i); }
};
template <class T> __device__ T ones() { T all; memset(&all, 0xff, sizeof all); return all; }
template <class T> __device__ void set(T &place) { place = ones<T>(); }
__device__ unsigned field(unsigned x) { asm("bfe.u32 %0, %0, 3, 7;" : "+r"(x)); return x; }
__device__ unsigned affine(unsigned x) { asm("mad.lo.u32 %0, %0, 5, 3;" : "+r"(x)); return x; }
"""


def number(rng, depth):
    if not depth:
        return rng.choice(["t", "t", "blockDim.x", f"{rng.getrandbits(12)}u", "own[t % 6]"])
    a, b = number(rng, depth - 1), number(rng, depth - 1)
    return rng.choice(
        [
            f"({a} {rng.choice('+-*^|&')} {b})",
            f"({a} {rng.choice('/%')} ({b} | 1))",
            f"({a} {rng.choice(['<<', '>>'])} ({b} & 15))",
            f"(unsigned)((int){a} / -3 >> 1)",
            f"((int){a} < (int){b} ? t : 7 * t)",
            f"(unsigned)(signed char){a}",
            f"(__brev({a}) >> 20)",
            f"(unsigned)(__popc({a}) + __ffs({b}) * __clz({a}))",
            f"__umulhi({a} * 2654435761u, {b})",
            f"__byte_perm({a}, {b}, 0x4105)",
            f"__funnelshift_r({a}, {b}, t)",
            f"(unsigned)abs((int)({a} % 999) - 500)",
            f"min({a}, {b})",
            f"(unsigned)sqrtf({a} % 4096)",
            f"(unsigned)floorf({a} % 4096 * 0.375f)",
            f"(unsigned)__float2int_rn({a} % 4096 / 4.0f)",
            f"own[{a} % 6]",
            f"field({a})",
            f"affine({a})",
        ]
    )


def place(rng):
    a, b = number(rng, 2), number(rng, 1)
    return rng.choice(
        [
            f"((int *)bytes)[{a} % 900]",
            f"((float4 *)bytes)[{a} % 200]",
            f"((short (*)[7])bytes)[{a} % 200][{b} % 7]",
            f"((Both *)bytes)[{a} % 60].pair[{b} % 3]",
            f"((Both *)bytes)[{a} % 60].wide",
            f"((Both *)bytes)[{a} % 60].last({b} % 5)",
            f"((Both *)bytes)[{a} % 60].halves[{b} % 2]",
            f"static_cast<Tail *>((Both *)bytes + {a} % 60)->cells[{b} % 5]",
            f"View{{(int *)bytes}}[{a} % 900]",
            f"View{{(int *)bytes}}.third({a} % 300)",
            f"*((int *)(bytes + 2048) - {a} % 500)",
        ]
    )


def store(seed):
    rng = random.Random(seed)
    return f"""__device__ void store{seed}(unsigned char *bytes) {{
  unsigned t = threadIdx.x, own[6];
  for (int i = 0; i < 6; i++) own[i] = t * i + {rng.getrandbits(8)};
  if (t == {rng.randrange(1, 32)}) set({place(rng)});
}}
"""


def program():
    calls = "".join(f"show<store{seed}><<<1, 64>>>(); " for seed in range(SEEDS))
    return f"""
template <void (*Store)(unsigned char *)> __global__ void show() {{
  __shared__ __align__(16) unsigned char bytes[{SIZE}];
  for (int i = threadIdx.x; i < {SIZE}; i += 64) bytes[i] = 0;
  __syncthreads();
  Store(bytes + 16);
  __syncthreads();
  int first = {SIZE}, last = 0;
  for (int i = 0; i < {SIZE} && !threadIdx.x; i++)
    if (bytes[i]) first = min(first, i), last = i;
  if (!threadIdx.x) printf("touched %d %d\\n", first, last);
}}
int main() {{ {calls} return cudaDeviceSynchronize(); }}
"""


def probe(name, seed, offset):
    return f"""__global__ void {name}(int *out) {{
  __shared__ __align__(16) unsigned char bytes[{SIZE}];
  store{seed}(bytes + 16);
  if (threadIdx.x == 63) *out = bytes[{offset}];
}}
void start_{name}(int *out) {{ {name}<<<1, 64>>>(out); }}
"""


@slow
@needs_nvcc
class Addresses(InFolder):
    def test_the_trial_touches_what_the_simulator_does(self):
        stores = "#include <cstdio>\n" + PRELUDE + "".join(map(store, range(SEEDS)))
        source = self.write("run.cu", stores + program())
        run = self.run_tool("verify", "--backend=sim", "--all", "--seed=1", source)
        touched = re.findall(r"touched (\d+) (\d+)", run.stdout + run.stderr)
        self.assertEqual(len(touched), SEEDS, run.stderr)
        probes, racy = "", set()
        for seed, (first, last) in enumerate((int(a), int(b)) for a, b in touched):
            offsets = {"before": first - 1, "first": first, "last": last, "after": last + 1}
            probes += "".join(probe(f"{name}{seed}", seed, at) for name, at in offsets.items())
            racy |= {f"first{seed}", f"last{seed}"}
        source = self.write("lint.cu", stores + probes)
        for options in ([], ["--no-toolkit"]):
            report = json.loads(self.run_tool("--format=json", *options, source).stdout)
            found = {kernel for finding in report["findings"] for kernel in finding["kernels"]}
            self.assertEqual(found, racy, options)
