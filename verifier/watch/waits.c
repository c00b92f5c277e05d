// Finds what decides each loop's exit: a backward slice, through data and control, that stays
// inside the loop. The registers that enter the slice from an earlier turn or from memory are the
// loop's state. A thread whose state stays the same is waiting, however busy it looks.
#include "verifier/watch/waits.h"

#include <string.h>

typedef struct {
  Arena *arena, *scratch;
  const CallGraph *calls;
  const Flow *flow;
  const Indices *writers; // For each symbol, the statements that write it.
  FlowLoop *loop;
  size_t probe_at;

  bool *in_loop, *has_block; // For each block.
  bool *has_statement, *has_symbol;
  Indices pending;  // Statements whose inputs have yet to be added.
  Indices members;  // All statements of the slice.
  Registers *state; // Where new state goes.
} Slice;

bool is_visible_at(const PtxSymbol *symbol, size_t byte) {
  return symbol->visible_begin <= byte && byte <= symbol->visible_end;
}

static const PtxInstruction *instruction_at(const Slice *slice, size_t statement) {
  return &slice->flow->function->statements.items[statement].instruction;
}

static bool in_loop(const Slice *slice, size_t statement) {
  return slice->in_loop[slice->flow->block_of[statement]];
}

static void collect_symbols(Arena *arena, const PtxOperand *operand, Registers *symbols) {
  const PtxSymbol *symbol = operand->symbol;
  if (symbol && !symbol->in_module && symbol->kind != PTX_SYMBOL_LABEL)
    PUSH(arena, *symbols, symbol);
  EACH (part, operand->parts)
    collect_symbols(arena, part, symbols);
}

// The parameters of a call are followed like registers.
static bool writes_first_operand(const PtxInstruction *instruction) {
  return instruction->has_result ||
         (instruction->class == PTX_STORE && instruction->space == PTX_SPACE_PARAM &&
          instruction->operands.count);
}

static Registers inputs_of(Arena *arena, const PtxInstruction *instruction) {
  Registers inputs = {0};
  if (instruction->guard)
    collect_symbols(arena, instruction->guard, &inputs);
  for (size_t i = writes_first_operand(instruction); i < instruction->operands.count; i++)
    collect_symbols(arena, &instruction->operands.items[i], &inputs);
  return inputs;
}

static Indices *find_writers(Arena *arena, const PtxFunction *function) {
  Indices *writers = NEW_ARRAY(arena, Indices, function->symbols.count);
  for (size_t i = 0; i < function->statements.count; i++) {
    const PtxInstruction *instruction = &function->statements.items[i].instruction;
    Registers results = {0};
    if (writes_first_operand(instruction))
      collect_symbols(arena, instruction->operands.items, &results);
    EACH (result, results)
      PUSH(arena, writers[(*result)->index], i);
  }
  return writers;
}

// Whether the result can differ although the thread's own registers do not.
static bool looks_outside(const PtxInstruction *instruction) {
  if (instruction->class == PTX_LOAD)
    return instruction->space != PTX_SPACE_PARAM && instruction->space != PTX_SPACE_CONST;
  return instruction->class != PTX_ARITHMETIC && instruction->has_result;
}

// For each block, whether a turn can end from there without passing `avoided`.
static bool *can_avoid(const Slice *slice, Arena *arena, size_t avoided) {
  const Flow *flow = slice->flow;
  bool *avoids = NEW_ARRAY(arena, bool, flow->blocks.count);
  Indices reached = {0};
  EACH (block, slice->loop->blocks) {
    EACH (successor, flow->blocks.items[*block].successors)
      avoids[*block] |= *block != avoided && *successor == slice->loop->header;
    if (avoids[*block])
      PUSH(arena, reached, *block);
  }
  while (reached.count) {
    size_t block = reached.items[--reached.count];
    EACH (predecessor, flow->blocks.items[block].predecessors) {
      if (slice->in_loop[*predecessor] && *predecessor != avoided && !avoids[*predecessor]) {
        avoids[*predecessor] = true;
        PUSH(arena, reached, *predecessor);
      }
    }
  }
  return avoids;
}

static bool runs_each_turn(const Slice *slice, size_t statement) {
  Arena scratch = {0};
  bool skipped = can_avoid(slice, &scratch, slice->flow->block_of[statement])[slice->loop->header];
  arena_free(&scratch);
  return !skipped && !instruction_at(slice, statement)->guard;
}

static void add_statement(Slice *slice, size_t statement) {
  if (slice->has_statement[statement])
    return;
  slice->has_statement[statement] = true;
  PUSH(slice->scratch, slice->pending, statement);
  PUSH(slice->scratch, slice->members, statement);
}

