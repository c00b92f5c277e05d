// Where the matrices of a product lie in shared memory (PTX ISA 9.7.15.5.1.2).
#ifndef CUDALINT_WATCH_MATRICES_H
#define CUDALINT_WATCH_MATRICES_H

#include "common/ptx/ptx.h"

// Each row of either matrix of a wgmma has 32 bytes along k.
enum { PIECE_SIZE = 16, PIECES_OF_A_ROW = 2, WARPS_OF_A_GROUP = 4, ROWS_OF_A_WARP = 16 };

// The left matrix is m by k, and the right one n by k. All is 0 if no qualifier gives a shape.
typedef struct {
  unsigned m, n, k;
  bool is_transposed[2]; // Of a wgmma: the left and the right.
} ProductShape;

ProductShape shape_of_product(const PtxInstruction *product);
// `byte` counts along k. The elements of a transposed matrix have two bytes.
uint32_t address_in_matrix(uint64_t descriptor, bool is_transposed, unsigned row, unsigned byte);
// Pieces are numbered so that those of each 16 rows follow one another.
uint32_t address_of_piece(uint64_t descriptor, bool is_transposed, unsigned piece);

// As tensor copies and products permute the pieces within each `span` of bytes.
static inline uint32_t swizzled(uint32_t address, unsigned span, unsigned first_row) {
  return address ^ (((address >> 7) - first_row) & (span / PIECE_SIZE - 1)) * PIECE_SIZE;
}

#endif
