#include "analyzer/facts/shapes.h"

#include <string.h>

enum { USUAL_BLOCK = 256, USUAL_LAYERS = 4, USUAL_GRID = 64, USUAL_ROWS_OF_GRID = 4 };

uint32_t volume_of(const uint32_t size[AXES], uint32_t most) {
  uint64_t product = 1;
  for (unsigned axis = 0; axis < AXES; axis++)
    product = product * size[axis] < most ? product * size[axis] : most;
  return (uint32_t)product;
}

static bool is_special(Value *value, unsigned which) {
  value = without_casts(value);
  return value->op == OP_SPECIAL && value->number == which;
}

static bool is_block_size(const Value *value) {
  return is_constant(value) && value->number > 1 && value->number <= LARGEST_BLOCK;
}

static bool is_rank_of_row(Value *value) {
  value = without_casts(value);
  return is_special(value, SPECIAL_THREAD_INDEX + 1) ||
         (value->op == OP_ADD && (is_special(value->operands[0], SPECIAL_THREAD_INDEX + 1) ||
                                  is_special(value->operands[1], SPECIAL_THREAD_INDEX + 1)));
}

// In `k * 32 + threadIdx.y`, that axis has at most 32 threads. Along x, `k` must tell rows apart,
// and the length be a power of two. 0 if nothing says so.
static uint32_t longest_side(const Graph *graph, unsigned axis) {
  uint32_t least = 0;
  EACH (each, graph->values) {
    for (unsigned side = 0; (*each)->op == OP_ADD && side < 2; side++) {
      const Value *rows = without_casts((*each)->operands[side]);
      if (rows->op != OP_MUL ||
          !is_special((*each)->operands[!side], SPECIAL_THREAD_INDEX + axis) ||
          !is_block_size(rows->operands[1]))
        continue;
      uint32_t length = (uint32_t)rows->operands[1]->number;
      if (axis || (is_rank_of_row(rows->operands[0]) && !(length & (length - 1))))
        least = !least || length < least ? length : least;
    }
  }
  return least;
}

// Of the shortest shared array that each thread uses its own cell of; 0 if there is none.
static uint32_t cells_for_threads(const Subject *subject) {
  int64_t least = 0;
  EACH_INSTR (access, subject->graph) {
    if (!is_access(*access))
      continue;
    const Value *cell = (*access)->operands[0];
    if (cell->op != OP_ELEMENT || !cell->number || cell->operands[0]->op != OP_GLOBAL ||
        cell->operands[0]->variable->space != SPACE_SHARED ||
        !is_special(cell->operands[1], SPECIAL_THREAD_INDEX))
      continue;
    bool is_for_all = true;
    EACH (branch, (*access)->block->controllers)
      is_for_all &= !((*branch)->condition->varies & VARIES_BY_THREAD);
    int64_t length = cell->operands[0]->variable->size / cell->number;
    least = is_for_all && length && (!least || length < least) ? length : least;
  }
  return least <= LARGEST_BLOCK && !(least % WARP_SIZE) ? (uint32_t)least : 0;
}

// In `for (i = threadIdx.x; i < n; i += 128)`, the stride. 0 if there is no such loop.
static uint32_t stride_of_threads(const Graph *graph) {
  EACH (loop, graph->loops) {
    EACH (phi, (*loop)->header->phis) {
      const Value *next = without_casts((*phi)->operands[(*phi)->operand_count - 1]);
      if (is_special((*phi)->operands[0], SPECIAL_THREAD_INDEX) && next->op == OP_ADD &&
          next->operands[0] == *phi && is_block_size(next->operands[1]) &&
          !(next->operands[1]->number % WARP_SIZE) &&
          !(*loop)->header->dominator->controllers.count)
        return (uint32_t)next->operands[1]->number;
    }
  }
  return 0;
}

