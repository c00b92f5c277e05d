// Qualifiers, and the arithmetic instructions. A qualifier that is not known makes a lack, so that
// no form runs with the meaning of another.
#include "verifier/sim/code/decoder.h"

#include <fenv.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

bool read_type(const char *name, SimType *type) {
  static const struct {
    const char *name;
    SimType type;
  } odd[] = {{"pred", {TYPE_BITS, 1, false}}, {"tf32", {TYPE_TENSOR_FLOAT, 32, false}},
             {"e4m3", {TYPE_E4M3, 8, false}}, {"e4m3x2", {TYPE_E4M3, 8, true}},
             {"e5m2", {TYPE_E5M2, 8, false}}, {"e5m2x2", {TYPE_E5M2, 8, true}},
             {"s4", {TYPE_SIGNED, 4, false}}, {"u4", {TYPE_UNSIGNED, 4, false}}};
  for (size_t i = 0; i < COUNT_OF(odd); i++) {
    if (!strcmp(name, odd[i].name)) {
      *type = odd[i].type;
      return true;
    }
  }
  if (fnmatch("@([bus]@(8|16|32|64)|f@(32|64)|?(b)f16?(x2))", name, FNM_EXTMATCH))
    return false;
  SimTypeKind kind =
      name[1] == 'f' ? TYPE_BRAIN_FLOAT : (SimTypeKind)(strchr("busf", *name) - "busf");
  *type = (SimType){(uint8_t)kind, (uint8_t)strtoul(name + 1 + (name[1] == 'f'), NULL, 10),
                    strchr(name, 'x')};
  return true;
}

static bool read_qualifier(const char *name, SimOp *op) {
  static const char *const names[] = {
#define QUALIFIER(id, name) name,
#include "verifier/sim/code/qualifiers.def"
#undef QUALIFIER
  };
  // The parser has read these, or they concern caches and the order of memory.
  static const char idle[] =
      "@(global|shared|local|const|param|weak|relaxed|acquire|release|acq_rel|sc|volatile|mmio|cta|"
      "cluster|gpu|gl|sys|ca|cg|cs|lu|cv|wb|wt|nc|aligned|L1|L2)?(::*)";
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    if (!strcmp(name, names[i])) {
      op->qualifiers[i / 64] |= UINT64_C(1) << i % 64;
      return true;
    }
  }
  return !fnmatch(idle, name, FNM_EXTMATCH);
}

void read_qualifiers(Decoder *decoder, SimOp *op) {
  bool has_type = false;
  EACH (name, decoder->instruction->qualifiers) {
    if (!read_type(*name, &op->source_type)) {
      decoder->is_lacking |= !read_qualifier(*name, op);
      continue;
    }
    op->type = has_type ? op->type : op->source_type;
    has_type = true;
  }
  op->rounding = has(op, Q_RZ) || has(op, Q_RZI)   ? FE_TOWARDZERO
                 : has(op, Q_RM) || has(op, Q_RMI) ? FE_DOWNWARD
                 : has(op, Q_RP) || has(op, Q_RPI) ? FE_UPWARD
                                                   : 0;
  PtxSpace space = decoder->instruction->space;
  op->window = space == PTX_SPACE_SHARED || space == PTX_SPACE_SHARED_CLUSTER ? IN_SHARED
               : space == PTX_SPACE_LOCAL                                     ? IN_LOCAL
                                                                              : IN_GLOBAL;
}

typedef struct {
  const char *opcode;
  unsigned inputs;
  Scalar *integer, *floating;
  uint8_t variant;
} Form;

#define ANY(scalar) scalar, scalar
#define FLOATING(operation) float_arithmetic, operation

