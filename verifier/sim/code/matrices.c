// Decodes what the lanes of a warp do together with matrices.
#include "verifier/sim/code/decoder.h"

#include <string.h>

enum { MOST_TYPES = 4, SIDE_OF_A_TILE = 8 };

static const SimType HALF = {TYPE_FLOAT, 16, false};

typedef struct {
  Decoder *decoder;
  SimOp *op;
  MatrixForm *form;
  ProductShape shape;
  SimType types[MOST_TYPES];
  unsigned type_count;
  bool is_sparse; // Half of the left factor is left out.
} Reading;

static Fragment fragment_of(SimType type, unsigned rows, unsigned columns, bool is_sum) {
  return (Fragment){type, rows, columns,
                    is_sum                        ? 2
                    : type.bits && type.bits < 32 ? 32U / type.bits
                                                  : 1,
                    .count = 0};
}

static void take_registers(const Reading *reading, Fragment *fragment, size_t operand,
                           bool are_outputs) {
  Slots *slots = are_outputs ? &reading->op->more_out : &reading->op->more_in;
  fragment->first = (unsigned)slots->count;
  fragment->count =
      add_slots(reading->decoder, slots, operand_at(reading->decoder, operand), are_outputs);
  unsigned held = fragment->type.bits > 32 ? 64 : 32;
  reading->decoder->is_lacking |=
      !fragment->type.bits || !fragment->rows ||
      fragment->count * held * WARP_SIZE < fragment->rows * fragment->columns * fragment->type.bits;
}

static void take_moved(const Reading *reading, Fragment fragment) {
  bool loads = reading->decoder->instruction->has_result;
  set_address(reading->decoder, reading->op, operand_at(reading->decoder, !loads ? 0 : 1));
  take_registers(reading, &fragment, !loads, loads);
  reading->form->result = fragment;
}

static void decode_move(const Reading *reading) {
  const PtxInstruction *move = reading->decoder->instruction;
  ProductShape shape = reading->shape;
  bool is_left = ptx_has_qualifier(move, "a"), is_right = ptx_has_qualifier(move, "b");
  Fragment fragment = fragment_of(reading->types[0], is_right ? shape.n : shape.m,
                                  is_left || is_right ? shape.k : shape.n, !is_left && !is_right);
  bool is_transposed = reading->form->is_transposed[0] = ptx_has_qualifier(move, "col") != is_right;
  take_moved(reading, fragment);
  SimOp *op = reading->op;
  op->in[op->input_count++] =
      move->operands.count > 2
          ? input_slot(reading->decoder, operand_at(reading->decoder, 2), (SimType){0})
          : constant_slot(reading->decoder, is_transposed ? fragment.rows : fragment.columns);
  reading->decoder->is_lacking |= fragment.type.bits < 8;
}

static void decode_product(const Reading *reading, bool is_of_warpgroup) {
  Decoder *decoder = reading->decoder;
  MatrixForm *form = reading->form;
  ProductShape shape = reading->shape;
  const SimType *types = reading->types;
  bool names_factors = reading->type_count > 2;
  unsigned rows = is_of_warpgroup ? ROWS_OF_A_WARP : shape.m;
  form->result = fragment_of(types[0], rows, shape.n, true);
  form->left =
      fragment_of(names_factors ? types[1] : HALF, rows, shape.k >> reading->is_sparse, false);
  form->right = fragment_of(names_factors ? types[2] : HALF, shape.n, shape.k, false);
  form->addend = fragment_of(types[is_of_warpgroup ? 0
                                   : names_factors ? 3
                                                   : 1],
                             rows, shape.n, true);
  take_registers(reading, &form->result, 0, true);
  take_registers(reading, &form->addend, is_of_warpgroup ? 0 : 3, false);
  if (!ptx_part(decoder->instruction, PTX_LEFT_MATRIX))
    take_registers(reading, &form->left, 1, false);
  SimOp *op = reading->op;
  op->in[op->input_count++] = is_of_warpgroup
                                  ? input_slot(decoder, operand_at(decoder, 3), (SimType){0})
                                  : constant_slot(decoder, 1);
  if (!is_of_warpgroup) {
    take_registers(reading, &form->right, 2, false);
    // Each four lanes of m8n8k4 have a product of halves to themselves.
    decoder->is_lacking |= form->left.run * 4 > shape.k;
    return;
  }
  memcpy(form->is_transposed, shape.is_transposed, sizeof shape.is_transposed);
  form->left.is_negated =
      is_floating(types[0]) && operand_at(decoder, 4)->value != operand_at(decoder, 5)->value;
}

// The inputs are the mask; then an address and a stride, or whether the addend counts.
void decode_matrix(Decoder *decoder, SimOp *op) {
  const PtxInstruction *instruction = decoder->instruction;
  Reading reading = {decoder, op, NEW(decoder->arena, MatrixForm), shape_of_product(instruction),
                     .type_count = 0};
  decoder->is_lacking = false;
  EACH (name, instruction->qualifiers) {
    reading.type_count +=
        reading.type_count < MOST_TYPES && read_type(*name, &reading.types[reading.type_count]);
    reading.is_sparse |= !strncmp(*name, "sp", 2);
    decoder->is_lacking |= !strncmp(*name, "kind", 4);
  }
  // A product of inputs that were made up is not computed.
  decoder->is_lacking |= reading.is_sparse && (instruction->async || !has_made_up_inputs(decoder));
  op->kind = OP_COLLECTIVE;
  op->part = WARP_MATRIX;
  op->matrix = reading.form;
  op->output_count = 0;
  op->in[op->input_count++] = constant_slot(decoder, UINT32_MAX);
  op->variant = instruction->class == PTX_UNKNOWN           ? MATRIX_MOVE
                : ptx_address(instruction)                  ? MATRIX_ROWS
                : !strcmp(instruction->opcode, "movmatrix") ? MATRIX_TRANSPOSE
                                                            : MATRIX_PRODUCT;
  Fragment tile = fragment_of(HALF, SIDE_OF_A_TILE, SIDE_OF_A_TILE, false);
  if (op->variant == MATRIX_PRODUCT) {
    decode_product(&reading, instruction->async);
  } else if (op->variant == MATRIX_MOVE) {
    decode_move(&reading);
  } else if (op->variant == MATRIX_ROWS) {
    decoder->is_lacking |= reading.types[0].bits != HALF.bits;
    take_moved(&reading, tile);
  } else {
    reading.form->left = reading.form->result = tile;
    take_registers(&reading, &reading.form->result, 0, true);
    take_registers(&reading, &reading.form->left, 1, false);
  }
}
