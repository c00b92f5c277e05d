// Inline PTX. Each instruction lowers to what it does; registers and operands are local variables.
#include "analyzer/lower/lowering.h"
#include "common/ptx/ptx.h"

#include <string.h>

typedef struct {
  Lowering *lowering;
  CXCursor statement;
  Values operands; // The variable behind each $N.
  Map names;       // A variable for each register, and a block for each label.
  bool is_movable;
} Assembly;

static const Order orders[] = {ORDER_WEAK,    ORDER_RELAXED, ORDER_ACQUIRE,
                               ORDER_RELEASE, ORDER_ACQ_REL, ORDER_ACQ_REL};
static const Scope scopes[] = {SCOPE_THREAD, SCOPE_BLOCK, SCOPE_CLUSTER, SCOPE_DEVICE,
                               SCOPE_SYSTEM};

typedef struct {
  const char *word;
  unsigned meaning;
} Word;

static Value *register_of(Assembly *assembly, const PtxOperand *operand) {
  if (operand->kind == PTX_OPERAND_ASM)
    return operand->asm_index < assembly->operands.count
               ? assembly->operands.items[operand->asm_index]
               : NULL;
  if (operand->kind != PTX_OPERAND_NAME)
    return NULL;
  void **slot = map_slot(assembly->lowering->graph->arena, &assembly->names, operand->text,
                         strlen(operand->text));
  if (!*slot)
    *slot = new_local(assembly->lowering, operand->text);
  return *slot;
}

static Block *block_of(Assembly *assembly, const PtxSymbol *label) {
  void **slot = map_slot(assembly->lowering->graph->arena, &assembly->names, &label, sizeof label);
  if (!*slot) {
    Block *block = new_block(assembly->lowering->graph);
    block->loop_place.span = span_of(assembly->lowering->parse, assembly->statement);
    *slot = block;
  }
  return *slot;
}

static Value *special_register(Assembly *assembly, const char *name) {
  static const char *const vectors[] = {"%tid.", "%ctaid.", "%ntid.", "%nctaid."};
  Graph *graph = assembly->lowering->graph;
  for (unsigned i = 0; i < COUNT_OF(vectors); i++) {
    size_t length = strlen(vectors[i]);
    if (!strncmp(name, vectors[i], length) && name[length] >= 'x' && name[length] <= 'z')
      return special(graph, i * AXES + (unsigned)(name[length] - 'x'));
  }
  Value *lane = special(graph, SPECIAL_LANE), *one = constant(graph, UNSIGNED_TYPE, 1);
  Value *own_bit = binary(graph, OP_SHL, UNSIGNED_TYPE, one, lane);
  Value *below = binary(graph, OP_SUB, UNSIGNED_TYPE, own_bit, one);
  Value *up_to = binary(graph, OP_OR, UNSIGNED_TYPE, own_bit, below);
  if (!strcmp(name, "%laneid"))
    return lane;
  if (!strcmp(name, "%warpid"))
    return special(graph, SPECIAL_WARP);
  if (!strcmp(name, "%lanemask_eq"))
    return own_bit;
  if (!strcmp(name, "%lanemask_lt"))
    return below;
  if (!strcmp(name, "%lanemask_le"))
    return up_to;
  if (!strcmp(name, "%lanemask_ge") || !strcmp(name, "%lanemask_gt"))
    return binary(graph, OP_XOR, UNSIGNED_TYPE, strstr(name, "_ge") ? below : up_to,
                  constant(graph, UNSIGNED_TYPE, ALL_LANES));
  if (strstr(name, "clock") || strstr(name, "globaltimer"))
    return emit(assembly->lowering, assembly->statement, OP_CLOCK, INDEX_TYPE, 0, NULL);
  Value *source = special(graph, SPECIAL_BLOCK_INDEX);
  return mix(graph, name, UNSIGNED_TYPE, 1, &source);
}