static const Form forms[] = {
    {"abs", 1, integer_abs, float_abs, 0},
    {"add", 2, integer_add, FLOATING(FLOAT_ADD)},
    {"addc", 2, integer_add, NULL, 0},
    {"and", 2, bits_and, NULL, 0},
    {"bfe", 3, bits_extract, NULL, 0},
    {"bfi", 4, bits_insert, NULL, 0},
    {"bfind", 1, bits_find, NULL, 0},
    {"bmsk", 2, bits_mask, NULL, 0},
    {"brev", 1, bits_reverse, NULL, 0},
    {"clz", 1, bits_leading_zeros, NULL, 0},
    {"cnot", 1, bits_logical_not, NULL, 0},
    {"copysign", 2, NULL, float_copy_sign, 0},
    {"cos", 1, NULL, FLOATING(FLOAT_COSINE)},
    {"cvt", 1, ANY(convert), 0},
    {"cvta", 1, bits_convert_address, NULL, 0},
    {"div", 2, integer_divide, FLOATING(FLOAT_DIVIDE)},
    {"dp2a", 3, integer_dot, NULL, 2},
    {"dp4a", 3, integer_dot, NULL, 4},
    {"ex2", 1, NULL, FLOATING(FLOAT_EXP2)},
    {"fma", 3, NULL, FLOATING(FLOAT_FUSED)},
    {"fns", 3, bits_find_nth, NULL, 0},
    {"getctarank", 1, bits_rank_of_owner, NULL, 0},
    {"isspacep", 1, bits_is_in_window, NULL, 0},
    {"lg2", 1, NULL, FLOATING(FLOAT_LOG2)},
    {"lop3", 4, bits_lookup, NULL, 0},
    {"mad", 3, integer_multiply_add, FLOATING(FLOAT_FUSED)},
    {"mad24", 3, integer_multiply_24, NULL, 0},
    {"madc", 3, integer_multiply_add, NULL, 0},
    {"mapa", 2, bits_map_to_block, NULL, 0},
    {"max", 2, integer_max, FLOATING(FLOAT_MAX)},
    {"min", 2, integer_min, FLOATING(FLOAT_MIN)},
    {"mov", 1, ANY(bits_move), 0},
    {"mul", 2, integer_multiply, FLOATING(FLOAT_MULTIPLY)},
    {"mul24", 2, integer_multiply_24, NULL, 0},
    {"neg", 1, integer_negate, float_negate, 0},
    {"not", 1, bits_not, NULL, 0},
    {"or", 2, bits_or, NULL, 0},
    {"popc", 1, bits_count, NULL, 0},
    {"prmt", 3, bits_permute, NULL, 0},
    {"rcp", 1, NULL, FLOATING(FLOAT_RECIPROCAL)},
    {"rem", 2, integer_remainder, NULL, 0},
    {"rsqrt", 1, NULL, FLOATING(FLOAT_INVERSE_ROOT)},
    {"sad", 3, integer_distance, NULL, 0},
    {"selp", 3, ANY(bits_select), 0},
    {"set", 2, ANY(bits_compare), 0},
    {"setp", 2, ANY(bits_compare), 0},
    {"shf", 3, bits_funnel, NULL, 0},
    {"shl", 2, bits_shift_left, NULL, 0},
    {"shr", 2, bits_shift_right, NULL, 0},
    {"sin", 1, NULL, FLOATING(FLOAT_SINE)},
    {"slct", 3, ANY(bits_select_by_sign), 0},
    {"sqrt", 1, NULL, FLOATING(FLOAT_ROOT)},
    {"sub", 2, integer_subtract, FLOATING(FLOAT_SUBTRACT)},
    {"subc", 2, integer_subtract, NULL, 0},
    {"szext", 2, bits_extend, NULL, 0},
    {"tanh", 1, NULL, FLOATING(FLOAT_TANH)},
    {"testp", 1, NULL, float_test, 0},
    {"vabsdiff4", 3, integer_byte_distances, NULL, 0},
    {"xor", 2, bits_xor, NULL, 0},
};

// Returns how many inputs the form takes.
static unsigned choose_form(Decoder *decoder, SimOp *op, const char *opcode) {
  for (const Form *form = forms; form < forms + COUNT_OF(forms); form++) {
    if (strcmp(form->opcode, opcode) != 0)
      continue;
    op->scalar = is_floating(op->type) ? form->floating : form->integer;
    op->variant = form->variant;
    decoder->is_lacking |= !op->scalar;
    return form->inputs;
  }
  decoder->is_lacking = true;
  return 0;
}

void choose_update(Decoder *decoder, SimOp *op) {
  op->scalar = has(op, Q_CAS)    ? integer_swap_if_equal
               : has(op, Q_EXCH) ? bits_second
               : has(op, Q_INC)  ? integer_increment
               : has(op, Q_DEC)  ? integer_decrement
                                 : NULL;
  if (!op->scalar)
    choose_form(decoder, op,
                has(op, Q_ADD)   ? "add"
                : has(op, Q_MIN) ? "min"
                : has(op, Q_MAX) ? "max"
                : has(op, Q_AND) ? "and"
                : has(op, Q_OR)  ? "or"
                                 : "xor");
}

static uint8_t outcomes_of(const SimOp *op) {
  enum { L = IF_LESS, E = IF_EQUAL, G = IF_GREATER, U = IF_UNORDERED };
  static const uint8_t outcomes[QUALIFIER_COUNT] = {
      [Q_EQ] = E,          [Q_NE] = L | G,      [Q_LT] = L,      [Q_LE] = L | E,
      [Q_GT] = G,          [Q_GE] = G | E,      [Q_LO] = L,      [Q_LS] = L | E,
      [Q_HI] = G,          [Q_HS] = G | E,      [Q_EQU] = E | U, [Q_NEU] = L | G | U,
      [Q_LTU] = L | U,     [Q_LEU] = L | E | U, [Q_GTU] = G | U, [Q_GEU] = G | E | U,
      [Q_NUM] = L | E | G, [Q_NAN] = U};
  uint8_t result = 0;
  for (Qualifier qualifier = 0; qualifier < QUALIFIER_COUNT; qualifier++)
    result |= has(op, qualifier) ? outcomes[qualifier] : 0;
  return result;
}

