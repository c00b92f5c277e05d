// Block order, dominators and natural loops. Dominators follow Cooper, Harvey and Kennedy, "A
// Simple, Fast Dominance Algorithm".
#include "analyzer/ir/ir.h"

#include <limits.h>

enum { UNVISITED = INT_MAX, VISITED = INT_MAX - 1 };

void spend(const Graph *graph, size_t steps) {
  if (!graph->budget)
    return;
  if (steps > graph->budget->left)
    longjmp(graph->budget->when_spent, 1);
  graph->budget->left -= steps;
}

Block *new_block(Graph *graph) {
  Block *block = NEW(graph->arena, Block);
  block->id = (unsigned)graph->blocks.count;
  block->end = END_RETURN;
  PUSH(graph->arena, graph->blocks, block);
  return block;
}

void link_blocks(Graph *graph, Block *from, unsigned slot, Block *to) {
  from->next[slot] = to;
  PUSH(graph->arena, to->previous, from);
}

Value *append(Graph *graph, Block *block, Value *instruction) {
  instruction->block = block;
  instruction->position = (unsigned)block->instructions.count;
  PUSH(graph->arena, block->instructions, instruction);
  return instruction;
}

static void visit(Graph *graph, Block *block, Blocks *postorder) {
  block->id = VISITED;
  for (unsigned slot = successor_count(block); slot--;)
    if (block->next[slot]->id == UNVISITED)
      visit(graph, block->next[slot], postorder);
  PUSH(graph->arena, *postorder, block);
}

static void number_blocks(Graph *graph) {
  for (unsigned i = 0; i < graph->blocks.count; i++)
    graph->blocks.items[i]->id = i;
}

// Only the frontend leaves unreachable blocks, and it makes no phis to keep in step.
static void sort_in_reverse_postorder(Graph *graph) {
  EACH (block, graph->blocks)
    (*block)->id = UNVISITED;
  Blocks postorder = {0};
  visit(graph, graph->blocks.items[0], &postorder);
  graph->blocks.count = postorder.count;
  for (size_t i = 0; i < postorder.count; i++) {
    Block *block = postorder.items[i];
    graph->blocks.items[postorder.count - 1 - i] = block;
    size_t kept = 0;
    EACH (previous, block->previous)
      if ((*previous)->id != UNVISITED)
        block->previous.items[kept++] = *previous;
    block->previous.count = kept;
  }
  number_blocks(graph);
}

Block *common_dominator(Block *a, Block *b) {
  while (a != b) {
    Block **later = a->id > b->id ? &a : &b;
    *later = (*later)->dominator;
  }
  return a;
}

static void find_dominators(Graph *graph) {
  Block *entry = graph->blocks.items[0];
  for (bool changed = true; changed;) {
    changed = false;
    EACH (block, graph->blocks) {
      Block *common = NULL;
      EACH (previous, (*block)->previous)
        if (*previous == entry || (*previous)->dominator)
          common = common ? common_dominator(common, *previous) : *previous;
      changed |= (*block)->dominator != common;
      (*block)->dominator = common;
    }
  }
}

bool dominates(const Block *a, const Block *b) {
  while (b && b->id > a->id)
    b = b->dominator;
  return a == b;
}

static void add_to_loop(Loop *loop, Block *block) {
  Loop *inner = block->loop;
  while (inner && inner->parent)
    inner = inner->parent;
  if (inner == loop)
    return;
  if (inner)
    inner->parent = loop;
  else
    block->loop = loop;
  EACH (previous, (inner ? inner->header : block)->previous)
    add_to_loop(loop, *previous);
}

// Inner loops have later headers, so going backwards finds them first.
static void find_loops(Graph *graph) {
  for (size_t i = graph->blocks.count; i--;) {
    Block *header = graph->blocks.items[i];
    EACH (latch, header->previous) {
      if ((*latch)->id < header->id)
        continue;
      if (!dominates(header, *latch)) {
        graph->is_irreducible = true;
        continue;
      }
      if (!header->loop) {
        header->loop = NEW(graph->arena, Loop);
        header->loop->header = header;
      }
      add_to_loop(header->loop, *latch);
    }
  }
}

static void place_blocks(Graph *graph, const Blocks *members, Blocks run) {
  EACH (block, run) {
    PUSH(graph->arena, graph->blocks, *block);
    if (is_header(*block)) {
      PUSH(graph->arena, graph->loops, (*block)->loop);
      place_blocks(graph, members, members[(*block)->id]);
      (*block)->loop->last = LAST(graph->blocks);
    }
  }
}

static void make_loops_contiguous(Graph *graph) {
  Blocks *members = NEW_ARRAY(graph->arena, Blocks, graph->blocks.count);
  Blocks outermost = {0};
  EACH (block, graph->blocks) {
    const Loop *around = is_header(*block) ? (*block)->loop->parent : (*block)->loop;
    Blocks *run = around ? &members[around->header->id] : &outermost;
    PUSH(graph->arena, *run, *block);
  }
  graph->blocks.count = 0;
  place_blocks(graph, members, outermost);
  number_blocks(graph);
}

void analyze_graph(Graph *graph) {
  sort_in_reverse_postorder(graph);
  find_dominators(graph);
  find_loops(graph);
  make_loops_contiguous(graph);
}