// A branch controls a block if one way must lead there within the turn, and another need not.
static void add_controlling_branches(Slice *slice, size_t controlled) {
  if (slice->has_block[controlled])
    return;
  slice->has_block[controlled] = true;
  Arena scratch = {0};
  const bool *avoids = can_avoid(slice, &scratch, controlled);
  EACH (block, slice->loop->blocks) {
    bool must = false, need_not = false;
    EACH (successor, slice->flow->blocks.items[*block].successors) {
      bool way_avoids = *successor == slice->loop->header || avoids[*successor];
      must |= slice->in_loop[*successor] && !way_avoids;
      need_not |= way_avoids;
    }
    if (must && need_not)
      add_statement(slice, slice->flow->blocks.items[*block].end - 1);
  }
  arena_free(&scratch);
}

// What comes out of an asm block's own scope stands in for the registers inside it.
static bool has_hidden_input(const Slice *slice, const PtxInstruction *instruction) {
  Registers inputs = inputs_of(slice->scratch, instruction);
  EACH (input, inputs)
    if (!is_visible_at(*input, slice->probe_at))
      return true;
  return false;
}

static void add_symbol(Slice *slice, const PtxSymbol *symbol) {
  if (slice->has_symbol[symbol->index])
    return;
  slice->has_symbol[symbol->index] = true;
  bool inside = false, enters = false;
  EACH (writer, slice->writers[symbol->index]) {
    const PtxInstruction *instruction = instruction_at(slice, *writer);
    enters |= !in_loop(slice, *writer) || looks_outside(instruction) ||
              has_hidden_input(slice, instruction);
    if (in_loop(slice, *writer)) {
      inside = true;
      add_statement(slice, *writer);
    }
  }
  if (inside && enters && symbol->kind == PTX_SYMBOL_REGISTER && symbol->length == 1 &&
      is_visible_at(symbol, slice->probe_at))
    PUSH(slice->arena, *slice->state, symbol);
}

static void close_slice(Slice *slice) {
  while (slice->pending.count) {
    size_t statement = slice->pending.items[--slice->pending.count];
    Registers inputs = inputs_of(slice->scratch, instruction_at(slice, statement));
    EACH (input, inputs)
      add_symbol(slice, *input);
    add_controlling_branches(slice, slice->flow->block_of[statement]);
  }
}

// The one statement of the loop that writes the operand, or SIZE_MAX.
static size_t only_writer(const Slice *slice, const PtxSymbol *symbol, size_t *count) {
  size_t found = SIZE_MAX;
  *count = 0;
  if (!symbol || symbol->in_module)
    return found;
  EACH (writer, slice->writers[symbol->index]) {
    if (in_loop(slice, *writer)) {
      found = *writer;
      ++*count;
    }
  }
  return *count == 1 ? found : SIZE_MAX;
}

static bool is_fixed_step(const Slice *slice, const PtxOperand *operand) {
  size_t writers;
  only_writer(slice, operand->symbol, &writers);
  return operand->kind == PTX_OPERAND_NUMBER ? operand->value != 0 : writers == 0;
}

// Follows moves and fixed steps back from a register. It is a counter if they lead round to itself.
static bool is_counter(const Slice *slice, const PtxSymbol *counter) {
  enum { LONGEST_CHAIN = 32 };
  const PtxSymbol *symbol = counter;
  bool steps = false;
  for (int i = 0; i < LONGEST_CHAIN; i++) {
    size_t count, writer = only_writer(slice, symbol, &count);
    if (writer == SIZE_MAX || !runs_each_turn(slice, writer))
      return false;
    const PtxInstruction *instruction = instruction_at(slice, writer);
    const PtxOperand *operands = instruction->operands.items;
    bool adds = (!strcmp(instruction->opcode, "add") || !strcmp(instruction->opcode, "sub")) &&
                instruction->operands.count == 3;
    bool moves = !strcmp(instruction->opcode, "mov") && instruction->operands.count == 2;
    if (moves || (adds && is_fixed_step(slice, &operands[2])))
      symbol = operands[1].symbol;
    else if (adds && is_fixed_step(slice, &operands[1]))
      symbol = operands[2].symbol;
    else
      return false;
    steps |= adds;
    if (symbol == counter)
      return steps;
  }
  return false;
}

// A read of each turn tells most, and of those a weak one, since it alone can be stale.
static void consider_poll(const Slice *slice, size_t statement) {
  Waiting *waiting = &slice->loop->waiting;
  const PtxInstruction *instruction = instruction_at(slice, statement);
  if (!ptx_address(instruction) || instruction->space == PTX_SPACE_LOCAL)
    return;
  bool each_turn = runs_each_turn(slice, statement);
  if (!waiting->poll || each_turn > waiting->polls_each_turn ||
      (each_turn && instruction->order == PTX_ORDER_WEAK)) {
    waiting->poll = &slice->flow->function->statements.items[statement];
    waiting->polls_each_turn = each_turn;
  }
}