// Each result has an operation of its own, and may replace an input only after all have read it.
static void emit_parts(Decoder *decoder, SimOp op) {
  SimOp part = op, move = op;
  RegisterSlot first = decoder->next_slot;
  part.output_count = move.output_count = move.input_count = 1;
  for (part.part = 0; part.part < op.output_count; part.part++) {
    part.out[0] = op.output_count > 1 ? decoder->next_slot++ : op.out[0];
    emit(decoder, part);
  }
  move.scalar = bits_move;
  for (unsigned i = 0; op.output_count > 1 && i < op.output_count; i++) {
    move.in[0] = first + (RegisterSlot)i;
    move.out[0] = op.out[i];
    emit(decoder, move);
  }
}

// With inputs that were made up, one real number is as good as another.
static bool may_give_any_result(const Decoder *decoder) {
  bool is_of_reals = false;
  EACH (name, decoder->instruction->qualifiers)
    is_of_reals |= !fnmatch("@(?(b)f[136]|?(u)e[0-9]m)*", *name, FNM_EXTMATCH);
  return is_of_reals && has_made_up_inputs(decoder) && decoder->instruction->has_result;
}

static void emit_zero(Decoder *decoder, const SimOp *like) {
  SimOp op = *like;
  decoder->is_lacking = false;
  op.scalar = bits_move;
  op.type = op.source_type = (SimType){TYPE_BITS, 64, false};
  op.in[0] = constant_slot(decoder, 0);
  op.input_count = op.output_count = 1;
  for (unsigned i = 0; i < like->output_count; i++) {
    op.out[0] = like->out[i];
    emit(decoder, op);
  }
}

void decode_arithmetic(Decoder *decoder, SimOp op) {
  const char *opcode = decoder->instruction->opcode;
  if (!strcmp(opcode, "createpolicy")) {
    decoder->is_lacking = false;
    add_outputs(decoder, &op, operand_at(decoder, 0));
    op.scalar = bits_move;
    emit(decoder, op);
    return;
  }
  unsigned inputs = choose_form(decoder, &op, opcode);
  if (op.scalar == bits_compare) {
    op.variant = outcomes_of(&op);
    op.type = strcmp(opcode, "setp") ? op.type : (SimType){TYPE_BITS, 1, false};
    inputs += has(&op, Q_AND) || has(&op, Q_OR) || has(&op, Q_XOR);
  }
  if (op.scalar == integer_byte_distances)
    decoder->is_lacking |= has(&op, Q_SAT) || (ptx_has_qualifier(decoder->instruction, "u32") &&
                                               ptx_has_qualifier(decoder->instruction, "s32"));
  inputs += op.scalar == convert && op.type.is_pair && !op.source_type.is_pair;
  if (op.type.kind >= TYPE_TENSOR_FLOAT || op.source_type.kind >= TYPE_TENSOR_FLOAT)
    op.scalar = convert_narrow;
  else
    decoder->is_lacking |= has(&op, Q_SATFINITE);
  decoder->is_lacking |=
      decoder->instruction->operands.count != 1 + inputs ||
      (op.scalar == bits_is_in_window && decoder->instruction->space >= PTX_SPACE_CONST);
  for (unsigned i = 1; i <= inputs; i++)
    add_input(decoder, &op, operand_at(decoder, i),
              op.scalar == bits_select_by_sign && i < inputs ? op.type : op.source_type);
  add_outputs(decoder, &op, operand_at(decoder, 0));
  if (op.scalar == bits_move && op.input_count + op.output_count > 2) {
    op.scalar = op.input_count > 1 ? bits_pack : bits_unpack;
    op.variant = op.input_count > 1 ? op.input_count : op.output_count;
  }
  if (decoder->is_lacking) {
    if (may_give_any_result(decoder))
      emit_zero(decoder, &op);
    return;
  }
  if (op.scalar == bits_rank_of_owner || op.scalar == bits_is_in_window)
    op.in[op.input_count++] = special_slot(decoder, "%cluster_ctarank");
  if (!fnmatch("@(add|sub|mad)c", opcode, FNM_EXTMATCH))
    op.in[op.input_count++] = decoder->carry;
  if (has(&op, Q_CC))
    op.out[op.output_count++] = decoder->carry;
  emit_parts(decoder, op);
}