static Value *read_register(Assembly *assembly, const PtxOperand *operand) {
  Graph *graph = assembly->lowering->graph;
  if (operand->kind == PTX_OPERAND_NUMBER)
    return constant(graph, INDEX_TYPE, operand->value);
  if (operand->kind == PTX_OPERAND_NAME && !operand->symbol &&
      (*operand->text == '%' || *operand->text == REPAIRED_PERCENT_SIGN))
    return special_register(assembly, arena_printf(graph->arena, "%%%s", operand->text + 1));
  Value *variable = register_of(assembly, operand);
  if (variable) {
    Value *value = load_local(assembly->lowering, variable, OTHER_TYPE);
    if (operand->value)
      value = indexed(graph, OP_OFFSET, value, constant(graph, INDEX_TYPE, operand->value), 1);
    return operand->negated ? negation(graph, value) : value;
  }
  Values parts = {0};
  EACH (part, operand->parts) {
    Value *value = read_register(assembly, part);
    PUSH(graph->arena, parts, value);
  }
  return parts.count == 1 ? parts.items[0]
                          : mix(graph, "vector", OTHER_TYPE, (unsigned)parts.count, parts.items);
}

static void write_register(Assembly *assembly, const PtxOperand *operand, Value *value) {
  Graph *graph = assembly->lowering->graph;
  Value *variable = register_of(assembly, operand);
  if (variable)
    store_local(assembly->lowering, variable, value);
  for (size_t i = 0; i < operand->parts.count; i++) {
    bool is_whole = operand->parts.count == 1 || (operand->kind == PTX_OPERAND_PAIR && !i);
    write_register(assembly, &operand->parts.items[i],
                   is_whole ? value
                            : member_of(graph, value, constant(graph, INDEX_TYPE, (int64_t)i)));
  }
}

static Values read_inputs(Assembly *assembly, const PtxInstruction *instruction) {
  Values inputs = {0};
  for (size_t i = instruction->has_result; i < instruction->operands.count; i++) {
    Value *value = read_register(assembly, &instruction->operands.items[i]);
    PUSH(assembly->lowering->graph->arena, inputs, value);
  }
  return inputs;
}

static Type result_type(const PtxInstruction *instruction) {
  Type type = OTHER_TYPE;
  EACH (qualifier, instruction->qualifiers) {
    char letter = **qualifier, digit = (*qualifier)[1];
    if (!strcmp(*qualifier, "pred"))
      return BOOL_TYPE;
    if (strchr("sub", letter) && digit >= '1' && digit <= '9' && type.kind == TYPE_OTHER)
      type = (Type){TYPE_INTEGER, instruction->bits < 64 ? (uint8_t)instruction->bits : 64,
                    letter == 's'};
  }
  return type;
}

static const Word *qualifier_among(const PtxInstruction *instruction, const Word *words) {
  while (words->word && !ptx_has_qualifier(instruction, words->word))
    words++;
  return words;
}

static Value *lower_comparison(Graph *graph, const PtxInstruction *instruction, Values inputs) {
  enum { ORDERED = 1, SWAPS = 2, NEGATES = 4 };
  static const Word tests[] = {{"eq", 0},
                               {"ne", NEGATES},
                               {"lt", ORDERED},
                               {"lo", ORDERED},
                               {"gt", ORDERED | SWAPS},
                               {"hi", ORDERED | SWAPS},
                               {"ge", ORDERED | NEGATES},
                               {"hs", ORDERED | NEGATES},
                               {"le", ORDERED | SWAPS | NEGATES},
                               {"ls", ORDERED | SWAPS | NEGATES},
                               {0}};
  const Word *test = qualifier_among(instruction, tests);
  if (!test->word || inputs.count != 2)
    return NULL;
  bool swaps = test->meaning & SWAPS;
  Value *result = binary(graph, test->meaning & ORDERED ? OP_LESS : OP_EQUAL, BOOL_TYPE,
                         inputs.items[swaps], inputs.items[!swaps]);
  return test->meaning & NEGATES ? negation(graph, result) : result;
}

