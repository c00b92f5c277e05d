"""Holds the simulator against hardware, on each instruction form and on random kernels.

h100_results.json has a digest of what an H100 gave for each. With a GPU, the test also runs the
program there, and writes that file anew if CUDALINT_RECORD is set. CUDALINT_BATCH=N draws other
kernels than the record's.
"""

import hashlib
import json
import math
import os
import random
import shlex
import struct
import subprocess
import unittest
from pathlib import Path

from tests.verifier import random_kernels
from tests.verifier.forms import FORMS, width_of
from tests.verifier.support import VerifierTest, has_gpu, needs_nvcc

RECORD = Path(__file__).with_name("h100_results.json")
SAMPLES, FORMS_OF_A_KERNEL, KERNELS = 512, 64, 24
BATCH = int(os.getenv("CUDALINT_BATCH", "0"))
SEEDS = range(BATCH * KERNELS, (BATCH + 1) * KERNELS)
NAMES = [form.text for form in FORMS] + [f"random kernel {seed}" for seed in SEEDS]
FRACTION_BITS = {"f16": 10, "bf16": 7, "f32": 23, "f64": 52}


def float_bits(value, width):
    return int.from_bytes(struct.pack("<f" if width == 32 else "<d", value), "little")


def float_value(bits, width):
    return struct.unpack("<f" if width == 32 else "<d", bits.to_bytes(width // 8, "little"))[0]


def draw_float(draw, kind):
    """Mostly numbers of like size with short fractions, which make ties, and often the extremes."""
    width, fraction_bits = width_of(kind), FRACTION_BITS[kind]
    top = (1 << width - 1 - fraction_bits) - 1
    near = min(max(top // 2 + draw.randint(-12, draw.choice((3, 12, 66))), 1), top - 1)
    exponent = draw.choice((0, 1, top, top - 1, draw.randint(0, top), *[near] * 10))
    fraction = draw.getrandbits(fraction_bits)
    fraction = draw.choice((0, fraction, fraction, fraction & -1 << draw.randint(0, fraction_bits)))
    return draw.getrandbits(1) << width - 1 | exponent << fraction_bits | fraction


def draw_input(draw, kind):
    width = width_of(kind)
    if kind.endswith("x2"):
        return draw_float(draw, kind[:-2]) << 16 | draw_float(draw, kind[:-2])
    if kind in FRACTION_BITS:
        return draw_float(draw, kind)
    whole = draw.getrandbits(width)
    edge = draw.choice((0, 1 << width - 1, 1 << draw.randrange(width))) + draw.randint(-2, 2)
    usual = draw.choice((whole, whole, whole >> draw.randrange(width), edge % (1 << width)))
    special = {
        "nonzero": lambda: usual if 0 < usual < (1 << width) - 1 else 3,
        "count": lambda: draw.randrange(draw.choice((17, 34, 70))),
        "lane": lambda: draw.randrange(32),
        "step": lambda: draw.randint(-5, 5) % (1 << width),
        "rare": lambda: int(draw.random() < 0.03),
        "moderate": lambda: float_bits(math.ldexp(1 + draw.random(), draw.randint(-6, 5)), width),
        "angle": lambda: float_bits(draw.uniform(-3.14, 3.14), width),
    }
    return special.get(kind.rstrip("0123456789"), lambda: usual)()


def inputs():
    """Four rows for each name. Each form has a seed of its own, so that the list can grow."""
    for name, kinds in zip(NAMES, [form.inputs for form in FORMS] + [("b32",) * 4] * KERNELS):
        draw = random.Random(name)
        for row in range(4):
            yield from (
                draw_input(draw, kinds[row]) if row < len(kinds) else 0 for _ in range(SAMPLES)
            )


def declaration(register, width):
    return f".reg .{'pred' if width == 1 else f'b{width}'} {register};"


def assembly(form):
    result = width_of(form.result)
    text = ".reg .pred p, q; .reg .b64 w; mov.b64 w, %5; st.volatile.b64 [w], %1; "
    text += declaration("d", result)
    for number, (register, kind) in enumerate(zip("abce", form.inputs), 1):
        width = width_of(kind)
        read = f"setp.ne.u64 {register}, %{number}, 0;"
        text += declaration(register, width)
        text += read if width == 1 else f"cvt.u{width}.u64 {register}, %{number};"
    text += form.text + ("selp.u64 %0, 1, 0, d;" if result == 1 else f"cvt.u64.u{result} %0, d;")
    return f'"{{ {text} }}"'


def source():
    text = f"""#include <cstdio>
#include <vector>
typedef unsigned long long Word;
enum {{ SAMPLES = {SAMPLES}, ROWS = {len(NAMES)} }};
#define FORM(text) \\
  asm volatile(text : "=l"(result) : "l"(in[0]), "l"(in[SAMPLES]), "l"(in[2 * SAMPLES]), \\
               "l"(in[3 * SAMPLES]), "l"(out) : "memory"); \\
  *out = result; in += 4 * SAMPLES; out += SAMPLES;
{random_kernels.PRELUDE}"""
    starts = [*range(0, len(FORMS), FORMS_OF_A_KERNEL), *range(len(FORMS), len(NAMES))]
    for first in starts:
        if first >= len(FORMS):
            text += random_kernels.kernel(f"k{first}", SEEDS[first - len(FORMS)])
            continue
        text += f"__global__ void k{first}(const Word *in, Word *out) {{\n  Word result;\n"
        text += "  in += blockIdx.x * 128 + threadIdx.x; out += blockIdx.x * 128 + threadIdx.x;\n"
        text += "".join(
            f"  FORM({assembly(f)})\n" for f in FORMS[first : first + FORMS_OF_A_KERNEL]
        )
        text += "}\n"
    launches = "".join(
        f"  k{n}<<<SAMPLES / 128, 128>>>(in + {n} * 4 * SAMPLES, out + {n} * SAMPLES);\n"
        for n in starts
    )
    return f"""{text}
int main(int, char **words) {{
  std::vector<Word> host(4 * ROWS * SAMPLES);
  Word *in, *out;
  cudaMalloc(&in, host.size() * 8);
  cudaMalloc(&out, host.size() * 2);
  cudaDeviceSetLimit(cudaLimitStackSize, 4096);
  if (fread(host.data(), 8, host.size(), fopen(words[1], "rb")) != host.size()) return 1;
  cudaMemcpy(in, host.data(), host.size() * 8, cudaMemcpyHostToDevice);
{launches}  if (cudaMemcpy(host.data(), out, host.size() * 2, cudaMemcpyDeviceToHost)) return 1;
  return fwrite(host.data(), 8, ROWS * SAMPLES, fopen(words[2], "wb")) != ROWS * SAMPLES;
}}
"""


def read_results(path):
    """By name. PTX leaves open which NaN an operation on doubles gives, so all count as one."""
    words = struct.unpack(f"<{len(NAMES) * SAMPLES}Q", path.read_bytes())
    rows = {name: words[i * SAMPLES : (i + 1) * SAMPLES] for i, name in enumerate(NAMES)}
    for form in FORMS:
        if form.result == "f64":
            rows[form.text] = [-1 if math.isnan(float_value(w, 64)) else w for w in rows[form.text]]
    return rows


APPROXIMATE = {form.text: form for form in FORMS if form.relative or form.absolute}


def digests(rows):
    exact = (name for name in NAMES if name not in APPROXIMATE)
    return {name: hashlib.sha256(str(list(rows[name])).encode()).hexdigest()[:8] for name in exact}


def agree(name, simulated, real):
    form = APPROXIMATE.get(name)
    if not form:
        return simulated == real
    a, b = (float_value(bits, width_of(form.result)) for bits in (simulated, real))
    relative, absolute = (2**-bits if bits else 0 for bits in (form.relative, form.absolute))
    return math.isclose(a, b, rel_tol=relative, abs_tol=absolute)


@needs_nvcc
class Agreement(VerifierTest):
    maxDiff = None

    def simulate(self):
        self.source, self.inputs = self.folder / "forms.cu", self.folder / "inputs"
        self.source.write_text(source())
        self.inputs.write_bytes(struct.pack(f"<{4 * len(NAMES) * SAMPLES}Q", *inputs()))
        arguments = shlex.join([str(self.inputs), str(self.folder / "simulated")])
        options = ["--backend=sim", "--seed=1", "--all", "--ignore=dynamic-race", "-arch=sm_90"]
        self.verify(self.source, [], *options, "--args", arguments)
        self.assertEqual(self.report["run"]["exit_code"], 0, self.done.stderr)
        return read_results(self.folder / "simulated")

    def run_on_gpu(self, *options):
        program = self.nvcc("-arch=sm_90", *options, self.source)
        subprocess.run([program, self.inputs, self.folder / "real"], check=True, timeout=60)
        return read_results(self.folder / "real")

    def assert_agreement(self, names, simulated, real):
        wrong = {
            name: f"{ours:#x} for {theirs:#x}"
            for name in names
            for ours, theirs in zip(simulated[name], real[name])
            if not agree(name, ours, theirs)
        }
        self.assertEqual(wrong, {})

    @unittest.skipIf(BATCH or os.getenv("CUDALINT_RECORD"), "no record of this run")
    def test_with_the_record_of_an_h100(self):
        self.assertEqual(digests(self.simulate()), json.loads(RECORD.read_text()))

    @unittest.skipUnless(has_gpu(), "needs a GPU")
    def test_with_this_gpu(self):
        simulated = self.simulate()
        # The optimiser of ptxas changes what a few of the kernels compute: see docs/simulator.md.
        real = self.run_on_gpu("-Xptxas=-O0")
        if os.getenv("CUDALINT_RECORD"):
            RECORD.write_text(json.dumps(digests(real), indent=0) + "\n")
        self.assert_agreement(NAMES, simulated, real)
        self.assert_agreement(NAMES[: len(FORMS)], simulated, self.run_on_gpu())
