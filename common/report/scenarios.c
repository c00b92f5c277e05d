#include "common/report/scenarios.h"

#include "common/report/json.h"

#include <string.h>

// Strides exceed all sizes, and no small multiple of one is a multiple of another.
static const int64_t strides[] = {17, 71, 293, 23, 97, 389, 31, 131};
enum { STRIDE_UNIT = 4096 };

static const char *const role_names[ARGUMENT_ROLES] = {"fixed", "size",    "extent",     "stride",
                                                       "mode",  "real",    "tensor-map", "integers",
                                                       "reals", "pointers"};

int64_t number_for_argument(const Scenario *scenario, const Argument *argument, unsigned size,
                            bool takes_modes) {
  size_t earlier_strides = 0;
  for (const Argument *other = scenario->arguments.items; other < argument; other++)
    earlier_strides += other->role == ARGUMENT_IS_STRIDE;
  if (argument->role == ARGUMENT_IS_FIXED || (argument->role == ARGUMENT_IS_MODE && takes_modes))
    return argument->number;
  if (argument->size == 1)
    return argument->role != ARGUMENT_IS_MODE || argument->number != 1;
  if (argument->role == ARGUMENT_IS_EXTENT)
    return (int64_t)scenario->grid[argument->number] * scenario->block[argument->number];
  return argument->role == ARGUMENT_IS_STRIDE && argument->size != 2
             ? strides[earlier_strides % COUNT_OF(strides)] * STRIDE_UNIT
             : size;
}

bool has_argument(const Scenario *scenario, ArgumentRole role) {
  EACH (argument, scenario->arguments)
    if (argument->role == role)
      return true;
  return false;
}

static const char *describe_sizes(Arena *arena, const uint32_t *sizes) {
  return sizes[2] > 1   ? arena_printf(arena, "dim3(%u, %u, %u)", sizes[0], sizes[1], sizes[2])
         : sizes[1] > 1 ? arena_printf(arena, "dim3(%u, %u)", sizes[0], sizes[1])
                        : arena_printf(arena, "%u", sizes[0]);
}

const char *describe_shape(Arena *arena, const char *kernel, const uint32_t *grid,
                           const uint32_t *block) {
  return arena_printf(arena, "%s<<<%s, %s>>>", kernel, describe_sizes(arena, grid),
                      describe_sizes(arena, block));
}

json_t *scenario_to_json(const Scenario *s) {
  json_t *arguments = json_array();
  EACH (each, s->arguments)
    json_array_append_new(arguments, json_pack("[o i i i s I]", json_text(each->name),
                                               each->parameter, each->offset, each->size,
                                               role_names[each->role], (json_int_t)each->number));
  return json_pack("{so so* s[iii] s[iii] sb sb sb sb sb sb so}", "spelling",
                   json_text(s->spelling), "symbol", json_text(s->symbol), "grid", s->grid[0],
                   s->grid[1], s->grid[2], "block", s->block[0], s->block[1], s->block[2],
                   "knows_grid", s->knows_grid, "knows_block", s->knows_block, "several_warps",
                   s->suits_several_warps, "cooperative", s->is_cooperative, "dynamic_shared",
                   s->uses_dynamic_shared, "tests_data", s->tests_data, "arguments", arguments);
}

static bool argument_from_json(Arena *arena, json_t *json, Argument *argument) {
  const char *name = NULL, *role = NULL;
  json_int_t number = 0;
  if (json_unpack(json, "[s i i i s I]", &name, &argument->parameter, &argument->offset,
                  &argument->size, &role, &number))
    return false;
  argument->name = arena_strdup(arena, name);
  argument->number = number;
  while (argument->role < ARGUMENT_ROLES && strcmp(role_names[argument->role], role) != 0)
    argument->role++;
  return argument->role < ARGUMENT_ROLES &&
         (argument->role != ARGUMENT_IS_EXTENT || (uint64_t)number < 3);
}

bool scenario_from_json(Arena *arena, json_t *json, Scenario *s) {
  *s = (Scenario){get_text(arena, json, "spelling"),
                  get_text(arena, json, "symbol"),
                  .knows_grid = json_is_true(json_object_get(json, "knows_grid")),
                  .knows_block = json_is_true(json_object_get(json, "knows_block")),
                  .suits_several_warps = json_is_true(json_object_get(json, "several_warps")),
                  .is_cooperative = json_is_true(json_object_get(json, "cooperative")),
                  .uses_dynamic_shared = json_is_true(json_object_get(json, "dynamic_shared")),
                  .tests_data = json_is_true(json_object_get(json, "tests_data"))};
  bool is_valid =
      s->spelling && !json_unpack(json, "{s[iii] s[iii]}", "grid", s->grid, s->grid + 1,
                                  s->grid + 2, "block", s->block, s->block + 1, s->block + 2);
  json_t *member = NULL;
  EACH_MEMBER (member, json, "arguments") {
    PUSH(arena, s->arguments, (Argument){0});
    is_valid &= argument_from_json(arena, member, &LAST(s->arguments));
  }
  return is_valid;
}
