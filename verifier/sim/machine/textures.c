// Textures and surfaces, after the CUDA Programming Guide's "Texture Fetching". Their accesses are
// not watched.
#include "verifier/sim/machine/machine.h"

#include <math.h>
#include <string.h>

enum { AXES = 3, CHANNELS = 4, STEPS_OF_A_WEIGHT = 256 };
static const SimType SINGLE = {TYPE_FLOAT, 32, false};

typedef struct {
  const Step *step;
  unsigned lane;
  const Texture *texture;
  unsigned axes; // That are filtered. The layer or the face is the depth.
  double at[AXES];
  int64_t depth;
} Lookup;

static uint64_t input_of(const Lookup *lookup, size_t index) {
  return row_of(lookup->step->frame, lookup->step->op->more_in.items[index])[lookup->lane];
}

static double single_of(const Lookup *lookup, uint64_t bits) {
  return float_value(lookup->step->op, SINGLE, bits);
}

static int64_t clamped(int64_t value, int64_t size) {
  return value < 0 ? 0 : value < size ? value : size - 1;
}

static void choose_face(Lookup *lookup) {
  const double x = lookup->at[0], y = lookup->at[1], z = lookup->at[2];
  unsigned axis = fabs(x) > fabs(y) && fabs(x) > fabs(z) ? 0 : fabs(y) > fabs(z) ? 1 : 2;
  double major = lookup->at[axis], sign = major < 0 ? -1 : 1;
  const double across[] = {-z * sign, x, x * sign}, down[] = {-y, z * sign, -y};
  lookup->depth = 2 * axis + (major < 0);
  lookup->at[0] = (across[axis] / fabs(major) + 1) / 2 * lookup->texture->sizes[0];
  lookup->at[1] = (down[axis] / fabs(major) + 1) / 2 * lookup->texture->sizes[1];
  lookup->axes = 2;
}

static void read_coordinates(Lookup *lookup) {
  static const unsigned counts[] = {[SHAPE_1D] = 1,        [SHAPE_2D] = 2,        [SHAPE_3D] = 3,
                                    [SHAPE_LAYERS_1D] = 1, [SHAPE_LAYERS_2D] = 2, [SHAPE_CUBE] = 3};
  const SimOp *op = lookup->step->op;
  bool has_layer = op->part == SHAPE_LAYERS_1D || op->part == SHAPE_LAYERS_2D;
  bool is_whole = op->variant >= SURFACE_LOAD || !is_floating(op->source_type);
  lookup->axes = counts[op->part];
  lookup->depth = has_layer ? clamped((int32_t)input_of(lookup, 0), lookup->texture->sizes[2]) : 0;
  for (unsigned axis = 0; axis < lookup->axes; axis++) {
    uint64_t bits = input_of(lookup, axis + has_layer);
    lookup->at[axis] = is_whole ? (int32_t)bits : single_of(lookup, bits);
    if (!is_whole && lookup->texture->has_unit_coordinates && op->part != SHAPE_CUBE)
      lookup->at[axis] *= lookup->texture->sizes[axis];
  }
  if (op->part == SHAPE_CUBE)
    choose_face(lookup);
}

static int64_t whole_part(double value) {
  return fabs(value) < INT32_MAX ? (int64_t)floor(value) : value > 0 ? INT32_MAX : INT32_MIN;
}

// -1 on the border.
static int64_t inside(const Texture *texture, unsigned axis, int64_t index) {
  int64_t size = texture->sizes[axis];
  TextureEdge edge = texture->edges[axis];
  if (index >= 0 && index < size)
    return index;
  if (edge == EDGE_HAS_BORDER)
    return -1;
  if (edge == EDGE_CLAMPS || !texture->has_unit_coordinates)
    return clamped(index, size);
  int64_t turn = (index % (2 * size) + 2 * size) % (2 * size);
  return turn < size ? turn : edge == EDGE_WRAPS ? turn - size : 2 * size - 1 - turn;
}

