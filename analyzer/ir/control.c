// Post-dominators and control dependence (Ferrante, Ottenstein and Warren). Paths that trap are
// left out, so that an assert controls nothing.
#include "analyzer/ir/ir.h"

static void find_doomed_blocks(Graph *graph) {
  for (size_t i = graph->blocks.count; i--;) {
    Block *block = graph->blocks.items[i];
    block->is_doomed = block->end != END_RETURN && block->end != END_EXIT;
    for (unsigned slot = 0; slot < successor_count(block); slot++)
      block->is_doomed &= block->next[slot]->is_doomed;
  }
}

// NULL stands for the end of the function.
static Block *common_post_dominator(Block *a, Block *b) {
  while (a && b && a != b) {
    Block **earlier = a->id < b->id ? &a : &b;
    *earlier = (*earlier)->post_dominator;
  }
  return a == b ? a : NULL;
}

// Where a turn of the loop leads in the end: the first block that all its exits come to.
static Block *after_loop(const Graph *graph, const Loop *loop) {
  Block *common = NULL;
  bool is_first = true;
  for (unsigned id = loop->header->id; id <= loop->last->id; id++) {
    const Block *block = graph->blocks.items[id];
    for (unsigned slot = 0; slot < successor_count(block); slot++) {
      Block *next = block->next[slot];
      if (next->id <= loop->last->id || next->is_doomed)
        continue;
      common = is_first ? next : common_post_dominator(common, next);
      is_first = false;
    }
  }
  return common;
}

// A back edge is taken to lead past its loop. The graph is then acyclic, and a branch controls
// what it decides within one turn.
static Block *forward_target(const Graph *graph, const Block *block, unsigned slot) {
  Block *next = block->next[slot];
  return next->id > block->id ? next : is_header(next) ? after_loop(graph, next->loop) : NULL;
}

void find_control_dependences(Graph *graph) {
  find_doomed_blocks(graph);
  for (size_t i = graph->blocks.count; i--;) {
    Block *block = graph->blocks.items[i];
    Block *targets[2] = {0};
    unsigned count = 0;
    for (unsigned slot = 0; slot < successor_count(block); slot++)
      if (!block->next[slot]->is_doomed)
        targets[count++] = forward_target(graph, block, slot);
    block->post_dominator = count == 2 ? common_post_dominator(targets[0], targets[1]) : targets[0];
    for (unsigned slot = 0; count == 2 && slot < count; slot++)
      for (Block *run = targets[slot]; run && run != block->post_dominator;
           run = run->post_dominator)
        PUSH(graph->arena, run->controllers, block);
  }
}

bool reaches_forward(const Graph *graph, const Block *from, const Block *to) {
  if (to->id <= from->id)
    return to == from;
  spend(graph, to->id - from->id + graph->blocks.count / 64);
  Arena scratch = {0};
  bool *reached = NEW_ARRAY(&scratch, bool, graph->blocks.count);
  reached[from->id] = true;
  for (unsigned id = from->id; id < to->id; id++) {
    const Block *block = graph->blocks.items[id];
    for (unsigned slot = 0; reached[id] && slot < successor_count(block); slot++) {
      const Block *next = block->next[slot];
      // Round a loop that does not hold `to`, every exit of that loop is ahead.
      if (next->id <= id && is_header(next) && !reached[next->id] && !loop_holds(next->loop, to)) {
        reached[next->id] = true;
        id = next->id - 1;
        break;
      }
      reached[next->id] |= next->id > id;
    }
  }
  bool result = reached[to->id];
  arena_free(&scratch);
  return result;
}
