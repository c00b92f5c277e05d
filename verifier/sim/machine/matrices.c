// Matrices that a warp holds. Each is cut into tiles of eight rows, taken down and then across, and
// four lanes share each row of a tile (PTX ISA 9.7.14.5). wmma, whose layout is opaque, gets the
// same.
#include "verifier/sim/machine/machine.h"

#include <math.h>
#include <string.h>

enum { SIDE = 8, LANES_OF_A_ROW = 4, MOST_ELEMENTS = 256 * 32 };

typedef struct {
  unsigned row, column;
} Cell;

static Cell cell_of(const Fragment *fragment, unsigned lane, unsigned element) {
  unsigned tile = element / fragment->run, down = fragment->rows / SIDE;
  return (Cell){tile % down * SIDE + lane / LANES_OF_A_ROW,
                ((tile / down * LANES_OF_A_ROW + lane % LANES_OF_A_ROW) * fragment->run +
                 element % fragment->run) %
                    fragment->columns};
}

static unsigned elements_of_a_register(const Fragment *fragment) {
  return fragment->type.bits < 32 ? 32U / fragment->type.bits : 1;
}

static unsigned elements_of_a_lane(const Fragment *fragment) {
  return fragment->rows * fragment->columns / WARP_SIZE;
}

static uint64_t get_element(const Step *step, const Fragment *fragment, unsigned lane,
                            unsigned element) {
  unsigned packed = elements_of_a_register(fragment);
  return low_bits(
      row_of(step->frame, step->op->more_in.items[fragment->first + element / packed])[lane] >>
          element % packed * fragment->type.bits,
      fragment->type.bits);
}

// In rising order.
static void set_element(const Step *step, const Fragment *fragment, unsigned lane, unsigned element,
                        uint64_t bits) {
  unsigned packed = elements_of_a_register(fragment),
           shift = element % packed * fragment->type.bits % 64;
  uint64_t *word = &row_of(step->frame, step->op->more_out.items[element / packed])[lane];
  *word = low_bits(*word, shift) | bits << shift;
}

static uint64_t base_of(const Step *step, unsigned lane) {
  uint64_t address = row_of(step->frame, step->op->in[1])[lane] + (uint64_t)step->op->offset;
  return step->op->window ? address_in(step->op->window, address) : address;
}

static void move_element(const Step *step, unsigned lane, unsigned element, char *place) {
  const Fragment *fragment = &step->op->matrix->result;
  bool loads = step->op->more_out.count;
  if (!place)
    return;
  uint64_t bits = loads ? 0 : get_element(step, fragment, lane, element);
  memcpy(loads ? (char *)&bits : place, loads ? place : (char *)&bits, fragment->type.bits / 8U);
  if (loads)
    set_element(step, fragment, lane, element, bits);
}

static void log_part(const Step *step, unsigned lane, uint64_t address, const char *place,
                     unsigned size) {
  uint64_t bits = 0;
  memcpy(&bits, place, size < sizeof bits ? size : sizeof bits);
  log_event(step, step->op->watching.before, lane, address_for_judge(step, address), bits);
}

static void move_rows(const Step *step) {
  const Fragment *fragment = &step->op->matrix->result;
  char *rows[WARP_SIZE] = {0};
  for (unsigned lane = 0; lane < fragment->count * SIDE; lane++) {
    rows[lane] = bytes_at(step, lane, base_of(step, lane), PIECE_SIZE);
    if (!rows[lane])
      return;
  }
  for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
    for (unsigned element = 0; element < fragment->count * 2; element++) {
      Cell cell = cell_of(fragment, lane, element % 2);
      bool turns = has(step->op, Q_TRANS);
      move_element(step, lane, element,
                   rows[element / 2 * SIDE + (turns ? cell.column : cell.row)] +
                       (turns ? cell.row : cell.column) * sizeof(uint16_t));
    }
  }
  for (unsigned lane = 0; lane < fragment->count * SIDE; lane++)
    log_part(step, lane, base_of(step, lane), rows[lane], PIECE_SIZE);
}

static void move_matrix(const Step *step) {
  const Fragment *fragment = &step->op->matrix->result;
  unsigned size = fragment->type.bits / 8U;
  EACH_LANE (lane, step->lanes) {
    uint64_t stride = (uint32_t)row_of(step->frame, step->op->in[2])[lane];
    for (unsigned element = 0; element < fragment->count * elements_of_a_register(fragment);
         element++) {
      Cell cell = cell_of(fragment, lane, element % elements_of_a_lane(fragment));
      uint64_t address = base_of(step, lane) + size * (step->op->matrix->is_transposed[0]
                                                           ? cell.column * stride + cell.row
                                                           : cell.row * stride + cell.column);
      char *place = bytes_at(step, lane, address, size);
      if (!place)
        return;
      move_element(step, lane, element, place);
      if (element < elements_of_a_lane(fragment))
        log_part(step, lane, address, place, size);
    }
  }
}

