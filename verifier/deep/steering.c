// Finds the arguments that decide the branches at which all runs have turned away from a probe.
#include "verifier/deep/rig.h"
#include "verifier/watch/operations.h"

#include <string.h>

// Follows values back from those branches, the nearest first.
typedef struct {
  Arena *arena;
  const MadeUpLaunch *inputs;
  const PtxFunction *function;
  RegisterUse use;
  Indices *writers;  // For each register, the statements.
  bool *is_followed; // For each register.
  bool shortens;     // No run has ended, so what was taken for a stride may bound a loop.
  Registers open;
  Changes changes;
} Slice;

static void add_writer(Slice *slice, const PtxOperand *result, size_t statement) {
  if (is_register(result))
    PUSH(slice->arena, slice->writers[result->symbol->index], statement);
  EACH (part, result->parts)
    add_writer(slice, part, statement);
}

static void follow(Slice *slice, const PtxOperand *operand) {
  if (is_register(operand) && !slice->is_followed[operand->symbol->index]) {
    slice->is_followed[operand->symbol->index] = true;
    PUSH(slice->arena, slice->open, operand->symbol);
  }
  EACH (part, operand->parts)
    follow(slice, part);
}

static bool is_compared_with_zero(const Slice *slice, const PtxSymbol *symbol) {
  EACH (statement, slice->function->statements) {
    const PtxInstruction *test = &statement->instruction;
    if (test->opcode && !strcmp(test->opcode, "setp") && test->operands.count == 3 &&
        test->operands.items[1].symbol == symbol &&
        test->operands.items[2].kind == PTX_OPERAND_NUMBER && !test->operands.items[2].value)
      return true;
  }
  return false;
}

bool lists_change(Changes changes, Change change) {
  EACH (known, changes)
    if (known->argument == change.argument && known->number == change.number)
      return true;
  return false;
}

static void add_once(Slice *slice, Change change) {
  if (!lists_change(slice->changes, change))
    PUSH(slice->arena, slice->changes, change);
}

static void add_change(Slice *slice, const Argument *argument, int64_t number) {
  add_once(slice, (Change){(size_t)(argument - slice->inputs->scenario.arguments.items), number});
}

// A size is never made 0, since a pipeline may count on running at least once.
static void add_changes(Slice *slice, const Argument *argument, const PtxSymbol *holder) {
  enum { LONGER = 8 };
  const MadeUpLaunch *inputs = slice->inputs;
  int64_t now = number_for_argument(&inputs->scenario, argument, inputs->size, inputs->takes_modes);
  if (is_pointer_argument(argument)) {
    if (is_compared_with_zero(slice, holder))
      add_change(slice, argument, 0);
    for (Filling filling = FILL_SPACED; argument->role != ARGUMENT_HAS_REALS && filling < FILLINGS;
         filling++)
      add_once(slice, (Change){ALL_BUFFERS, filling});
  } else if (argument->size == 1 && argument->role != ARGUMENT_IS_FIXED) {
    add_change(slice, argument, !now);
  } else if (argument->role == ARGUMENT_IS_MODE) {
    add_change(slice, argument, now == argument->number ? now + 1 : argument->number);
  } else if (argument->role == ARGUMENT_IS_SIZE) {
    add_change(slice, argument, 1);
    add_change(slice, argument, now * LONGER);
    add_change(slice, argument, now - 1);
  } else if (argument->role == ARGUMENT_IS_STRIDE && slice->shortens) {
    add_change(slice, argument, inputs->size);
  }
}

// The parameter that an address lies in, or NULL. Adds to the offset.
static const PtxSymbol *parameter_at(const Slice *slice, const PtxOperand *address,
                                     int64_t *offset) {
  *offset += address->value;
  if (!is_register(address))
    return address->symbol;
  const PtxInstruction *writer = only_writer(&slice->use, address);
  if (!writer || writer->class != PTX_ARITHMETIC)
    return NULL;
  const PtxOperand *operands = writer->operands.items;
  if (!strcmp(writer->opcode, "add") && operands[2].kind == PTX_OPERAND_NUMBER)
    *offset += operands[2].value;
  else if (writer->operands.count != 2)
    return NULL;
  return parameter_at(slice, &operands[1], offset);
}

