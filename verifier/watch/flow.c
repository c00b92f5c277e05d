// Loops are found as in Havlak, "Nesting of reducible and irreducible loops", so that every cycle
// passes a header, even one that a goto enters from the side.
#include "verifier/watch/flow.h"

bool ends_thread_or_function(const PtxInstruction *instruction) {
  return instruction->class == PTX_RETURN || instruction->class == PTX_EXIT ||
         instruction->class == PTX_TRAP;
}

static bool is_label(const PtxOperand *operand) {
  return operand && operand->symbol && operand->symbol->kind == PTX_SYMBOL_LABEL;
}

// The statements that a branch can go to. An indexed branch names a list of them.
static Indices branch_targets(Arena *arena, const PtxFunction *function,
                              const PtxInstruction *instruction) {
  Indices targets = {0};
  const PtxOperand *destination = ptx_destination(instruction);
  if (instruction->class != PTX_BRANCH || !is_label(destination))
    return targets;
  size_t label = destination->symbol->statement;
  const PtxStatement *list = &function->statements.items[label + 1];
  if (label + 1 == function->statements.count || list->kind != PTX_STATEMENT_BRANCH_TARGETS) {
    PUSH(arena, targets, label);
    return targets;
  }
  EACH (operand, list->instruction.operands)
    if (is_label(operand))
      PUSH(arena, targets, operand->symbol->statement);
  return targets;
}

static bool ends_block(const PtxInstruction *instruction) {
  return instruction->class == PTX_BRANCH || ends_thread_or_function(instruction);
}

static void split_into_blocks(Arena *arena, Flow *flow) {
  size_t count = flow->function->statements.count;
  bool *starts_block = NEW_ARRAY(arena, bool, count + 1);
  for (size_t i = 0; i < count; i++) {
    const PtxInstruction *instruction = &flow->function->statements.items[i].instruction;
    Indices targets = branch_targets(arena, flow->function, instruction);
    EACH (target, targets)
      starts_block[*target] = true;
    starts_block[i + 1] |= ends_block(instruction);
  }
  flow->block_of = NEW_ARRAY(arena, size_t, count);
  for (size_t i = 0; i < count; i++) {
    if (!flow->blocks.count || starts_block[i])
      PUSH(arena, flow->blocks, (FlowBlock){.first = i});
    LAST(flow->blocks).end = i + 1;
    flow->block_of[i] = flow->blocks.count - 1;
  }
}

static void add_edge(Arena *arena, Flow *flow, size_t from, size_t to) {
  PUSH(arena, flow->blocks.items[from].successors, to);
  PUSH(arena, flow->blocks.items[to].predecessors, from);
}

static void connect_blocks(Arena *arena, Flow *flow) {
  for (size_t block = 0; block < flow->blocks.count; block++) {
    const PtxInstruction *last = &last_statement(flow, block)->instruction;
    Indices targets = branch_targets(arena, flow->function, last);
    EACH (target, targets)
      add_edge(arena, flow, block, flow->block_of[*target]);
    if ((!ends_block(last) || last->guard) && block + 1 < flow->blocks.count)
      add_edge(arena, flow, block, block + 1);
  }
}

// When a depth-first walk enters and leaves a block; 0 if it never does.
typedef struct {
  size_t entered, left, next_successor;
} Visit;

static Indices walk_depth_first(Arena *arena, const Flow *flow, Visit *visits) {
  Indices order = {0}, path = {0};
  size_t clock = 0;
  PUSH(arena, path, 0);
  while (path.count) {
    size_t block = LAST(path);
    Visit *visit = &visits[block];
    const Indices *successors = &flow->blocks.items[block].successors;
    if (!visit->entered) {
      visit->entered = ++clock;
      PUSH(arena, order, block);
    }
    if (visit->next_successor == successors->count) {
      visit->left = ++clock;
      path.count--;
    } else if (!visits[successors->items[visit->next_successor++]].entered) {
      PUSH(arena, path, successors->items[visit->next_successor - 1]);
    }
  }
  return order;
}

static bool descends_from(const Visit *visits, size_t block, size_t ancestor) {
  return visits[block].entered >= visits[ancestor].entered &&
         visits[block].left <= visits[ancestor].left;
}

// The loop is made of the header's descendants that can get back to it.
static void add_loop_at(Arena *arena, Flow *flow, const Visit *visits, size_t header) {
  bool is_header = false;
  EACH (predecessor, flow->blocks.items[header].predecessors)
    is_header |= descends_from(visits, *predecessor, header);
  if (!is_header)
    return;
  FlowLoop *loop = NEW(arena, FlowLoop);
  *loop = (FlowLoop){
      .index = flow->loops.count, .header = header, .parent = flow->blocks.items[header].loop};
  flow->blocks.items[header].loop = loop;
  PUSH(arena, loop->blocks, header);
  for (size_t i = 0; i < loop->blocks.count; i++) {
    const FlowBlock *block = &flow->blocks.items[loop->blocks.items[i]];
    EACH (predecessor, block->predecessors) {
      if (descends_from(visits, *predecessor, header) &&
          flow->blocks.items[*predecessor].loop != loop) {
        flow->blocks.items[*predecessor].loop = loop;
        PUSH(arena, loop->blocks, *predecessor);
      }
    }
  }
  PUSH(arena, flow->loops, loop);
}

Flow build_flow(Arena *arena, const PtxFunction *function) {
  Flow flow = {.function = function};
  split_into_blocks(arena, &flow);
  if (!flow.blocks.count)
    return flow;
  connect_blocks(arena, &flow);
  Visit *visits = NEW_ARRAY(arena, Visit, flow.blocks.count);
  Indices order = walk_depth_first(arena, &flow, visits);
  EACH (block, order)
    add_loop_at(arena, &flow, visits, *block);
  return flow;
}

bool loop_holds(const Flow *flow, const FlowLoop *loop, size_t block) {
  const FlowLoop *holder = flow->blocks.items[block].loop;
  while (holder && holder != loop)
    holder = holder->parent;
  return holder;
}

const PtxStatement *last_statement(const Flow *flow, size_t block) {
  return &flow->function->statements.items[flow->blocks.items[block].end - 1];
}

// A .pragma must stay between a loop's label and its first instruction.
size_t block_entry(const Flow *flow, size_t block) {
  const PtxStatement *statements = flow->function->statements.items;
  for (size_t i = flow->blocks.items[block].first; i < flow->blocks.items[block].end; i++)
    if (statements[i].kind == PTX_STATEMENT_INSTRUCTION)
      return statements[i].begin;
  return last_statement(flow, block)->end;
}

bool exits_loop(const Flow *flow, const FlowLoop *loop, size_t block) {
  EACH (successor, flow->blocks.items[block].successors)
    if (!loop_holds(flow, loop, *successor))
      return true;
  // A function may also end by running off its last statement.
  const PtxInstruction *last = &last_statement(flow, block)->instruction;
  return ends_thread_or_function(last) || (last->guard && block + 1 == flow->blocks.count);
}