// Whether every use of an index scales it by a size from `first` on, as a rank does.
static bool only_makes_ranks(const Graph *graph, const Value *index, unsigned first, bool may_add) {
  EACH (each, graph->values) {
    const Value *user = *each;
    for (unsigned side = 0; side < user->operand_count; side++) {
      if (user->operands[side] != index || user->op == OP_AGGREGATE)
        continue;
      Value *factor = user->op == OP_MUL ? user->operands[!side] : NULL;
      factor = factor && factor->op == OP_MUL ? factor->operands[0] : factor;
      bool passes_on = user->op == OP_CAST || (user->op == OP_ADD && may_add);
      if (passes_on ? !only_makes_ranks(graph, user, first, may_add && user->op == OP_CAST)
                    : !factor || !(is_special(factor, first) || is_special(factor, first + 1)))
        return false;
    }
  }
  return true;
}

static bool steers(const Subject *subject, const Value *index) {
  const bool *is_derived = derived_from(subject, index);
  EACH (block, subject->graph->blocks) {
    if ((*block)->end == END_BRANCH && is_derived[(*block)->condition->id])
      return true;
    EACH (each, (*block)->instructions)
      if ((*each)->operand_count && is_derived[(*each)->operands[0]->id])
        return true;
  }
  return false;
}

// A seed for random numbers, or a helper that works out a rank for any shape, is no sign of a
// second axis.
static bool spans_axis(const Subject *subject, Special indices, Special sizes, unsigned axis) {
  if (!uses_special(subject->graph, indices + axis))
    return false;
  EACH (value, subject->graph->values)
    if (axis && (*value)->op == OP_SPECIAL && (*value)->number == indices + axis)
      return !only_makes_ranks(subject->graph, *value, sizes, true) && steers(subject, *value);
  return true;
}

// The size that `blockDim.x >= 512` asks for; 0 if no test asks for more than the usual.
static uint32_t largest_tested_size(const Graph *graph) {
  int64_t most = 0;
  EACH (test, graph->values)
    if ((*test)->op == OP_LESS && is_special((*test)->operands[0], SPECIAL_BLOCK_SIZE) &&
        is_block_size((*test)->operands[1]) && (*test)->operands[1]->number > most)
      most = (*test)->operands[1]->number;
  return most > USUAL_BLOCK && !(most % WARP_SIZE) ? (uint32_t)most : 0;
}

bool names_later_warps(const Graph *graph) {
  EACH (test, graph->values) {
    for (unsigned side = 0; (*test)->op == OP_LESS && side < 2; side++) {
      const Value *bound = (*test)->operands[!side];
      if (is_special((*test)->operands[side], SPECIAL_THREAD_INDEX) && is_block_size(bound) &&
          bound->number > WARP_SIZE)
        return true;
    }
  }
  return false;
}

typedef struct {
  const Subject *subject;
  uint32_t fixed[AXES];   // By the launch, or because the kernel ignores the axis; else 0.
  uint32_t longest[AXES]; // Of a guess along y and z; 0 for any.
  uint32_t most_threads;
  BlockShapes shapes;
} Guessing;

static void add_shape(Guessing *guessing, uint32_t threads, uint32_t columns, ShapeGround ground) {
  BlockShape shape = {{0}, ground};
  uint32_t *size = shape.size;
  memcpy(size, guessing->fixed, sizeof shape.size);
  size[2] = size[2] ? size[2] : USUAL_LAYERS;
  if (ground)
    threads /= size[2];
  if (!size[0])
    size[0] = size[1] ? threads / size[1] : columns;
  if (!size[1] && size[0])
    size[1] = threads > size[0] ? threads / size[0] : 1;
  for (unsigned axis = 1; !ground && axis < AXES; axis++)
    if (guessing->longest[axis] && guessing->longest[axis] < size[axis])
      size[axis] = guessing->longest[axis];
  uint32_t volume = volume_of(size, LARGEST_BLOCK + 1);
  bool is_new = volume && volume <= guessing->most_threads;
  EACH (known, guessing->shapes)
    is_new &= memcmp(known->size, size, sizeof shape.size) != 0;
  if (is_new)
    PUSH(guessing->subject->graph->arena, guessing->shapes, shape);
}

