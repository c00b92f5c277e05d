"""The PTX instruction forms that the simulator covers, for tests/verifier/agreement.py.

A form's text reads the registers a, b, c and e, and writes d. `p` and `q` are spare predicates, and
`w` is the address of a word of the thread's own, which holds a.
"""

from dataclasses import dataclass
from itertools import product


@dataclass
class Form:
    text: str
    result: str
    inputs: tuple
    # For an approximate form: the bits of accuracy that the PTX ISA states, relative or absolute.
    relative: float = 0
    absolute: float = 0


def form(opcode, result, *inputs, **accuracy):
    operands = ", ".join("dabce"[: 1 + len(inputs)])
    return Form(f"{opcode} {operands};", result, inputs, **accuracy)


def plain(opcodes, types, arity):
    return [form(f"{o}.{t}", t, *[t] * arity) for o, t in product(opcodes.split(), types.split())]


def spelled(*choices):
    """Every way to take one word of each choice; `-` stands for none."""
    return " ".join(
        ".".join(word for word in words if word != "-")
        for words in product(*(choice.split() for choice in choices))
    )


INTEGERS, SIGNED, BITS = "s16 u16 s32 u32 s64 u64", "s16 s32 s64", "b16 b32 b64"
ROUNDINGS, HALVES, BRAINS = "rn rz rm rp", "f16 f16x2", "bf16 bf16x2"


def integer_forms():
    yield from plain("add sub mul.lo mul.hi min max", INTEGERS, 2)
    yield from plain("mad.lo mad.hi sad", INTEGERS, 3)
    yield from plain("abs neg", SIGNED, 1)
    yield from plain("add.sat sub.sat min.relu max.relu", "s32", 2)
    yield from plain("mul24.lo mul24.hi", "s32 u32", 2)
    yield from plain("mad24.lo mad24.hi", "s32 u32", 3)
    for opcode, t in product(("div", "rem"), INTEGERS.split()):
        yield form(f"{opcode}.{t}", t, t, "nonzero" + t[1:])
    for t in ("s16", "u16", "s32", "u32"):
        wide = f"{t[0]}{2 * int(t[1:])}"
        yield form(f"mul.wide.{t}", wide, t, t)
        yield form(f"mad.wide.{t}", wide, t, t, wide)
    for t in ("u32", "u64"):
        for first, second in (("add", "addc"), ("sub", "subc")):
            chain = f"{first}.cc.{t} a, a, b; {second}.cc.{t} c, c, e; {second}.{t} d, c, a;"
            yield Form(chain, t, (t,) * 4)
        yield Form(f"mad.lo.cc.{t} c, a, b, c; madc.hi.{t} d, a, b, e;", t, (t,) * 4)
    for opcode in spelled("dp4a dp2a.lo dp2a.hi", "u32 s32", "u32 s32").split():
        yield form(opcode, "b32", "b32", "b32", "b32")
    for types in ("u32.u32.u32", "s32.s32.s32"):
        for opcode in (f"vabsdiff4.{types}", f"vabsdiff4.{types}.add"):
            yield form(opcode, "b32", "b32", "b32", "b32")


def bit_forms():
    yield from plain("and or xor", BITS + " pred", 2)
    yield from plain("not", BITS + " pred", 1)
    yield from plain("cnot", BITS, 1)
    yield from plain("brev", "b32 b64", 1)
    yield from plain("prmt", "b32", 3)
    for t in ("b32", "b64"):
        yield form(f"popc.{t}", "u32", t)
        yield form(f"clz.{t}", "u32", t)
        yield form(f"bfi.{t}", t, t, t, "count32", "count32")
    for t in ("s32", "u32", "s64", "u64"):
        yield form(f"bfind.{t}", "u32", t)
        yield form(f"bfind.shiftamt.{t}", "u32", t)
        yield form(f"bfe.{t}", t, t, "count32", "count32")
    for opcode in (spelled("shl", BITS) + " " + spelled("shr", INTEGERS)).split():
        yield form(opcode, opcode[4:], opcode[4:], "count32")
    for mode in ("clamp", "wrap"):
        yield from (form(f"shf.{way}.{mode}.b32", "b32", "b32", "b32", "count32") for way in "lr")
        yield form(f"bmsk.{mode}.b32", "b32", "count32", "count32")
        yield from (form(f"szext.{mode}.{t}", t, t, "count32") for t in ("s32", "u32"))
    yield form("fns.b32", "b32", "b32", "lane32", "step32")
    for table in (0x80, 0x96, 0xE8, 0x1B):
        yield Form(f"lop3.b32 d, a, b, c, {table};", "b32", ("b32",) * 3)
    yield Form("mov.b64 d, {a, b};", "b64", ("b32", "b32"))
    yield Form("mov.b64 d, {a, b, c, e};", "b64", ("b16",) * 4)
    yield Form("mov.b64 {b, d}, a;", "b32", ("b64", "b32"))
    yield Form("mov.b32 {d, b}, a;", "b16", ("b32", "b16"))