// NULL for a form that is no combination of the IR's operations.
static Value *lower_integer_form(Graph *graph, const PtxInstruction *instruction, Type type,
                                 Values inputs) {
  const char *opcode = instruction->opcode;
  Value *const *in = inputs.items;
  if (inputs.count == 1 && !strcmp(opcode, "not"))
    return binary(graph, OP_XOR, type, in[0], constant(graph, type, -1));
  if (inputs.count == 1 && !strcmp(opcode, "neg"))
    return binary(graph, OP_SUB, type, constant(graph, type, 0), in[0]);
  if (inputs.count == 1 && (!strcmp(opcode, "popc") || !strcmp(opcode, "clz")))
    return unary(graph, *opcode == 'p' ? OP_POPCOUNT : OP_LEADING_ZEROS, UNSIGNED_TYPE, in[0]);
  if (inputs.count == 3 && !strcmp(opcode, "shf") && ptx_has_qualifier(instruction, "wrap"))
    return mix(graph, ptx_has_qualifier(instruction, "l") ? "funnelshift_l" : "funnelshift_r", type,
               3, in);
  bool adds = inputs.count == 3 && !strcmp(opcode, "mad");
  if (!adds && (inputs.count != 2 || strcmp(opcode, "mul") != 0))
    return NULL;
  type = ptx_has_qualifier(instruction, "wide") ? INDEX_TYPE : type;
  Value *product = ptx_has_qualifier(instruction, "hi") ? mix(graph, "mulhi", type, 2, in)
                                                        : binary(graph, OP_MUL, type, in[0], in[1]);
  return adds ? binary(graph, OP_ADD, type, product, in[2]) : product;
}

static Value *lower_arithmetic(Graph *graph, const PtxInstruction *instruction, Values inputs) {
  static const Word binaries[] = {{"add", OP_ADD}, {"sub", OP_SUB}, {"div", OP_DIV},
                                  {"rem", OP_REM}, {"shl", OP_SHL}, {"shr", OP_SHR},
                                  {"and", OP_AND}, {"or", OP_OR},   {"xor", OP_XOR},
                                  {"min", OP_MIN}, {"max", OP_MAX}};
  const char *opcode = instruction->opcode;
  Type type = result_type(instruction);
  Value *result = !strcmp(opcode, "setp") ? lower_comparison(graph, instruction, inputs) : NULL;
  if (inputs.count == 1 && (!strcmp(opcode, "mov") || !strcmp(opcode, "cvta") ||
                            (!strcmp(opcode, "cvt") && type.kind == TYPE_INTEGER)))
    result = inputs.items[0];
  if (inputs.count == 1 && !strcmp(opcode, "not") && type.kind == TYPE_BOOL)
    result = negation(graph, inputs.items[0]);
  if (inputs.count == 3 && !strcmp(opcode, "selp"))
    result = selection(graph, inputs.items[2], inputs.items[0], inputs.items[1]);
  if (!result && type.kind == TYPE_INTEGER)
    result = lower_integer_form(graph, instruction, type, inputs);
  bool is_plain = !result && inputs.count == 2 && type.kind != TYPE_OTHER;
  for (size_t i = 0; is_plain && i < COUNT_OF(binaries); i++)
    if (!strcmp(opcode, binaries[i].word))
      result = binary(graph, binaries[i].meaning, type, inputs.items[0], inputs.items[1]);
  return result ? result : mix(graph, opcode, type, (unsigned)inputs.count, inputs.items);
}

static Value *emit_here(Assembly *assembly, Op op, Type type, unsigned count,
                        Value *const *operands) {
  return emit(assembly->lowering, assembly->statement, op, type, count, operands);
}

