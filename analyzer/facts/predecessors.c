// What the kernel ahead of a launch reads and writes. Streams are not told apart.
#include "analyzer/facts/facts.h"

#include <string.h>

static uint32_t parameter_bit(const Value *root) {
  return root->op == OP_PARAMETER && root->number < MOST_BUFFERS ? 1U << root->number : 0;
}

// A pointer that a loop advances stays in the buffer where it began.
static const Value *buffer_of(Value *address) {
  const Value *root = address_root(address);
  while (root->op == OP_PHI && is_header(root->block))
    root = address_root(root->operands[0]);
  return root;
}

static bool is_global_variable(const Value *root) {
  return root->op == OP_GLOBAL && root->variable->space != SPACE_SHARED;
}

static bool adds_argument(const Value *index, unsigned depth) {
  enum { DEEPEST = 8 };
  bool found = index->op == OP_PARAMETER || index->op == OP_MEMBER || depth == DEEPEST;
  if (index->op == OP_PHI && is_header(index->block))
    return adds_argument(index->operands[0], depth + 1);
  // A multiple of the thread's or the block's number starts at 0 whatever its factor.
  if (index->op == OP_MUL && index->varies & (VARIES_BY_THREAD | VARIES_BY_BLOCK))
    return false;
  EACH_OPERAND (operand, index)
    found = found || adds_argument(*operand, depth + 1);
  return found || (!is_pure(index));
}

static bool is_moved_by_argument(const Value *address) {
  for (; is_address_step(address); address = address->operands[0])
    if (adds_argument(address->operands[1], 0))
      return true;
  return address->op != OP_PARAMETER;
}

void note_traffic(Arena *arena, const Subject *subject, Map *traffic_by_kernel) {
  const Function *kernel = subject->root;
  if (!kernel->is_kernel)
    return;
  KernelTraffic *traffic = NEW(arena, KernelTraffic);
  *map_slot(arena, traffic_by_kernel, kernel->link_name, strlen(kernel->link_name)) = traffic;
  EACH_INSTR (each, subject->graph) {
    kernel->definition->awaits_grid |= (*each)->async == PTX_AWAIT_GRID;
    const Value *root = is_access(*each) ? buffer_of((*each)->operands[0]) : NULL;
    if (root)
      *(is_write(*each) ? &traffic->writes : &traffic->reads) |= parameter_bit(root);
    if (root && (*each)->order == ORDER_WEAK && !is_moved_by_argument((*each)->operands[0]))
      traffic->from_the_start |= parameter_bit(root);
    if (root && is_global_variable(root) && is_write(*each))
      PUSH(arena, traffic->variables_written, root->variable);
    else if (root && is_global_variable(root))
      PUSH(arena, traffic->variables_read, root->variable);
  }
}

const KernelTraffic *traffic_ahead(const Subject *subject, const Launch *launch) {
  const char *name = launch->predecessor.link_name;
  return name ? map_get(subject->traffic_by_kernel, name, strlen(name)) : NULL;
}

unsigned rival_ahead(const Subject *subject, const Launch *launch, const Value *access) {
  const KernelTraffic *ahead = traffic_ahead(subject, launch);
  const Value *root = buffer_of(access->operands[0]);
  uint32_t same = parameter_bit(root) ? launch->predecessor.buffers[root->number] : 0;
  bool writes = same & ahead->writes, reads = same & ahead->reads;
  EACH (variable, ahead->variables_written)
    writes |= is_global_variable(root) && *variable == root->variable;
  EACH (variable, ahead->variables_read)
    reads |= is_global_variable(root) && *variable == root->variable;
  return writes ? AHEAD_WRITES : reads && is_write(access) ? AHEAD_READS : 0;
}

// A copy or a wait of the host between the two keeps them apart.
static const Value *launch_before(const Value *launch) {
  const Block *block = launch->block;
  for (size_t end = launch->position; block; block = block->dominator, end = SIZE_MAX) {
    for (size_t i = end < block->instructions.count ? end : block->instructions.count; i--;) {
      const Value *earlier = block->instructions.items[i];
      if (earlier->op == OP_LAUNCH)
        return earlier;
      const Value *callee = earlier->op == OP_CALL ? earlier->operands[0] : NULL;
      if (callee && callee->op == OP_FUNCTION &&
          (strstr(callee->function->name, "Synchronize") ||
           strstr(callee->function->name, "cudaMem")))
        return NULL;
    }
  }
  return NULL;
}

Predecessor find_predecessor(Arena *arena, const Subject *subject, const Value *launch) {
  const Value *earlier = launch_before(launch);
  Predecessor found = {0};
  if (!earlier || earlier->operands[LAUNCH_KERNEL]->op != OP_FUNCTION)
    return found;
  EACH_INSTR (other, subject->graph)
    if ((*other)->op == OP_LAUNCH && stands_before(earlier, *other) &&
        stands_before(*other, launch) &&
        reaches_forward(subject->graph, (*other)->block, launch->block))
      return found;
  found.link_name = arena_strdup(arena, earlier->operands[LAUNCH_KERNEL]->function->link_name);
  found.at = *user_place(earlier->place).span;
  for (unsigned own = 0; own < MOST_BUFFERS && LAUNCH_ARGUMENTS + own < launch->operand_count;
       own++)
    for (unsigned i = 0; i < MOST_BUFFERS && LAUNCH_ARGUMENTS + i < earlier->operand_count; i++) {
      const Value *buffer = launch->operands[LAUNCH_ARGUMENTS + own];
      if (!is_constant(buffer) && buffer->op != OP_UNDEFINED &&
          same_value(buffer, earlier->operands[LAUNCH_ARGUMENTS + i]))
        found.buffers[own] |= 1U << i;
    }
  return found;
}
