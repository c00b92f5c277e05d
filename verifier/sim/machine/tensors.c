// Moves a box of a tensor between global and shared memory (PTX ISA 5.5.3).
#include "verifier/sim/machine/machine.h"

#include <string.h>

// One row of the box, and those of its elements that lie within the tensor.
typedef struct {
  uint64_t address; // Of its first element, which may lie outside.
  int64_t first, end;
} BoxRow;

const TensorMap *tensor_map_of(const Step *step, unsigned lane, const AsyncInputs *inputs) {
  enum { ALIGNMENT_OF_A_MAP = 64, STATUS_ILLEGAL_INSTRUCTION = 715 };
  const TensorMap *map =
      (const TensorMap *)bytes_at(step, lane, inputs->of[PTX_MAP], ALIGNMENT_OF_A_MAP);
  if (map && bytes_at(step, lane, inputs->of[PTX_MAP] + ALIGNMENT_OF_A_MAP, ALIGNMENT_OF_A_MAP) &&
      map->mark == TENSOR_MAP_MARK && map->rank == step->op->more_in.count - PTX_PARTS)
    return map;
  stop_with_fault(step, lane, STATUS_ILLEGAL_INSTRUCTION, "copies with no tensor map of that rank");
  return NULL;
}

static unsigned rows_along(const TensorMap *map, unsigned axis) {
  return (map->box[axis] + map->steps[axis] - 1U) / map->steps[axis];
}

static unsigned rows_of_box(const TensorMap *map) {
  unsigned count = 1;
  for (unsigned axis = 1; axis < map->rank; axis++)
    count *= rows_along(map, axis);
  return count;
}

uint32_t size_of_box(const TensorMap *map) {
  return rows_of_box(map) * map->box[0] * map->element_size;
}

static BoxRow row_of_box(const TensorMap *map, const AsyncInputs *inputs, unsigned index) {
  const uint64_t *corner = inputs->of + PTX_PARTS;
  int64_t start = (int32_t)corner[0], room = (int64_t)map->sizes[0] - start;
  BoxRow row = {map->address + (uint64_t)(start * map->element_size), start < 0 ? -start : 0,
                room < map->box[0] ? room : map->box[0]};
  for (unsigned axis = 1; axis < map->rank; index /= rows_along(map, axis++)) {
    int64_t at =
        (int32_t)corner[axis] + (int64_t)(index % rows_along(map, axis)) * map->steps[axis];
    row.address += (uint64_t)at * map->strides[axis - 1];
    row.end = at >= 0 && at < (int64_t)map->sizes[axis] ? row.end : 0;
  }
  return row;
}

// The NaN of every format repeats these two bytes.
static void fill_element(const Step *step, unsigned lane, const TensorMap *map, uint64_t address) {
  uint64_t bits = map->fills_with_nan ? UINT64_C(0x7ff77ff77ff77ff7) : 0;
  char *place = bytes_at(step, lane, address, map->element_size);
  if (place)
    memcpy(place, &bits, map->element_size);
}

void move_box(const Step *step, unsigned lane, const AsyncInputs *inputs, uint64_t shared) {
  static const SimTypeKind kinds[] = {[ELEMENT_UNSIGNED] = TYPE_UNSIGNED,
                                      [ELEMENT_SIGNED] = TYPE_SIGNED,
                                      [ELEMENT_FLOAT] = TYPE_FLOAT,
                                      [ELEMENT_BRAIN_FLOAT] = TYPE_BRAIN_FLOAT};
  const TensorMap *map = tensor_map_of(step, lane, inputs);
  if (!map)
    return;
  unsigned size = map->element_size;
  // On an H100, a row that is shorter than its swizzle still takes the whole span.
  unsigned pitch = map->box[0] * size > map->swizzle_span ? map->box[0] * size : map->swizzle_span;
  SimOp update = *step->op;
  update.source_type = update.type =
      (SimType){(uint8_t)kinds[map->element_kind], (uint8_t)(8 * size), false};
  update.scalar = update.scalar && is_floating(update.type) ? float_arithmetic : update.scalar;
  bool loads = step->op->statement->instruction.queue == PTX_MBARRIER_QUEUE;
  for (unsigned index = 0; index < rows_of_box(map) && !step->machine->has_stopped; index++) {
    BoxRow row = row_of_box(map, inputs, index);
    for (int64_t i = 0; i < map->box[0]; i++) {
      uint32_t unswizzled = (uint32_t)shared + index * pitch + (uint32_t)i * size;
      uint64_t near = address_in(IN_SHARED, swizzled(unswizzled, map->swizzle_span, 0)),
               far = row.address + (uint64_t)i * size;
      if (i >= row.first && i < row.end)
        move_bytes(step, lane, loads ? near : far, loads ? far : near, size,
                   update.scalar ? &update : NULL);
      else if (loads)
        fill_element(step, lane, map, near);
    }
  }
}

void log_box(const Step *step, unsigned lane, const TensorMap *map, const AsyncInputs *inputs) {
  const Watching *watching = &step->op->watching;
  bool loads = step->op->statement->instruction.queue == PTX_MBARRIER_QUEUE;
  if (!watching->treatment || !step->machine->recorder)
    return;
  Event event = event_of(step, loads ? watching->before : watching->after, lane);
  event.mbarrier = (uint32_t)address_for_judge(step, inputs->of[PTX_ON_MBARRIER]);
  for (unsigned index = 0; index < rows_of_box(map); index++) {
    BoxRow row = row_of_box(map, inputs, index);
    event.address = row.address + (uint64_t)row.first * map->element_size;
    event.number = (uint32_t)(row.end - row.first) * map->element_size;
    if (row.first < row.end)
      record_event(step->machine->recorder, &event);
  }
}
