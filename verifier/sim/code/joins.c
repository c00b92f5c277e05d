// Post-dominators, by the iteration of Cooper, Harvey and Kennedy on the reversed graph. A block
// from which the end cannot be reached, such as that of a trap, holds up no join.
#include "verifier/sim/code/decoder.h"

typedef struct {
  const Flow *flow;
  size_t end;
  Indices leavers, order; // The order is a postorder from the end.
  size_t *number, *join;
} Search;

static bool leaves(const Flow *flow, size_t block) {
  const PtxInstruction *last = &last_statement(flow, block)->instruction;
  if (last->class == PTX_RETURN && !flow->function->is_kernel)
    return true;
  return !flow->blocks.items[block].successors.count && last->class != PTX_TRAP &&
         (last->class != PTX_EXIT || flow->function->is_kernel);
}

static void number_blocks(Arena *arena, Search *search) {
  size_t *next = NEW_ARRAY(arena, size_t, search->end + 1);
  bool *is_seen = NEW_ARRAY(arena, bool, search->end + 1);
  Indices stack = {0};
  PUSH(arena, stack, search->end);
  while (stack.count) {
    size_t block = LAST(stack);
    Indices earlier =
        block == search->end ? search->leavers : search->flow->blocks.items[block].predecessors;
    if (!earlier.items || next[block] == earlier.count) {
      search->number[block] = search->order.count;
      PUSH(arena, search->order, block);
      stack.count--;
      continue;
    }
    size_t other = earlier.items[next[block]++];
    if (!is_seen[other])
      PUSH(arena, stack, other);
    is_seen[other] = true;
  }
}

static size_t nearest_common(const Search *search, size_t a, size_t b) {
  while (a != SIZE_MAX && a != b) {
    if (search->number[a] < search->number[b])
      a = search->join[a];
    else
      b = search->join[b];
  }
  return b;
}

size_t *find_joins(Arena *arena, const Flow *flow) {
  size_t end = flow->blocks.count;
  Search search = {flow, end, .number = NEW_ARRAY(arena, size_t, end + 1),
                   .join = NEW_ARRAY(arena, size_t, end + 1)};
  for (size_t block = 0; block < end; block++) {
    search.join[block] = SIZE_MAX;
    if (leaves(flow, block))
      PUSH(arena, search.leavers, block);
  }
  search.join[end] = end;
  number_blocks(arena, &search);
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    // The last in the order is the end itself.
    for (size_t i = search.order.count; i > 1; i--) {
      size_t block = search.order.items[i - 2], join = leaves(flow, block) ? end : SIZE_MAX;
      EACH (successor, flow->blocks.items[block].successors)
        if (search.join[*successor] != SIZE_MAX)
          join = nearest_common(&search, join, *successor);
      has_changed |= join != search.join[block];
      search.join[block] = join;
    }
  }
  return search.join;
}