static Value *lower_access(Assembly *assembly, const PtxInstruction *instruction, Values inputs) {
  static const Word updates[] = {
      {"cas", UPDATE_CAS}, {"exch", UPDATE_EXCHANGE}, {"add", UPDATE_ADD},
      {"inc", UPDATE_INC}, {"dec", UPDATE_DEC},       {"and", UPDATE_AND},
      {"or", UPDATE_OR},   {"xor", UPDATE_XOR},       {NULL, UPDATE_OTHER}};
  Op op = instruction->class == PTX_LOAD    ? OP_LOAD
          : instruction->class == PTX_STORE ? OP_STORE
                                            : OP_ATOMIC;
  Update update = op == OP_ATOMIC ? qualifier_among(instruction, updates)->meaning : UPDATE_OTHER;
  unsigned count = op == OP_LOAD ? 1 : update == UPDATE_CAS ? 3 : 2;
  if (inputs.count < count)
    return emit_here(assembly, OP_UNKNOWN, OTHER_TYPE, 0, NULL);
  Value *operands[] = {inputs.items[0], inputs.items[count - 1], inputs.items[count / 2]};
  Value *access = emit_here(assembly, op, result_type(instruction), count, operands);
  access->number = ptx_access_size(instruction);
  access->update = update;
  access->order = orders[instruction->order];
  access->scope = scopes[instruction->scope];
  PtxCache cache = instruction->cache;
  access->access =
      (instruction->is_volatile ? ACCESS_VOLATILE : 0U) |
      (assembly->is_movable ? ACCESS_MOVABLE_ASM : 0U) |
      (cache == PTX_CACHE_NC ? ACCESS_NON_COHERENT : 0U) |
      (cache == PTX_CACHE_CG || cache == PTX_CACHE_CV || cache == PTX_CACHE_WT ? ACCESS_BYPASSES_L1
                                                                               : 0U);
  return access;
}

static Value *lower_barrier(Assembly *assembly, const PtxInstruction *instruction, Values inputs) {
  Graph *graph = assembly->lowering->graph;
  bool is_for_cluster = instruction->scope == PTX_SCOPE_CLUSTER;
  Value *none = undefined(graph);
  bool votes = instruction->has_result && inputs.count;
  Value *operands[BARRIER_OPERANDS] = {votes ? LAST(inputs) : none,
                                       is_for_cluster
                                           ? constant(graph, INT_TYPE, CLUSTER_BARRIER_NUMBER)
                                       : inputs.count ? inputs.items[0]
                                                      : none,
                                       inputs.count > 1U + votes ? inputs.items[1] : none};
  bool is_counted = !is_number(operands[BARRIER_NUMBER], 0) || operands[BARRIER_COUNT] != none;
  Value *barrier =
      emit_here(assembly, OP_BARRIER, INT_TYPE, is_counted ? BARRIER_OPERANDS : votes, operands);
  barrier->name = is_counted ? COUNTED_BARRIER : NULL;
  barrier->scope = is_for_cluster ? SCOPE_CLUSTER : SCOPE_BLOCK;
  barrier->order = orders[instruction->order];
  barrier->number = !(instruction->effects & PTX_WAITS)     ? BARRIER_ARRIVE
                    : !(instruction->effects & PTX_ARRIVES) ? BARRIER_WAIT
                                                            : BARRIER_WHOLE;
  return barrier;
}