static bool stays_in_block(const PtxInstruction *instruction) {
  return instruction->class == PTX_BARRIER || instruction->class == PTX_COLLECTIVE ||
         instruction->class == PTX_MBARRIER || instruction->space == PTX_SPACE_SHARED ||
         instruction->space == PTX_SPACE_SHARED_CLUSTER;
}

static void slice_exits(Slice *slice) {
  Waiting *waiting = &slice->loop->waiting;
  EACH (index, slice->loop->blocks) {
    const FlowBlock *block = &slice->flow->blocks.items[*index];
    if (exits_loop(slice->flow, slice->loop, *index))
      add_statement(slice, block->end - 1);
    for (size_t i = block->first; i < block->end; i++)
      if (instruction_at(slice, i)->class == PTX_CALL &&
          call_effects(slice->calls, instruction_at(slice, i)).may_end_thread)
        add_statement(slice, i);
  }
  waiting->has_exit = slice->members.count;
  slice->state = &waiting->exit_state;
  close_slice(slice);

  waiting->is_closed = waiting->polls_only_shared = true;
  EACH (member, slice->members) {
    const PtxInstruction *instruction = instruction_at(slice, *member);
    waiting->advances |= reads_clock(instruction);
    if (looks_outside(instruction) || instruction->class == PTX_CALL) {
      waiting->is_closed = false;
      waiting->polls_only_shared &= stays_in_block(instruction);
      consider_poll(slice, *member);
    }
  }
  EACH (symbol, waiting->exit_state)
    waiting->advances |= is_counter(slice, *symbol);
}

static bool writes_memory(const PtxInstruction *instruction) {
  PtxClass class = instruction->class;
  return (class == PTX_STORE && instruction->space != PTX_SPACE_PARAM) || class == PTX_ATOMIC ||
         class == PTX_REDUCTION || class == PTX_MBARRIER || class == PTX_ASYNCHRONOUS ||
         class == PTX_UNKNOWN;
}

static bool is_effect(const PtxInstruction *instruction) {
  if (instruction->class == PTX_LOAD)
    return instruction->order != PTX_ORDER_WEAK;
  return instruction->class != PTX_ARITHMETIC && instruction->class != PTX_BRANCH &&
         !ends_thread_or_function(instruction);
}

static void slice_effects(Slice *slice) {
  Waiting *waiting = &slice->loop->waiting;
  EACH (index, slice->loop->blocks) {
    const FlowBlock *block = &slice->flow->blocks.items[*index];
    for (size_t i = block->first; i < block->end; i++) {
      const PtxInstruction *instruction = instruction_at(slice, i);
      if (!instruction->opcode)
        continue;
      bool is_call = instruction->class == PTX_CALL;
      waiting->has_effects |= is_effect(instruction);
      waiting->may_refresh |= is_call || instruction->order >= PTX_ORDER_ACQUIRE;
      waiting->hides_state |= is_call && call_effects(slice->calls, instruction).hides_state;
      if (is_call || writes_memory(instruction))
        add_statement(slice, i);
    }
  }
  slice->state = &waiting->effect_state;
  close_slice(slice);
}

static void analyse_loop(Slice slice, FlowLoop *loop) {
  Arena scratch = {0};
  const Flow *flow = slice.flow;
  slice.scratch = &scratch;
  slice.loop = loop;
  slice.probe_at = block_entry(flow, loop->header);
  slice.in_loop = NEW_ARRAY(&scratch, bool, flow->blocks.count);
  slice.has_block = NEW_ARRAY(&scratch, bool, flow->blocks.count);
  slice.has_statement = NEW_ARRAY(&scratch, bool, flow->function->statements.count);
  slice.has_symbol = NEW_ARRAY(&scratch, bool, flow->function->symbols.count);
  EACH (block, loop->blocks)
    slice.in_loop[*block] = true;
  slice_exits(&slice);
  if (!loop->waiting.advances)
    slice_effects(&slice);
  arena_free(&scratch);
}

void analyse_waits(Arena *arena, const CallGraph *calls, Flow *flow) {
  if (!flow->loops.count)
    return;
  Arena scratch = {0};
  Slice shared = {.arena = arena,
                  .calls = calls,
                  .flow = flow,
                  .writers = find_writers(&scratch, flow->function)};
  EACH (loop, flow->loops)
    analyse_loop(shared, *loop);
  arena_free(&scratch);
}
