#include "verifier/watch/reads.h"

#include "verifier/watch/waits.h"

#include <stdlib.h>
#include <string.h>

// A compiler computes only a few cheap steps ahead of their test.
enum { DEEPEST_USE = 8, MOST_VISITS = 512 };

typedef enum {
  NEEDED_NEVER,
  NEEDED_IN_BRANCH, // After some branch, out of which a compiler does not move a load.
  NEEDED_SOMETIMES,
  NEEDED_IF,
  NEEDED_ALWAYS,
} NeedKind;

typedef struct {
  NeedKind kind;
  PtxOperand condition;
  size_t gate;
} Need;

typedef struct {
  Arena *arena;
  const Flow *flow;
  const RegisterUse *use;
  const Indices *readers;
  size_t load;
  bool may_be_hoisted; // Its address is known to be valid, wherever it is made.
  unsigned visits;
} Search;

static void add_reader(Arena *arena, Indices *readers, const PtxOperand *operand,
                       size_t statement) {
  if (is_register(operand))
    PUSH(arena, readers[operand->symbol->index], statement);
  EACH (part, operand->parts)
    add_reader(arena, readers, part, statement);
}

Indices *find_readers(Arena *arena, const PtxFunction *function) {
  Indices *readers = NEW_ARRAY(arena, Indices, function->symbols.count);
  for (size_t i = 0; i < function->statements.count; i++) {
    const PtxInstruction *instruction = &function->statements.items[i].instruction;
    if (instruction->guard)
      add_reader(arena, readers, instruction->guard, i);
    for (size_t at = instruction->has_result; at < instruction->operands.count; at++)
      add_reader(arena, readers, &instruction->operands.items[at], i);
  }
  return readers;
}

static const PtxInstruction *instruction_at(const Search *search, size_t statement) {
  return &search->flow->function->statements.items[statement].instruction;
}

static bool is_needed(Need need) {
  return need.kind == NEEDED_ALWAYS || need.kind == NEEDED_IN_BRANCH;
}

// One condition that is enough stands for several.
static Need either(Need a, Need b) {
  if (a.kind == NEEDED_IF && b.kind == NEEDED_IF && a.condition.symbol == b.condition.symbol &&
      a.condition.negated != b.condition.negated)
    return (Need){.kind = NEEDED_ALWAYS};
  return b.kind > a.kind ? b : a;
}

static bool runs_each_turn(const Search *search, const FlowLoop *loop, size_t block) {
  bool *is_seen = zeroed(search->flow->blocks.count * sizeof(bool));
  Indices open = {0};
  bool is_passed_by = false;
  if (block != loop->header)
    PUSH(search->arena, open, loop->header);
  while (open.count && !is_passed_by) {
    const FlowBlock *from = &search->flow->blocks.items[open.items[--open.count]];
    EACH (next, from->successors) {
      is_passed_by |= *next == loop->header;
      if (*next != block && !is_seen[*next] && loop_holds(search->flow, loop, *next))
        PUSH(search->arena, open, *next);
      is_seen[*next] = true;
    }
  }
  free(is_seen);
  return !is_passed_by;
}

// Finds the predicate without which the result does not depend on the register.
static bool find_condition(const PtxInstruction *instruction, const PtxSymbol *symbol,
                           PtxOperand *condition) {
  const PtxOperand *operands = instruction->operands.items;
  bool is_select = !strcmp(instruction->opcode, "selp") && instruction->operands.count == 4;
  bool is_logic = instruction->bits == 1 && instruction->operands.count == 3 &&
                  (!strcmp(instruction->opcode, "and") || !strcmp(instruction->opcode, "or"));
  if ((!is_select && !is_logic) || operands[1].symbol == operands[2].symbol ||
      (is_select && operands[3].symbol == symbol))
    return false;
  bool is_first = operands[1].symbol == symbol;
  *condition = operands[is_select ? 3 : 1 + is_first];
  condition->negated ^= is_select ? !is_first : *instruction->opcode == 'o';
  return is_register(condition);
}

static Need need_of(Search *search, const PtxOperand *result, unsigned depth);

static Need need_at(Search *search, size_t statement, const PtxSymbol *symbol, unsigned depth) {
  const Flow *flow = search->flow;
  const PtxInstruction *instruction = instruction_at(search, statement);
  size_t block = flow->block_of[statement], own = flow->block_of[search->load];
  const FlowLoop *loop = flow->blocks.items[block].loop;
  if (block != own && !search->may_be_hoisted)
    return (Need){.kind = NEEDED_ALWAYS};
  bool is_in_later_loop = loop && !loop_holds(flow, loop, own);
  if (is_in_later_loop && ((loop->parent && !loop_holds(flow, loop->parent, own)) ||
                           !runs_each_turn(search, loop, block)))
    return (Need){.kind = NEEDED_SOMETIMES};
  Need need = {.kind = NEEDED_ALWAYS};
  bool computes = instruction->class == PTX_ARITHMETIC && instruction->has_result;
  if (computes && depth)
    need = need_of(search, instruction->operands.items, depth - 1);
  PtxOperand condition;
  if (computes && need.kind && find_condition(instruction, symbol, &condition))
    return is_needed(need) ? (Need){NEEDED_IF, condition, statement}
                           : (Need){.kind = NEEDED_SOMETIMES};
  if (need.kind == NEEDED_ALWAYS && block != own && !is_in_later_loop)
    need.kind = NEEDED_IN_BRANCH;
  return need;
}

