// The blocks and grids that a kernel is tried with, where its launch does not fix them.
#ifndef CUDALINT_FACTS_SHAPES_H
#define CUDALINT_FACTS_SHAPES_H

#include "analyzer/facts/facts.h"

enum { LARGEST_BLOCK = 1024 };

typedef enum {
  SHAPE_IS_GUESSED,
  SHAPE_IS_GROUNDED, // On its launch bounds, an array's length, a stride or a test of blockDim.
  SHAPE_IS_KNOWN,    // From the launch.
} ShapeGround;

typedef struct {
  uint32_t size[AXES];
  ShapeGround ground;
} BlockShape;
typedef VEC(BlockShape) BlockShapes;

// The likeliest first; never empty. The smaller guesses of `is_flat` have fewer rows and fewer
// columns than the larger ones.
BlockShapes block_shapes(const Subject *subject, bool is_flat);
void choose_grid(const Subject *subject, uint32_t size[AXES]);
// Stops at `most`.
uint32_t volume_of(const uint32_t size[AXES], uint32_t most);
// Whether it tests a thread's index against one that lies past the first warp.
bool names_later_warps(const Graph *graph);

#endif