static Value *lower_collective(Assembly *assembly, const PtxInstruction *instruction,
                               Values inputs) {
  static const Collective kinds[] = {[PTX_SHUFFLE_INDEX] = COLLECTIVE_SHUFFLE,
                                     [PTX_SHUFFLE_UP] = COLLECTIVE_SHUFFLE_UP,
                                     [PTX_SHUFFLE_DOWN] = COLLECTIVE_SHUFFLE_DOWN,
                                     [PTX_SHUFFLE_XOR] = COLLECTIVE_SHUFFLE_XOR,
                                     [PTX_BALLOT] = COLLECTIVE_BALLOT,
                                     [PTX_VOTE] = COLLECTIVE_REDUCE,
                                     [PTX_MATCH] = COLLECTIVE_MATCH,
                                     [PTX_REDUCE] = COLLECTIVE_REDUCE,
                                     [PTX_ELECT] = COLLECTIVE_ELECT,
                                     [PTX_ACTIVE_MASK] = COLLECTIVE_ACTIVE_MASK,
                                     [PTX_MATRIX] = COLLECTIVE_OTHER};
  Graph *graph = assembly->lowering->graph;
  Value *none = undefined(graph);
  bool has_mask = inputs.count && ptx_has_qualifier(instruction, "sync");
  Value *operands[] = {has_mask ? LAST(inputs) : none, inputs.count ? inputs.items[0] : none,
                       inputs.count > 1 ? inputs.items[1] : none, none};
  if (instruction->collective == PTX_WARP_BARRIER) {
    Value *barrier = emit_here(assembly, OP_BARRIER, INT_TYPE, 1, operands);
    barrier->scope = SCOPE_WARP;
    return barrier;
  }
  if (instruction->collective == PTX_MATRIX) {
    operands[0] = constant(graph, UNSIGNED_TYPE, ALL_LANES);
    operands[1] = mix(graph, instruction->opcode, OTHER_TYPE, (unsigned)inputs.count, inputs.items);
    operands[2] = none;
  }
  // The upper bits of a shuffle's third input are the lane bits that stay within a segment.
  if (ptx_is_shuffle(instruction) && inputs.count > 2)
    operands[3] =
        binary(graph, OP_SUB, INT_TYPE, constant(graph, INT_TYPE, WARP_SIZE),
               binary(graph, OP_SHR, INT_TYPE, inputs.items[2], constant(graph, INT_TYPE, 8)));
  Value *collective =
      emit_here(assembly, OP_COLLECTIVE, result_type(instruction), COUNT_OF(operands), operands);
  collective->number = kinds[instruction->collective];
  return collective;
}

// The warp acts as one, and eight of its lanes name the rows of each matrix.
static Value *lower_matrix_access(Assembly *assembly, const PtxInstruction *instruction,
                                  Values inputs) {
  static const Word rows[] = {{"x2", 16}, {"x4", 32}, {NULL, 8}};
  Lowering *lowering = assembly->lowering;
  Graph *graph = lowering->graph;
  Value *row = address_of(lowering, as_value(undefined(graph)));
  Block *names_row = new_block(graph), *after = new_block(graph);
  lower_collective(assembly, instruction, (Values){0});
  branch(lowering, span_of(lowering->parse, assembly->statement),
         binary(graph, OP_LESS, BOOL_TYPE, special(graph, SPECIAL_LANE),
                constant(graph, UNSIGNED_TYPE, qualifier_among(instruction, rows)->meaning)),
         names_row, after);
  lowering->block = names_row;
  Value *access = lower_access(assembly, instruction, inputs);
  if (access->op == OP_LOAD)
    store_local(lowering, row, access);
  jump_and_enter(lowering, after);
  Value *loaded = load_local(lowering, row, OTHER_TYPE);
  return lower_collective(assembly, instruction, (Values){&loaded, 1, 1});
}

static const char *name_of_instruction(Arena *arena, const PtxInstruction *instruction) {
  return instruction->qualifiers.count
             ? arena_printf(arena, "%s.%s", instruction->opcode, instruction->qualifiers.items[0])
             : instruction->opcode;
}

static Value *lower_unmodelled(Assembly *assembly, const PtxInstruction *instruction,
                               Values inputs) {
  Arena *arena = assembly->lowering->graph->arena;
  if (instruction->class == PTX_UNKNOWN && !instruction->effects)
    return emit_here(assembly, OP_OPAQUE, OTHER_TYPE, (unsigned)inputs.count, inputs.items);
  bool may_order = instruction->effects & (PTX_ARRIVES | PTX_WAITS) ||
                   (instruction->class != PTX_UNKNOWN && instruction->class != PTX_MBARRIER);
  Value *result = emit_here(assembly, may_order ? OP_UNKNOWN : OP_OPAQUE, OTHER_TYPE, 0, NULL);
  result->name = name_of_instruction(arena, instruction);
  return result;
}