static Need need_of(Search *search, const PtxOperand *result, unsigned depth) {
  Need need = {0};
  EACH (part, result->parts)
    need = either(need, need_of(search, part, depth));
  if (!is_register(result))
    return need;
  EACH (reader, search->readers[result->symbol->index]) {
    if (need.kind == NEEDED_ALWAYS || ++search->visits > MOST_VISITS)
      return (Need){.kind = NEEDED_ALWAYS};
    need = either(need, need_at(search, *reader, result->symbol, depth));
  }
  return need;
}

static bool has_fixed_address(const RegisterUse *use, const PtxOperand *operand) {
  const PtxInstruction *writer = only_writer(use, operand);
  if (!writer)
    return operand->symbol ? operand->symbol->kind == PTX_SYMBOL_VARIABLE
                           : operand->kind == PTX_OPERAND_NUMBER;
  return writer->class == PTX_ARITHMETIC && writer->operands.count == 2 &&
         !is_register(&writer->operands.items[1]) &&
         has_fixed_address(use, &writer->operands.items[1]);
}

static bool can_be_logged_at(const Search *search, size_t gate) {
  const PtxInstruction *load = instruction_at(search, search->load);
  const PtxSymbol *base = ptx_address(load)->parts.items->symbol;
  if (load->guard || gate < search->load ||
      search->flow->block_of[gate] != search->flow->block_of[search->load] ||
      (base && !is_visible_at(base, search->flow->function->statements.items[gate].begin)))
    return false;
  for (size_t i = search->load; i < gate; i++) {
    const PtxInstruction *between = instruction_at(search, i);
    bool is_plain = between->class == PTX_ARITHMETIC ||
                    (between->class <= PTX_STORE && between->class >= PTX_LOAD &&
                     between->order == PTX_ORDER_WEAK);
    if (!is_plain || (base && between->has_result && between->operands.items->symbol == base))
      return false;
  }
  return true;
}

// nvcc says so in a pragma before the load.
static uint32_t bytes_said_to_be_used(const WatchPlan *plan, const Flow *flow, size_t load) {
  static const char pragma[] = "used_bytes_mask ";
  const PtxStatement *statement = &flow->function->statements.items[load];
  size_t begin = load ? statement[-1].end : flow->function->body_begin;
  const char *found =
      memmem(plan->ptx.text + begin, statement->begin - begin, pragma, strlen(pragma));
  return found ? (uint32_t)strtoul(found + strlen(pragma), NULL, 0) : UINT32_MAX;
}

ReadUse use_of_read(Arena *arena, const WatchPlan *plan, const Flow *flow, const RegisterUse *use,
                    const Indices *readers, size_t load) {
  Search search = {arena, flow, use, readers, .load = load};
  const PtxInstruction *instruction = instruction_at(&search, load);
  search.may_be_hoisted = has_fixed_address(use, ptx_address(instruction)->parts.items);
  const PtxOperand *result = instruction->operands.items;
  size_t count = result->parts.count ? result->parts.count : 1;
  size_t width = bytes_accessed(instruction) / count;
  // Of a vector's elements, those that are needed most speak for it.
  Need best = {0};
  uint64_t used = 0;
  for (size_t i = 0; i < count; i++) {
    search.visits = 0;
    Need need =
        need_of(&search, result->parts.count ? &result->parts.items[i] : result, DEEPEST_USE);
    need.kind = is_needed(need) ? NEEDED_ALWAYS : need.kind;
    if (need.kind == NEEDED_IF && !can_be_logged_at(&search, need.gate))
      need.kind = search.may_be_hoisted ? NEEDED_SOMETIMES : NEEDED_ALWAYS;
    bool is_alike = need.kind == best.kind &&
                    (need.kind != NEEDED_IF || (need.condition.symbol == best.condition.symbol &&
                                                need.condition.negated == best.condition.negated));
    used = need.kind > best.kind ? 0 : used;
    if (need.kind > best.kind || is_alike)
      used |= ((UINT64_C(1) << width) - 1) << i * width;
    best = need.kind > best.kind ? need : best;
  }
  ReadUse read = {~((uint32_t)used & bytes_said_to_be_used(plan, flow, load)),
                  best.kind == NEEDED_SOMETIMES, .gate = best.gate};
  if (best.kind == NEEDED_IF)
    read.condition = memcpy(NEW(arena, PtxOperand), &best.condition, sizeof best.condition);
  return read;
}