static void note_parameter(Slice *slice, const PtxInstruction *load, const PtxSymbol *holder) {
  const PtxOperand *result = load->operands.items;
  int64_t offset = 0, size = load->bits / 8;
  const PtxSymbol *root = parameter_at(slice, ptx_address(load)->parts.items, &offset);
  for (size_t i = 0; i < result->parts.count && result->parts.items[i].symbol != holder; i++)
    offset += size;
  EACH (argument, slice->inputs->scenario.arguments)
    if (argument->parameter < slice->function->parameters.count &&
        slice->function->parameters.items[argument->parameter] == root &&
        argument->offset >= offset && argument->offset < offset + size)
      add_changes(slice, argument, holder);
}

static void follow_writers(Slice *slice, const PtxSymbol *symbol) {
  EACH (writer, slice->writers[symbol->index]) {
    const PtxInstruction *instruction = &slice->function->statements.items[*writer].instruction;
    if (instruction->class == PTX_LOAD && ptx_address(instruction))
      note_parameter(slice, instruction, symbol);
    if (instruction->guard)
      follow(slice, instruction->guard);
    for (size_t i = 1; i < instruction->operands.count; i++)
      follow(slice, &instruction->operands.items[i]);
  }
}

static void follow_guard(Slice *slice, const PtxStatement *statement) {
  if (statement->instruction.guard)
    follow(slice, statement->instruction.guard);
}

// Goes back from the probes' blocks to the first ones that were visited.
static void follow_branches(Slice *slice, const CodeReach *reach, const Flow *flow) {
  bool *is_seen = NEW_ARRAY(slice->arena, bool, flow->blocks.count);
  Indices open = {0};
  Probes unreached = unreached_probes(reach);
  EACH (probe, unreached) {
    size_t block = block_of_probe(reach, *probe);
    if (block == SIZE_MAX)
      continue;
    if (reach->is_visited[block])
      follow_guard(slice, (*probe)->statement);
    else
      PUSH(slice->arena, open, block);
  }
  for (size_t i = 0; i < open.count; i++) {
    size_t block = open.items[i];
    if (is_seen[block])
      continue;
    is_seen[block] = true;
    if (reach->is_visited[block])
      follow_guard(slice, last_statement(flow, block));
    else
      EACH (earlier, flow->blocks.items[block].predecessors)
        PUSH(slice->arena, open, *earlier);
  }
}

Changes changes_to_try(const CodeReach *reach, const MadeUpLaunch *inputs, bool has_ended) {
  Arena *arena = reach->rig->arena;
  const PtxFunction *function = reach->entry->function;
  Slice slice = {arena,
                 inputs,
                 function,
                 find_register_use(arena, function),
                 NEW_ARRAY(arena, Indices, function->symbols.count),
                 .is_followed = NEW_ARRAY(arena, bool, function->symbols.count),
                 .shortens = !has_ended};
  for (size_t i = 0; i < function->statements.count; i++)
    if (function->statements.items[i].instruction.has_result)
      add_writer(&slice, function->statements.items[i].instruction.operands.items, i);
  follow_branches(&slice, reach, flow_of_kernel(reach->rig->module->plan, reach->entry));
  for (size_t i = 0; i < slice.open.count; i++)
    follow_writers(&slice, slice.open.items[i]);
  return slice.changes;
}

MadeUpLaunch with_change(Arena *arena, MadeUpLaunch inputs, Change change) {
  if (change.argument == ALL_BUFFERS) {
    inputs.filling = (Filling)change.number;
    return inputs;
  }
  Arguments changed = inputs.scenario.arguments;
  changed.items = NEW_ARRAY(arena, Argument, changed.count);
  changed.capacity = changed.count;
  memcpy(changed.items, inputs.scenario.arguments.items, changed.count * sizeof(Argument));
  Argument *argument = &changed.items[change.argument];
  inputs.changes =
      arena_printf(arena, "%s%s %s = %lld", inputs.changes ? inputs.changes : ", with",
                   inputs.changes ? "," : "", argument->name, (long long)change.number);
  argument->role = ARGUMENT_IS_FIXED;
  argument->number = change.number;
  inputs.scenario.arguments = changed;
  return inputs;
}