static void transpose(const Step *step) {
  const Fragment *tile = &step->op->matrix->left;
  uint64_t cells[SIDE][SIDE];
  for (unsigned pass = 0; pass < 2; pass++) {
    for (unsigned i = 0; i < SIDE * SIDE; i++) {
      Cell cell = cell_of(tile, i / 2, i % 2);
      if (pass)
        set_element(step, tile, i / 2, i % 2, cells[cell.column][cell.row]);
      else
        cells[cell.row][cell.column] = get_element(step, tile, i / 2, i % 2);
    }
  }
}

static void gather_registers(const Step *step, const Fragment *fragment, double *values) {
  for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
    for (unsigned element = 0; element < elements_of_a_lane(fragment); element++) {
      Cell cell = cell_of(fragment, lane, element);
      values[cell.row * fragment->columns + cell.column] =
          element_value(fragment->type, get_element(step, fragment, lane, element));
    }
  }
}

static void gather_factor(const Step *step, unsigned side, double *values) {
  const MatrixForm *form = step->op->matrix;
  const Fragment *fragment = side ? &form->right : &form->left;
  if (fragment->count) {
    gather_registers(step, fragment, values);
    return;
  }
  uint64_t descriptor = row_of(step->frame, step->op->more_in.items[PTX_LEFT_MATRIX + side])[0];
  unsigned size = fragment->type.bits / 8U,
           top = side ? 0 : step->warp->index % WARPS_OF_A_GROUP * ROWS_OF_A_WARP;
  for (unsigned i = 0; i < fragment->rows * fragment->columns; i++) {
    uint32_t address = address_in_matrix(descriptor, form->is_transposed[side],
                                         top + i / fragment->columns, i % fragment->columns * size);
    const char *place = bytes_at(step, 0, address_in(IN_SHARED, address), size);
    uint64_t bits = 0;
    if (place)
      memcpy(&bits, place, size);
    values[i] = element_value(fragment->type, bits);
  }
}

static uint64_t bits_of_sum(const SimOp *op, double sum) {
  SimType type = op->matrix->result.type;
  if (is_floating(type))
    return float_bits(type, sum);
  return (uint32_t)(int64_t)(has(op, Q_SATFINITE) ? fmin(fmax(sum, INT32_MIN), INT32_MAX) : sum);
}

// The sum is rounded once. PTX leaves its order and its rounding open.
static void multiply(const Step *step) {
  static _Thread_local double left[MOST_ELEMENTS], right[MOST_ELEMENTS], addend[MOST_ELEMENTS];
  const MatrixForm *form = step->op->matrix;
  // The product of inputs that were made up is made up too. Equal results would hide races.
  unsigned depth = step->machine->memory.made_up ? 0 : form->left.columns;
  for (unsigned side = 0; depth && side < 2; side++)
    gather_factor(step, side, side ? right : left);
  gather_registers(step, &form->addend, addend);
  bool adds = row_of(step->frame, step->op->in[1])[0] & 1;
  for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
    for (unsigned element = 0; element < elements_of_a_lane(&form->result); element++) {
      Cell cell = cell_of(&form->result, lane, element);
      double sum =
          depth ? 0 : (double)((step->machine->instructions / WARP_SIZE + lane + element) % 7);
      for (unsigned k = 0; k < depth; k++)
        sum += left[cell.row * depth + k] * right[cell.column * depth + k];
      sum = (form->left.is_negated ? -sum : sum) +
            (adds ? addend[cell.row * form->result.columns + cell.column] : 0);
      set_element(step, &form->result, lane, element, bits_of_sum(step->op, sum));
    }
  }
}

static void meet_lanes(const Step *step) {
  EACH_LANE (lane, step->op->watching.treatment == LOG_MATRIX ? step->lanes : 0)
    step->warp->warp_barriers[lane]++;
}

void run_matrix(const Step *step) {
  static void (*const runners[])(const Step *) = {[MATRIX_ROWS] = move_rows,
                                                  [MATRIX_MOVE] = move_matrix,
                                                  [MATRIX_TRANSPOSE] = transpose,
                                                  [MATRIX_PRODUCT] = multiply};
  meet_lanes(step);
  runners[step->op->variant](step);
  meet_lanes(step);
  const PtxInstruction *instruction = &step->op->statement->instruction;
  if (instruction->async) {
    AsyncInputs inputs = async_inputs_of(step, 0);
    log_async(step, 0, &inputs);
    issue_sums(step);
  } else if (!instruction->has_result) {
    step->machine->changes++;
    restart_survey(step->machine);
  }
}
