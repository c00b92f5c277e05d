#include "analyzer/scenarios/arguments.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SMALL_GRID = 2, GUESSED_ROW = 16, GUESSED_BLOCK = 128 };

// How the kernel uses its values. All go by id.
typedef struct {
  bool *steers, *places_shared, *places_global;
  const Value **compared_with;
} Uses;

static void mark_inputs(bool *is_marked, const Value *value) {
  if (is_marked[value->id])
    return;
  is_marked[value->id] = true;
  EACH_OPERAND (operand, value)
    if (is_pure(value) || value->op == OP_PHI || value->op == OP_COLLECTIVE)
      mark_inputs(is_marked, *operand);
}

static Uses find_uses(const Subject *subject) {
  const Graph *graph = subject->graph;
  size_t count = graph->values.count;
  Uses uses = {NEW_ARRAY(graph->arena, bool, count), NEW_ARRAY(graph->arena, bool, count),
               NEW_ARRAY(graph->arena, bool, count), NEW_ARRAY(graph->arena, const Value *, count)};
  EACH (block, graph->blocks) {
    if ((*block)->end == END_BRANCH)
      mark_inputs(uses.steers, (*block)->condition);
    EACH (each, (*block)->instructions)
      if (is_access(*each))
        mark_inputs(space_of(subject, (*each)->operands[0]) == SPACE_SHARED ? uses.places_shared
                                                                            : uses.places_global,
                    (*each)->operands[0]);
  }
  EACH (each, graph->values) {
    Value *const *sides = (*each)->operands;
    unsigned both = VARIES_BY_THREAD | VARIES_BY_BLOCK;
    if ((*each)->op == OP_EQUAL && is_constant(sides[1]) &&
        !uses.compared_with[without_casts(sides[0])->id])
      uses.compared_with[without_casts(sides[0])->id] = sides[1];
    if ((*each)->op == OP_LESS && (sides[0]->varies & both) == both && !sides[0]->defined_in)
      uses.compared_with[without_casts(sides[1])->id] = sides[0];
  }
  return uses;
}

// As Argument.name has it; NULL for what is no part of a parameter.
static const char *path_of(const Subject *subject, const Value *value) {
  Arena *arena = subject->graph->arena;
  if (value->op == OP_PARAMETER)
    return subject->root->parameters.items[value->number].name;
  const char *whole = value->op == OP_MEMBER ? path_of(subject, value->operands[0]) : NULL;
  const Value *key = whole ? value->operands[1] : NULL;
  return !key                 ? NULL
         : key->op == OP_NAME ? arena_printf(arena, "%s.%s", whole, key->name)
                              : arena_printf(arena, "%s.%" PRId64, whole, key->number);
}

static unsigned axis_in(const Graph *graph, const Value *index) {
  EACH (value, graph->values)
    if ((*value)->op == OP_SPECIAL && (*value)->number / AXES == SPECIAL_BLOCK_INDEX / AXES &&
        mentions(index, *value))
      return (unsigned)(*value)->number % AXES;
  return AXES;
}

static void give_role(const Graph *graph, const Uses *uses, const Value *value,
                      Argument *argument) {
  const Value *other = uses->compared_with[value->id];
  unsigned axis = other && !is_constant(other) ? axis_in(graph, other) : AXES;
  if (value->type.kind == TYPE_BOOL || (other && is_constant(other))) {
    argument->role = ARGUMENT_IS_MODE;
    argument->number = other ? other->number : 0;
  } else if (axis < AXES) {
    argument->role = ARGUMENT_IS_EXTENT;
    argument->number = axis;
  } else if (uses->places_global[value->id] && !uses->steers[value->id] &&
             !uses->places_shared[value->id]) {
    argument->role = ARGUMENT_IS_STRIDE;
  }
}

static void fix_known_arguments(const Subject *subject, Scenario *scenario) {
  EACH (known, subject->shape->arguments) {
    if (known->is_alias || known->parameter >= subject->root->parameters.count)
      continue;
    const char *path = subject->root->parameters.items[known->parameter].name;
    EACH (name, known->path)
      path = arena_printf(subject->graph->arena, "%s.%s", path, *name);
    EACH (argument, scenario->arguments) {
      if (argument->parameter != known->parameter || argument->role == ARGUMENT_IS_REAL ||
          strcmp(argument->name, path) != 0)
        continue;
      argument->role = ARGUMENT_IS_FIXED;
      argument->number = known->number;
    }
  }
}

static void give_roles(const Subject *subject, Scenario *scenario) {
  const Graph *graph = subject->graph;
  Uses uses = find_uses(subject);
  EACH (each, graph->values) {
    const Value *value = *each;
    const char *path = path_of(subject, value);
    for (size_t i = 0; path && i < scenario->arguments.count; i++)
      if (scenario->arguments.items[i].role == ARGUMENT_IS_SIZE &&
          !strcmp(scenario->arguments.items[i].name, path))
        give_role(graph, &uses, value, &scenario->arguments.items[i]);
    scenario->tests_data |= value->op == OP_LOAD && uses.steers[value->id];
    scenario->uses_dynamic_shared |= is_dynamic_shared(value);
    scenario->is_cooperative |= value->op == OP_BARRIER && value->scope == SCOPE_DEVICE;
  }
  if (subject->shape)
    fix_known_arguments(subject, scenario);
}

// The one integer of a template is taken for the side of its block.
static void guess_instantiation(Arena *arena, const char *guess, Scenario *scenario) {
  const char *mark = strchr(guess, '#');
  bool has_rows = scenario->block[1] > 1;
  scenario->spelling = guess;
  if (!mark)
    return;
  if (!scenario->knows_block)
    memcpy(scenario->block,
           (uint32_t[]){has_rows ? GUESSED_ROW : GUESSED_BLOCK, has_rows ? GUESSED_ROW : 1, 1},
           sizeof scenario->block);
  scenario->spelling =
      arena_printf(arena, "%.*s%u%s", (int)(mark - guess), guess, scenario->block[0], mark + 1);
}

Scenario write_scenario(Arena *arena, const Subject *subject, BlockShape block) {
  const Function *kernel = subject->root;
  if (!block.size[0])
    block = block_shapes(subject, false).items[0];
  Scenario scenario = {kernel->spelling, kernel->symbol, .knows_grid = true,
                       .knows_block = block.ground == SHAPE_IS_KNOWN,
                       .suits_several_warps = block.ground};
  memcpy(scenario.block, block.size, sizeof scenario.block);
  choose_grid(subject, scenario.grid);
  for (unsigned axis = 0; axis < AXES; axis++) {
    if (subject->shape && subject->shape->grid[axis])
      continue;
    scenario.knows_grid = false;
    scenario.grid[axis] =
        scenario.grid[axis] > 1 || (!axis && subject->locks.count) ? SMALL_GRID : 1;
  }
  if (kernel->guessed_spelling)
    guess_instantiation(arena, kernel->guessed_spelling, &scenario);
  EACH (scalar, kernel->scalars)
    PUSH(arena, scenario.arguments, *scalar);
  give_roles(subject, &scenario);
  return scenario;
}