static uint64_t row_address(const Texture *texture, const int64_t *index) {
  return texture->address + (uint64_t)(index[2] * texture->sizes[1] + index[1]) * texture->pitch;
}

static uint32_t channel_value(const Lookup *lookup, const char *bytes) {
  const Texture *texture = lookup->texture;
  SimType type = {texture->element_kind == ELEMENT_FLOAT    ? TYPE_FLOAT
                  : texture->element_kind == ELEMENT_SIGNED ? TYPE_SIGNED
                                                            : TYPE_UNSIGNED,
                  (uint8_t)(8 * texture->channel_size), false};
  if (texture->channel_size == sizeof(uint32_t) && (is_floating(type) || !texture->has_unit_values))
    return *(const uint32_t *)bytes;
  uint64_t bits = texture->channel_size == 1   ? *(const uint8_t *)bytes
                  : texture->channel_size == 2 ? *(const uint16_t *)bytes
                                               : *(const uint32_t *)bytes;
  if (is_floating(type) && type.bits < 32)
    return (uint32_t)float_bits(SINGLE, float_value(lookup->step->op, type, bits));
  if (is_floating(type) || !texture->has_unit_values)
    return (uint32_t)extended(bits, type);
  double most = (double)low_bits(UINT64_MAX, type.bits - (type.kind == TYPE_SIGNED ? 1U : 0U));
  return (uint32_t)float_bits(SINGLE, fmax((double)(int64_t)extended(bits, type) / most, -1));
}

// Each bit of `corner` moves one axis on to the next element.
static void fetch(const Lookup *lookup, double shift, unsigned corner, uint32_t *values) {
  const Texture *texture = lookup->texture;
  int64_t index[AXES] = {0, 0, lookup->depth};
  for (unsigned axis = 0; axis < lookup->axes && axis < AXES; axis++)
    index[axis] =
        inside(texture, axis, whole_part(lookup->at[axis] - shift) + (corner >> axis & 1));
  memcpy(values, texture->border, sizeof texture->border);
  if ((index[0] | index[1] | index[2]) < 0)
    return;
  unsigned size = (unsigned)texture->channels * texture->channel_size;
  const char *bytes = bytes_at(lookup->step, lookup->lane,
                               row_address(texture, index) + (uint64_t)index[0] * size, size);
  for (size_t i = 0; i < CHANNELS; i++)
    values[i] = bytes && i < texture->channels
                    ? channel_value(lookup, bytes + i * texture->channel_size)
                    : 0;
}

static void filter(const Lookup *lookup, uint32_t *values) {
  double sums[CHANNELS] = {0}, fractions[AXES] = {0};
  for (unsigned axis = 0; axis < lookup->axes && axis < AXES; axis++) {
    double place = lookup->at[axis] - 0.5, steps = STEPS_OF_A_WEIGHT;
    fractions[axis] = round((place - floor(place)) * steps) / steps;
  }
  for (unsigned corner = 0; corner < 1U << lookup->axes; corner++) {
    double weight = 1;
    for (unsigned axis = 0; axis < lookup->axes && axis < AXES; axis++)
      weight *= corner >> axis & 1 ? fractions[axis] : 1 - fractions[axis];
    if (!(weight > 0))
      continue;
    fetch(lookup, 0.5, corner, values);
    for (unsigned i = 0; i < CHANNELS; i++)
      sums[i] += values[i] ? weight * single_of(lookup, values[i]) : 0;
  }
  for (unsigned i = 0; i < CHANNELS; i++)
    values[i] = (uint32_t)float_bits(SINGLE, sums[i]);
}