def comparison_forms():
    ordered = "eq ne lt le gt ge"
    every = ordered + " equ neu ltu leu gtu geu num nan"
    opcodes = [
        spelled("setp", ordered, INTEGERS),
        spelled("setp", "lo ls hi hs", "u32"),
        spelled("setp", every, "f32 f64 f16 ftz.f32"),
        spelled("setp", "lt neu", "bf16"),
    ]
    for opcode in " ".join(opcodes).split():
        yield form(opcode, "pred", *[opcode.split(".")[-1]] * 2)
    for logic in ("and", "or", "xor"):
        yield Form(f"setp.lt.{logic}.s32 p|d, a, b, !c;", "pred", ("s32", "s32", "pred"))
    yield Form("setp.lt.f16x2 p|d, a, b;", "pred", ("f16x2", "f16x2"))
    pairs = "u32.s32 f32.s32 s32.f32 f32.f64 f16.f16 f16x2.f16x2 u32.f16x2 bf16x2.bf16x2"
    for result, source in (pair.split(".") for pair in pairs.split()):
        yield form(f"set.le.{result}.{source}", result, source, source)
    yield from (form(f"selp.{t}", t, t, t, "pred") for t in BITS.split())
    yield from (form(f"slct.b32.{t}", "b32", "b32", "b32", t) for t in ("s32", "f32"))
    tests = spelled("testp", "finite infinite number notanumber normal subnormal", "f32 f64")
    yield from (form(opcode, "pred", opcode[-3:]) for opcode in tests.split())


def float_forms():
    yield from plain(spelled("add sub mul div", ROUNDINGS, "- ftz"), "f32", 2)
    yield from plain(spelled("add sub mul div", ROUNDINGS), "f64", 2)
    yield from plain(spelled("fma", ROUNDINGS), "f32 f64", 3)
    yield from plain("fma.rn.ftz fma.rn.sat mad.rn", "f32", 3)
    yield from plain("add.sat mul.sat min.ftz max.NaN min.NaN", "f32", 2)
    yield from plain(spelled("sqrt rcp", ROUNDINGS), "f32 f64", 1)
    yield from plain("min max", f"f32 f64 {HALVES} {BRAINS}", 2)
    yield from plain("abs neg", f"f32 f64 {HALVES} {BRAINS}", 1)
    yield from plain("abs.ftz neg.ftz", "f32", 1)
    yield from plain("copysign", "f32 f64", 2)
    yield from plain(spelled("add sub mul", "- ftz sat"), HALVES, 2)
    yield from plain("add sub mul max.NaN", BRAINS, 2)
    yield from plain("fma.rn fma.rn.relu", f"{HALVES} {BRAINS}", 3)
    yield from plain("fma.rn.sat", HALVES, 3)
    yield Form("add.f32 d, a, -0.5;", "f32", ("f32",))
    for opcode, bits in (("rcp", 22), ("sqrt", 22), ("rsqrt", 22), ("ex2", 21), ("tanh", 11)):
        yield form(f"{opcode}.approx.f32", "f32", "moderate32", relative=bits)
    for opcode in ("sin", "cos"):
        yield form(f"{opcode}.approx.f32", "f32", "angle32", absolute=20.5)
    yield form("lg2.approx.f32", "f32", "moderate32", relative=21, absolute=22)
    for opcode in ("div.approx.f32", "div.full.f32"):
        yield form(opcode, "f32", "moderate32", "moderate32", relative=21)
    yield form("rcp.approx.ftz.f64", "f64", "moderate64", relative=19)
    yield form("rsqrt.approx.f64", "f64", "moderate64", relative=50)