// Threads may be laid out along y alone.
static bool tells_columns_apart(const Graph *graph) {
  bool found = uses_special(graph, SPECIAL_THREAD_INDEX) || uses_special(graph, SPECIAL_LANE) ||
               !uses_special(graph, SPECIAL_THREAD_INDEX + 1);
  EACH_INSTR (each, graph)
    found |= (*each)->op == OP_COLLECTIVE;
  return found;
}

static void add_grounded_shapes(Guessing *guessing, uint32_t row) {
  const Subject *subject = guessing->subject;
  uint32_t threads = subject->root->most_threads;
  if (uses_special(subject->graph, SPECIAL_BLOCK_SIZE))
    threads = largest_tested_size(subject->graph);
  else if (guessing->fixed[1] == 1 && cells_for_threads(subject))
    add_shape(guessing, cells_for_threads(subject), 0, SHAPE_IS_GROUNDED);
  else if (guessing->fixed[1] == 1 && !threads)
    threads = stride_of_threads(subject->graph);
  if (!threads)
    return;
  add_shape(guessing, threads, row ? row : WARP_SIZE, SHAPE_IS_GROUNDED);
  add_shape(guessing, threads, WARP_SIZE, SHAPE_IS_GROUNDED);
  add_shape(guessing, threads, WARP_SIZE / 2, SHAPE_IS_GROUNDED);
}

BlockShapes block_shapes(const Subject *subject, bool is_flat) {
  const Graph *graph = subject->graph;
  uint32_t bound = subject->root->most_threads, row = longest_side(graph, 0);
  Guessing guessing = {subject, .most_threads = bound ? bound : LARGEST_BLOCK};
  BlockShape launched = {{0}, SHAPE_IS_KNOWN};
  for (unsigned axis = 0; axis < AXES; axis++) {
    uint32_t size = subject->shape ? subject->shape->block[axis] : 0;
    bool is_used = axis ? spans_axis(subject, SPECIAL_THREAD_INDEX, SPECIAL_BLOCK_SIZE, axis)
                        : tells_columns_apart(graph);
    guessing.fixed[axis] = size ? size : !is_used;
    guessing.longest[axis] = axis && !guessing.fixed[axis] ? longest_side(graph, axis) : 0;
    launched.size[axis] = size ? size : 1;
    launched.ground = size ? launched.ground : SHAPE_IS_GUESSED;
  }
  if (!launched.ground) {
    add_grounded_shapes(&guessing, row);
    // Threads and columns.
    const uint32_t usual[][2] = {{256, 32}, {256, 16}, {128, 32}, {64, is_flat ? 16 : 8},
                                 {32, 8},   {16, 4}};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
      if ((usual[i][0] >= WARP_SIZE || !guessing.fixed[1]) &&
          (usual[i][0] != 32 || guessing.fixed[1] || row))
        add_shape(&guessing, usual[i][0], row && row <= WARP_SIZE ? row : usual[i][1],
                  SHAPE_IS_GUESSED);
  }
  if (!guessing.shapes.count)
    PUSH(graph->arena, guessing.shapes, launched);
  return guessing.shapes;
}

void choose_grid(const Subject *subject, uint32_t size[AXES]) {
  const LaunchShape *shape = subject->shape;
  for (unsigned axis = 0; axis < AXES; axis++) {
    bool spans = spans_axis(subject, SPECIAL_BLOCK_INDEX, SPECIAL_GRID_SIZE, axis) ||
                 (shape && !axis && shape->grid[1]);
    size[axis] = shape && shape->grid[axis] ? shape->grid[axis]
                 : !spans                   ? 1
                 : axis                     ? USUAL_ROWS_OF_GRID
                                            : USUAL_GRID;
  }
}