static void sample(const Lookup *lookup) {
  static const unsigned gathered_corners[CHANNELS] = {2, 3, 1, 0};
  const SimOp *op = lookup->step->op;
  uint32_t values[CHANNELS] = {0};
  if (op->variant == TEXTURE_SAMPLE && lookup->texture->is_filtered && is_floating(op->source_type))
    filter(lookup, values);
  else if (op->variant == TEXTURE_SAMPLE)
    fetch(lookup, 0, 0, values);
  for (unsigned i = 0; i < op->output_count && i < CHANNELS; i++) {
    if (op->variant == TEXTURE_GATHER)
      fetch(lookup, 0.5, gathered_corners[i], values);
    row_of(lookup->step->frame, op->out[i])[lookup->lane] =
        values[op->variant == TEXTURE_GATHER ? (unsigned)op->offset % CHANNELS : i];
  }
}

// The first coordinate counts bytes.
static void use_surface(const Lookup *lookup) {
  const Step *step = lookup->step;
  const SimOp *op = step->op;
  const Texture *surface = lookup->texture;
  size_t size = op->type.bits / 8U,
         count = op->variant == SURFACE_LOAD ? op->output_count : op->more_in.count - MOST_OUTPUTS;
  int64_t index[AXES] = {0, 0, lookup->depth};
  bool is_outside = false;
  for (unsigned axis = 0; axis < lookup->axes && axis < AXES; axis++) {
    int64_t limit = axis ? surface->sizes[axis] : (int64_t)(surface->pitch - size * count) + 1;
    index[axis] = clamped((int64_t)lookup->at[axis], limit);
    is_outside |= index[axis] != (int64_t)lookup->at[axis];
  }
  if (is_outside && has(op, Q_TRAP))
    stop_with_fault(step, lookup->lane, STATUS_ILLEGAL_ADDRESS, "would go outside a surface");
  char *bytes = is_outside && !has(op, Q_CLAMP)
                    ? NULL
                    : bytes_at(step, lookup->lane, row_address(surface, index) + (uint64_t)index[0],
                               (unsigned)(size * count));
  for (size_t i = 0; i < count; i++) {
    uint64_t value = op->variant == SURFACE_STORE ? input_of(lookup, MOST_OUTPUTS + i) : 0;
    if (bytes && op->variant == SURFACE_STORE)
      memcpy(bytes + i * size, &value, size);
    else if (bytes)
      memcpy(&value, bytes + i * size, size);
    if (op->variant == SURFACE_LOAD)
      row_of(step->frame, op->out[i])[lookup->lane] = value;
  }
}

// NULL, with the machine stopped, if there is none. A made-up handle is no fault of the kernel's.
static const Texture *texture_named(const Step *step, unsigned lane, uint64_t handle) {
  Machine *machine = step->machine;
  const Allocation *object = find_allocation(&machine->memory, handle);
  const Texture *texture = NULL;
  if (object && object->record.address == handle && object->record.size == sizeof(Texture))
    texture = (const Texture *)bytes_at(step, lane, handle, sizeof(uint64_t));
  if (texture && texture->mark == TEXTURE_MARK)
    return texture;
  if (machine->memory.made_up)
    stop_for_lack(machine, "a made-up texture or surface");
  stop_with_fault(step, lane, STATUS_ILLEGAL_ADDRESS, "names no texture or surface");
  return NULL;
}

__attribute__((flatten)) void run_texture(const Step *step) {
  Machine *machine = step->machine;
  const uint64_t *handles = row_of(step->frame, step->op->in[0]);
  const Texture *texture = NULL;
  uint64_t handle = 0;
  EACH_LANE (lane, step->lanes) {
    if (!texture || handles[lane] != handle)
      texture = texture_named(step, lane, handle = handles[lane]);
    if (!texture)
      return;
    Lookup lookup = {step, lane, .texture = texture};
    read_coordinates(&lookup);
    (step->op->variant >= SURFACE_LOAD ? use_surface : sample)(&lookup);
  }
  if (step->op->variant == SURFACE_STORE) {
    machine->changes++;
    restart_survey(machine);
  }
}
