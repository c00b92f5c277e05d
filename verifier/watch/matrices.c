#include "verifier/watch/matrices.h"

#include <stdlib.h>

ProductShape shape_of_product(const PtxInstruction *product) {
  enum { FIRST_TRANSPOSITION = 6 };
  ProductShape shape = {0};
  EACH (qualifier, product->qualifiers) {
    char *end = NULL;
    unsigned m = **qualifier == 'm' ? (unsigned)strtoul(*qualifier + 1, &end, 10) : 0;
    if (!m || *end != 'n')
      continue;
    shape.m = m;
    shape.n = (unsigned)strtoul(end + 1, &end, 10);
    shape.k = *end == 'k' ? (unsigned)strtoul(end + 1, NULL, 10) : 0;
  }
  size_t count = product->operands.count;
  if (product->queue == PTX_WARPGROUP_QUEUE && count > FIRST_TRANSPOSITION) {
    shape.is_transposed[0] =
        count > FIRST_TRANSPOSITION + 1 && product->operands.items[FIRST_TRANSPOSITION].value;
    shape.is_transposed[1] = LAST(product->operands).value;
  }
  return shape;
}

static uint32_t field_of(uint64_t descriptor, unsigned shift) {
  return (uint32_t)(descriptor >> shift & 0x3fff) * PIECE_SIZE;
}

uint32_t address_in_matrix(uint64_t descriptor, bool is_transposed, unsigned row, unsigned byte) {
  static const unsigned spans[] = {PIECE_SIZE, 128, 64, 32};
  unsigned span = spans[descriptor >> 62];
  uint32_t leading = field_of(descriptor, 16), stride = field_of(descriptor, 32);
  // Eight lines of `span` bytes make a tile.
  unsigned line = is_transposed ? byte / 2 : row, along = is_transposed ? row * 2 + byte % 2 : byte;
  bool swaps = is_transposed && span == PIECE_SIZE;
  uint32_t offset = line % 8 * span + along % span + line / 8 * (swaps ? leading : stride) +
                    along / span * (swaps ? stride : leading);
  return swizzled(field_of(descriptor, 0) + offset, span, descriptor >> 49 & 7);
}

uint32_t address_of_piece(uint64_t descriptor, bool is_transposed, unsigned piece) {
  return is_transposed ? address_in_matrix(descriptor, true, piece / 16 * 8, piece % 16 * 2)
                       : address_in_matrix(descriptor, false, piece / PIECES_OF_A_ROW,
                                           piece % PIECES_OF_A_ROW * PIECE_SIZE);
}