static Value *read_part(Assembly *assembly, const PtxInstruction *instruction, const PtxPart *parts,
                        size_t count) {
  for (size_t i = 0; i < count; i++)
    if (ptx_part(instruction, parts[i]))
      return read_register(assembly, ptx_part(instruction, parts[i]));
  return undefined(assembly->lowering->graph);
}

// What such work signals, other threads learn of only at an mbarrier. Expansion adds its accesses.
static Value *lower_async(Assembly *assembly, const PtxInstruction *instruction) {
  Graph *graph = assembly->lowering->graph;
  bool reduces = !strcmp(instruction->opcode, "red") || ptx_has_qualifier(instruction, "reduce");
  Value *operands[ASYNC_OPERANDS] = {
      read_part(assembly, instruction, (PtxPart[]){PTX_TO, PTX_LEFT_MATRIX, PTX_ON_MBARRIER}, 3),
      read_part(assembly, instruction, (PtxPart[]){PTX_FROM, PTX_RIGHT_MATRIX}, 2),
      read_part(assembly, instruction, (PtxPart[]){PTX_BYTES, PTX_NUMBER}, 2)};
  if (instruction->async == PTX_AWAIT_GROUPS && !instruction->operands.count)
    operands[ASYNC_NUMBER] = constant(graph, INT_TYPE, INT32_MAX);
  Value *work =
      emit_here(assembly, instruction->effects & (PTX_ARRIVES | PTX_WAITS) ? OP_UNKNOWN : OP_OPAQUE,
                OTHER_TYPE, ASYNC_OPERANDS, operands);
  work->async = instruction->async;
  work->queue = instruction->queue;
  work->update = reduces ? UPDATE_ADD : UPDATE_OTHER;
  work->name = name_of_instruction(graph->arena, instruction);
  return work;
}

static Value *lower_effect(Assembly *assembly, const PtxInstruction *instruction) {
  Graph *graph = assembly->lowering->graph;
  if (instruction->async && instruction->class != PTX_FENCE)
    return lower_async(assembly, instruction);
  Values inputs = read_inputs(assembly, instruction);
  switch (instruction->class) {
  case PTX_ARITHMETIC:
    return lower_arithmetic(graph, instruction, inputs);
  case PTX_HINT:
    return undefined(graph);
  case PTX_LOAD:
  case PTX_STORE:
  case PTX_ATOMIC:
  case PTX_REDUCTION:
    return (instruction->collective ? lower_matrix_access : lower_access)(assembly, instruction,
                                                                          inputs);
  case PTX_FENCE: {
    Value *fence = emit_here(assembly, OP_FENCE, OTHER_TYPE, 0, NULL);
    fence->order = orders[instruction->order];
    fence->scope = fence->order == ORDER_WEAK ? SCOPE_THREAD : scopes[instruction->scope];
    fence->async = instruction->async;
    fence->number = ptx_space_of_part(instruction, PTX_TO);
    return fence;
  }
  case PTX_BARRIER:
    return lower_barrier(assembly, instruction, inputs);
  case PTX_COLLECTIVE:
    return lower_collective(assembly, instruction, inputs);
  default:
    return lower_unmodelled(assembly, instruction, inputs);
  }
}

static void lower_instruction(Assembly *assembly, const PtxInstruction *instruction) {
  Lowering *lowering = assembly->lowering;
  const PtxOperand *destination = ptx_destination(instruction);
  if (instruction->class == PTX_BRANCH && destination && destination->symbol) {
    jump(lowering, block_of(assembly, destination->symbol));
  } else if (instruction->class == PTX_EXIT || instruction->class == PTX_TRAP) {
    end_path(lowering, instruction->class == PTX_EXIT ? END_EXIT : END_TRAP);
  } else {
    Value *result = lower_effect(assembly, instruction);
    if (!instruction->has_result || !instruction->operands.count)
      return;
    const PtxOperand *target = &instruction->operands.items[0];
    bool is_election = result->op == OP_COLLECTIVE && result->number == COLLECTIVE_ELECT;
    write_register(assembly, is_election && target->parts.count ? &LAST(target->parts) : target,
                   result);
  }
}