def conversion_forms():
    def conversions(modes, results, sources):
        for opcode in spelled("cvt", modes, results, sources).split():
            *_, result, source = opcode.split(".")
            yield form(opcode, result, source)

    yield from conversions("-", "s16 u32 s64", "s8 u8 " + INTEGERS)
    yield from conversions("sat", "s8 u8 s16 u16 s32 u32", "s64 u64")
    yield from conversions(ROUNDINGS, "f16 f32 f64", "s16 s32 u32 s64 u64")
    yield from conversions("rni rzi rmi rpi", "s32 u32 s64 u64", "f16 f32 f64")
    yield from conversions("rzi", "s16 u16 s8 u8", "f32")
    for t in ("f16", "f32", "f64"):
        yield from conversions("rni rzi rmi rpi", t, t)
    yield from conversions(ROUNDINGS, "f16 f32", "f64")
    yield from conversions(ROUNDINGS, "f16 bf16", "f32")
    yield from conversions("rn.relu", "f16 bf16", "f32")
    yield from conversions("-", "f32 f64", "f16")
    yield from conversions("- ftz", "f64", "f32")
    yield from conversions("sat ftz", "f32", "f32")
    yield from conversions("-", "f32", "bf16")
    yield from (form(f"cvt.rn.{t}.f32", t, "f32", "f32") for t in ("f16x2", "bf16x2"))


def warp_forms():
    for mode, clamp in product(("up", "down", "bfly", "idx"), (0, 31, 0x181F, 0x1000)):
        shuffle = f"shfl.sync.{mode}.b32 d|p, a, b, {clamp}, -1; @!p not.b32 d, d;"
        yield Form(shuffle, "b32", ("b32", "lane32"))
    for mode in ("all", "any", "uni"):
        yield Form(f"vote.sync.{mode}.pred d, a, -1;", "pred", ("rare1",))
    yield Form("vote.sync.ballot.b32 d, !a, -1;", "b32", ("pred",))
    yield Form("match.any.sync.b32 d, a, -1;", "b32", ("lane32",))
    yield Form("match.all.sync.b32 d|p, a, -1; @p xor.b32 d, d, 5;", "b32", ("rare32",))
    for opcode in (spelled("add min max", "s32 u32") + " " + spelled("and or xor", "b32")).split():
        yield Form(f"redux.sync.{opcode} d, a, -1;", "b32", ("b32",))


def memory_forms():
    updates = [
        spelled("add min max", "s32 u32 u64"),
        spelled("and or xor exch", "b32 b64"),
        "inc.u32 dec.u32 min.s64 add.f32 add.f64 add.noftz.f16 add.noftz.f16x2 add.noftz.bf16",
    ]
    for update in " ".join(updates).split():
        t = update.split(".")[-1]
        load = f"ld.volatile.b{width_of(t)} d, [w];"
        yield Form(f"atom.{update} d, [w], b; {load}", t, (t, t))
    for t in BITS.split():
        yield Form(
            f"atom.cas.{t} d, [w], b, c; ld.volatile.{t} d, [w];", t, ("rare" + t[1:],) * 2 + (t,)
        )
    yield Form("red.add.u32 [w], b; ld.volatile.u32 d, [w];", "u32", ("u32", "u32"))
    for t in ("s8", "u8", "s16", "u16"):
        yield Form(f"ld.volatile.{t} d, [w+2];", "b32", ("b32",))
    yield Form("st.volatile.u8 [w+1], b; ld.volatile.v2.b32 {d, b}, [w];", "b32", ("b64", "b32"))


def width_of(name):
    """Of the register that holds a type or a kind of input."""
    if name in ("pred", "rare1"):
        return 1
    return 32 if name.endswith("x2") else 16 if name.endswith("8") else int(name[-2:])


FORMS = [
    *integer_forms(),
    *bit_forms(),
    *comparison_forms(),
    *float_forms(),
    *conversion_forms(),
    *warp_forms(),
    *memory_forms(),
]
