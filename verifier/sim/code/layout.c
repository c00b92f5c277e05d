// Where variables lie, and what they hold at the start.
#include "verifier/sim/code/decoder.h"
#include "verifier/sim/protocol.h"
#include "verifier/watch/operations.h"

#include <stdlib.h>
#include <string.h>

uint32_t size_of_variable(const PtxSymbol *variable) {
  uint64_t size = variable->length * (variable->bits / 8);
  return size < INT32_MAX ? (uint32_t)size : INT32_MAX;
}

uint32_t place_variable(const PtxSymbol *variable, uint32_t *end) {
  uint32_t alignment = variable->alignment ? variable->alignment : variable->bits / 8;
  uint32_t start = alignment ? (*end + alignment - 1) / alignment * alignment : *end;
  *end = start + size_of_variable(variable);
  return start;
}

static uint32_t *offset_of(Arena *arena, Executable *executable, const PtxSymbol *symbol) {
  uint32_t **offset = (uint32_t **)map_slot(arena, &executable->offsets, &symbol, sizeof symbol);
  return *offset ? NULL : (*offset = NEW(arena, uint32_t));
}

// The arrays of open length all start after the others, as the strictest of them is aligned.
static void place_shared(Arena *arena, Executable *executable, const PtxOperand *operand,
                         bool is_open) {
  EACH (part, operand->parts)
    place_shared(arena, executable, part, is_open);
  const PtxSymbol *symbol = operand->symbol;
  if (!symbol || symbol->kind != PTX_SYMBOL_VARIABLE || symbol->space != PTX_SPACE_SHARED ||
      is_open != !symbol->length)
    return;
  uint32_t *offset = offset_of(arena, executable, symbol);
  if (offset)
    *offset = place_variable(symbol, &executable->shared_size);
}

static void place_all_shared(Arena *arena, Executable *executable, bool is_open) {
  EACH (index, executable->planned->reachable)
    EACH (statement, executable->module->plan->ptx.functions.items[*index].statements)
      EACH (operand, statement->instruction.operands)
        place_shared(arena, executable, operand, is_open);
}

// An update whose result is not used gives no order, where there is no fence.
static bool may_give_order(const SimModule *module, const PtxStatement *statement,
                           Watching watching) {
  const Probe *probe = module->watchlist.probes->items[watching.before];
  const PtxInstruction *instruction = &statement->instruction;
  if (watching.treatment == LOG_SAMPLE)
    return watching.after || probe->operation.roles ||
           (probe->operation.order != PTX_ORDER_WEAK && instruction->space != PTX_SPACE_GLOBAL);
  return watching.treatment == LOG_ALWAYS || watching.treatment == LOG_OPERANDS ||
         watching.treatment == LOG_MATRIX;
}

static bool has_plain_order(const SimModule *module, const PlannedKernel *kernel) {
  EACH (index, kernel->reachable) {
    const PtxFunction *function = &module->plan->ptx.functions.items[*index];
    const Watching *watchings =
        module->watchlist.statements ? module->watchlist.statements[*index] : NULL;
    for (size_t i = 0; watchings && i < function->statements.count; i++)
      if (may_give_order(module, &function->statements.items[i], watchings[i]))
        return false;
  }
  return true;
}

// Integer updates whose results are not used come to the same in any order.
static bool may_show_order(const SimModule *module, const RegisterUse *use,
                           const PtxInstruction *instruction) {
  if (instruction->async)
    return true;
  if (instruction->class == PTX_CALL) {
    const PtxFunction *callee = callee_of(&module->plan->calls, instruction);
    return !callee || !callee->has_body;
  }
  if (!is_shareable_access(instruction) || instruction->order == PTX_ORDER_WEAK ||
      instruction->space == PTX_SPACE_SHARED)
    return false;
  SimType type = {0};
  return instruction->class < PTX_ATOMIC || is_result_used(use, instruction) ||
         ptx_has_qualifier(instruction, "exch") || ptx_has_qualifier(instruction, "cas") ||
         !read_type(LAST(instruction->qualifiers), &type) || is_floating(type);
}

static bool has_lone_blocks(Arena *arena, const SimModule *module, const PlannedKernel *kernel) {
  EACH (index, kernel->reachable) {
    const PtxFunction *function = &module->plan->ptx.functions.items[*index];
    RegisterUse use = find_register_use(arena, function);
    EACH (statement, function->statements)
      if (statement->kind == PTX_STATEMENT_INSTRUCTION &&
          may_show_order(module, &use, &statement->instruction))
        return false;
  }
  return true;
}