static void lower_ptx(Assembly *assembly, const PtxFunction *body) {
  Lowering *lowering = assembly->lowering;
  EACH (statement, body->statements) {
    if (statement->kind == PTX_STATEMENT_LABEL)
      jump_and_enter(lowering, block_of(assembly, statement->label));
    if (statement->kind != PTX_STATEMENT_INSTRUCTION)
      continue;
    const PtxOperand *guard = statement->instruction.guard;
    Block *taken = guard ? new_block(lowering->graph) : NULL,
          *after = guard ? new_block(lowering->graph) : NULL;
    if (guard) {
      branch(lowering, span_of(lowering->parse, assembly->statement),
             read_register(assembly, guard), taken, after);
      lowering->block = taken;
    }
    lower_instruction(assembly, &statement->instruction);
    if (guard)
      jump_and_enter(lowering, after);
  }
}

static bool clobbers_memory(Parse *parse, CXCursor statement) {
  for (unsigned i = 0; i < clang_Cursor_getGCCAssemblyNumClobbers(statement); i++)
    if (!strcmp(take_string(parse, clang_Cursor_getGCCAssemblyClobber(statement, i)), "memory"))
      return true;
  return false;
}

static void add_operand(Assembly *assembly, Value *value) {
  Value *variable = address_of(assembly->lowering, as_value(value));
  PUSH(assembly->lowering->graph->arena, assembly->operands, variable);
}

void lower_assembly(Lowering *lowering, CXCursor statement) {
  Parse *parse = lowering->parse;
  unsigned output_count = clang_Cursor_getGCCAssemblyNumOutputs(statement);
  bool is_compiler_barrier = clobbers_memory(parse, statement);
  Assembly assembly = {.lowering = lowering,
                       .statement = statement,
                       .is_movable = output_count && !is_compiler_barrier &&
                                     !clang_Cursor_isGCCAssemblyVolatile(statement)};
  Operand *outputs = NEW_ARRAY(parse->arena, Operand, output_count);
  CXString constraint;
  CXCursor expression;
  for (unsigned i = 0; clang_Cursor_getGCCAssemblyOutput(statement, i, &constraint, &expression);
       i++) {
    outputs[i] = lower_expression(lowering, expression);
    // Code that guards its only write with a predicate counts on the old value, even under "=".
    bool keeps_value =
        *take_string(parse, constraint) == '+' || address_root(outputs[i].value)->op == OP_LOCAL;
    add_operand(&assembly,
                keeps_value ? read_operand(lowering, outputs[i]) : undefined(lowering->graph));
  }
  for (unsigned i = 0; clang_Cursor_getGCCAssemblyInput(statement, i, &constraint, &expression);
       i++) {
    unsigned tied_to = (unsigned)(*take_string(parse, constraint) - '0');
    add_operand(&assembly, lower_value(lowering, expression));
    if (tied_to < assembly.operands.count && tied_to < 10)
      store_local(lowering, assembly.operands.items[tied_to],
                  load_local(lowering, LAST(assembly.operands), OTHER_TYPE));
  }
  PtxFunction body = {0};
  if (ptx_parse_inline(parse->arena,
                       take_string(parse, clang_Cursor_getGCCAssemblyTemplate(statement)), &body))
    emit(lowering, statement, OP_UNKNOWN, OTHER_TYPE, (unsigned)assembly.operands.count,
         assembly.operands.items)
        ->name = "asm that does not parse";
  else if (!body.statements.count && is_compiler_barrier)
    emit(lowering, statement, OP_FENCE, OTHER_TYPE, 0, NULL);
  else
    lower_ptx(&assembly, &body);
  for (unsigned i = 0; i < output_count && i < assembly.operands.count; i++)
    write_operand(lowering, outputs[i],
                  load_local(lowering, assembly.operands.items[i], OTHER_TYPE));
}