Executable *lay_out_kernel(Arena *arena, SimModule *module, const PlannedKernel *kernel) {
  enum { WIDEST_ACCESS = 16 };
  Executable *executable = NEW(arena, Executable);
  *executable = (Executable){module,
                             kernel,
                             .shared_size = SIM_RESERVED_SHARED,
                             .has_plain_order = has_plain_order(module, kernel),
                             .has_lone_blocks = has_lone_blocks(arena, module, kernel),
                             .codes = NEW_ARRAY(arena, Code *, module->plan->ptx.functions.count)};
  EACH (parameter, kernel->function->parameters) {
    uint32_t start = place_variable(*parameter, &executable->parameter_size);
    *offset_of(arena, executable, *parameter) = start;
    PUSH(arena, executable->parameters, (Passed){0, start, size_of_variable(*parameter)});
  }
  place_all_shared(arena, executable, false);
  executable->shared_size =
      (executable->shared_size + WIDEST_ACCESS - 1) / WIDEST_ACCESS * WIDEST_ACCESS;
  place_all_shared(arena, executable, true);
  EACH (variable, module->plan->ptx.variables) {
    uint32_t *offset = map_get(&executable->offsets, variable, sizeof *variable);
    if (offset && !(*variable)->length)
      *offset = executable->shared_size;
  }
  return executable;
}

bool find_address(const SimModule *module, const char *name, uint64_t *address) {
  const uint64_t *variable = map_get(&module->variables, name, strlen(name));
  const PtxFunction *function = map_get(&module->plan->calls.by_name, name, strlen(name));
  if (variable)
    *address = *variable;
  else if (function)
    *address = address_in(IN_FUNCTIONS, (uint64_t)(function - module->plan->ptx.functions.items));
  return variable || function;
}

uint64_t number_as(const PtxOperand *number, SimType type) {
  const char *text = number->text;
  SimType written = {TYPE_FLOAT, strchr("fF", text[1]) ? 32 : 64, false};
  bool is_exact = text[0] == '0' && text[1] && strchr("fFdD", text[1]);
  if (is_exact && is_floating(type) && written.bits != type.bits)
    return float_bits(type, float_value(&(SimOp){0}, written, (uint64_t)number->value));
  if (is_exact || !is_floating(type))
    return (uint64_t)number->value;
  return float_bits(type, number->negated || number->value < 0 ? -strtod(text, NULL)
                                                               : strtod(text, NULL));
}

// A number, a name, generic(name) + offset, or MASK(address) for one byte of an address.
static bool evaluate(const SimModule *module, const PtxOperand *operand, SimType type,
                     uint64_t *value) {
  const PtxOperand *parts = operand->parts.items;
  if (operand->kind == PTX_OPERAND_NUMBER) {
    *value = number_as(operand,
                       strchr(operand->text, '.') ? (SimType){TYPE_FLOAT, type.bits, false} : type);
    return true;
  }
  if (operand->kind == PTX_OPERAND_NAME) {
    bool is_found = find_address(module, operand->text, value);
    *value += (uint64_t)operand->value;
    return is_found;
  }
  if (operand->kind != PTX_OPERAND_EXPRESSION || parts[1].parts.count != 1 ||
      !evaluate(module, parts[1].parts.items, type, value))
    return false;
  for (size_t i = 2; i < operand->parts.count; i++)
    *value += (uint64_t)parts[i].value;
  if (parts[0].kind == PTX_OPERAND_NUMBER && parts[0].value)
    *value >>= __builtin_ctzll((uint64_t)parts[0].value);
  return true;
}

static bool fill(const SimModule *module, PtxOperands values, SimType type, char **at,
                 const char *end) {
  EACH (operand, values) {
    uint64_t value = 0;
    if (operand->kind == PTX_OPERAND_VECTOR) {
      if (!fill(module, operand->parts, type, at, end))
        return false;
      continue;
    }
    if (*at >= end || !evaluate(module, operand, type, &value))
      return false;
    memcpy(*at, &value, type.bits / 8);
    *at += type.bits / 8;
  }
  return true;
}

const char *initialize_variable(const SimModule *module, const PtxSymbol *variable, char *bytes) {
  Arena scratch = {0};
  PtxOperands values = {0};
  bool is_done = !variable->initializer ||
                 (variable->bits <= 64 &&
                  !ptx_parse_initializer(&scratch, &module->plan->ptx, variable, &values) &&
                  fill(module, values, (SimType){TYPE_BITS, (uint8_t)variable->bits, false}, &bytes,
                       bytes + size_of_variable(variable)));
  arena_free(&scratch);
  return is_done ? NULL : "its initial value cannot be read";
}
