// Ties each OP_LAUNCH to its kernels, and keeps what it fixes of the shape and the arguments.
#include "analyzer/facts/paths.h"

#include <string.h>

enum { DEEPEST_FIELD = 3 };

static bool is_one(const uint32_t *sizes) {
  return sizes[0] == 1 && sizes[1] == 1 && sizes[2] == 1;
}

bool has_one_block(const LaunchShape *shape) {
  return shape && is_one(shape->grid);
}

bool has_one_thread(const LaunchShape *shape) {
  return has_one_block(shape) && is_one(shape->block);
}

static bool same_argument(const KnownArgument *a, const KnownArgument *b) {
  if (a->parameter != b->parameter || a->number != b->number || a->is_alias != b->is_alias ||
      a->path.count != b->path.count)
    return false;
  for (size_t i = 0; i < a->path.count; i++)
    if (strcmp(a->path.items[i], b->path.items[i]) != 0)
      return false;
  return true;
}

bool same_shape(const LaunchShape *a, const LaunchShape *b) {
  if (memcmp(a->grid, b->grid, sizeof a->grid) != 0 ||
      memcmp(a->block, b->block, sizeof a->block) != 0 || a->arguments.count != b->arguments.count)
    return false;
  for (size_t i = 0; i < a->arguments.count; i++)
    if (!same_argument(&a->arguments.items[i], &b->arguments.items[i]))
      return false;
  return true;
}

static void add_constants(Arena *arena, LaunchShape *shape, KnownArgument at, const Value *value) {
  bool is_null_argument = is_number(value, 0) && value->type.kind == TYPE_POINTER && !at.path.count;
  if (is_null_argument ||
      (is_constant(value) && (value->type.kind == TYPE_INTEGER || value->type.kind == TYPE_BOOL))) {
    at.number = value->number;
    PUSH(arena, shape->arguments, at);
  }
  for (unsigned i = 1;
       value->op == OP_AGGREGATE && at.path.count < DEEPEST_FIELD && i < value->operand_count;
       i += 2) {
    if (value->operands[i]->op != OP_NAME)
      continue;
    KnownArgument inner = {.parameter = at.parameter};
    EACH (name, at.path)
      PUSH(arena, inner.path, *name);
    PUSH(arena, inner.path, arena_strdup(arena, value->operands[i]->name));
    add_constants(arena, shape, inner, value->operands[i + 1]);
  }
}

static uint32_t known_size(const Value *size) {
  return is_constant(size) && size->number > 0 && size->number <= INT32_MAX ? (uint32_t)size->number
                                                                            : 0;
}

// Two expressions that are not understood may look alike here, and be different buffers.
static bool is_named_buffer(Value *pointer) {
  Value *root = address_root(pointer);
  if (root->op == OP_LOAD || root->op == OP_MEMBER)
    return is_named_buffer(root->operands[0]);
  return root->op == OP_LOCAL || root->op == OP_GLOBAL || root->op == OP_PARAMETER ||
         root->op == OP_ALLOCATION || root->op == OP_CALL ||
         (root->op == OP_MIX && root->operand_count && root->operands[0]->op == OP_CALL);
}

static void add_alias(Arena *arena, LaunchShape *shape, Value *const *arguments,
                      unsigned position) {
  Value *pointer = arguments[position];
  unsigned first = 0;
  while (!same_value(arguments[first], pointer))
    first++;
  if (first < position && (pointer->type.kind == TYPE_POINTER || pointer->op == OP_MIX) &&
      is_named_buffer(pointer))
    PUSH(arena, shape->arguments, (KnownArgument){position, .number = first, .is_alias = true});
}

// A switch over the block's size may pick the kernel's instantiation.
static LaunchShape shape_of(Arena *arena, const Subject *subject, const Value *launch) {
  LaunchShape shape = {0};
  const Fact *facts = facts_at(subject, launch->block);
  for (unsigned axis = 0; axis < AXES; axis++) {
    shape.grid[axis] =
        known_size(resolve_choice(subject, facts, launch->operands[LAUNCH_GRID + axis]));
    shape.block[axis] =
        known_size(resolve_choice(subject, facts, launch->operands[LAUNCH_BLOCK + axis]));
  }
  for (unsigned i = LAUNCH_ARGUMENTS; i < launch->operand_count; i++) {
    add_constants(arena, &shape, (KnownArgument){.parameter = i - LAUNCH_ARGUMENTS},
                  launch->operands[i]);
    add_alias(arena, &shape, launch->operands + LAUNCH_ARGUMENTS, i - LAUNCH_ARGUMENTS);
  }
  return shape;
}

static bool asks_device(const Subject *subject) {
  EACH_INSTR (instruction, subject->graph)
    if ((*instruction)->op == OP_CALL && (*instruction)->name &&
        !strcmp((*instruction)->name, DEVICE_QUERY))
      return true;
  return false;
}

typedef struct {
  Arena *arena;
  const Subject *subject;
  const Value *launch;
  OpenAttributes open;
  Launches *launches;
  bool is_tied; // To some kernel.
} Finder;

static bool is_same_launch(const Launch *a, const Launch *b) {
  return a->at.line == b->at.line && a->at.column == b->at.column &&
         a->cooperation == b->cooperation && !strcmp(a->at.file, b->at.file) &&
         !strcmp(a->link_name, b->link_name) && same_shape(&a->shape, &b->shape);
}

static const char *link_name_of(Arena *arena, const Value *kernel) {
  if (kernel->op == OP_FUNCTION)
    return kernel->function->link_name;
  // The driver finds an extern "C" kernel by its name, and this is libclang's USR for one.
  if (kernel->op == OP_NAME && *kernel->name == '"')
    return arena_printf(arena, "c:@F@%.*s", (int)strlen(kernel->name) - 2, kernel->name + 1);
  return NULL;
}

// What the load must give, if the last store to its address lies on every path to it; else NULL.
static const Value *last_stored(const Subject *subject, const Value *load) {
  const Value *last = NULL;
  EACH (write, subject->writes)
    if (same_value((*write)->operands[0], load->operands[0]) && stands_before(*write, load))
      last = *write;
  return last && dominates(last->block, load->block) ? last->operands[1] : NULL;
}

static bool has_unread_part(const Value *setting) {
  EACH_OPERAND (operand, setting)
    if (is_arithmetic(setting) && has_unread_part(*operand))
      return true;
  return setting->op == OP_MIX && !setting->operand_count;
}

// A function that was too large to inline has lost what its callers pass.
static bool is_chosen_by_callers(const Subject *subject, const Value *launch) {
  for (const Block *block = launch->block; block; block = block->dominator) {
    bool holds = false;
    const Block *guard = guard_of(block, &holds);
    const Value *choice = guard ? guard->condition : NULL;
    while (choice && (choice->op == OP_NOT || choice->op == OP_CAST))
      choice = choice->operands[0];
    if (choice && choice->op == OP_PARAMETER)
      return subject->root->definition->is_called;
  }
  return false;
}

static void note_early_start(const Finder *finder, Launch *launch) {
  const Subject *subject = finder->subject;
  const Value *setting = resolve(subject, facts_at(subject, finder->launch->block),
                                 finder->launch->operands[LAUNCH_STARTS_EARLY]);
  launch->may_start_early = !is_number(setting, 0);
  launch->asks_to_start_early = launch->may_start_early && !has_unread_part(setting) &&
                                !is_chosen_by_callers(subject, finder->launch);
  launch->always_starts_early = is_number(setting, 1);
  if (launch->asks_to_start_early)
    launch->predecessor = find_predecessor(finder->arena, subject, finder->launch);
}

static void add_launch(Finder *finder, const Value *kernel, const Value *is_cooperative) {
  const Value *stored = kernel->op == OP_LOAD ? last_stored(finder->subject, kernel) : NULL;
  kernel = stored ? stored : kernel;
  // An entry of a table, picked at run time, may be any of them.
  if (kernel->op == OP_MEMBER)
    add_launch(finder, kernel->operands[0], is_cooperative);
  for (unsigned i = 2; kernel->op == OP_AGGREGATE && i < kernel->operand_count; i += 2)
    add_launch(finder, kernel->operands[i], is_cooperative);
  Launch launch = {.link_name = link_name_of(finder->arena, kernel),
                   .cooperation = LAUNCH_IS_UNKNOWN};
  if (!launch.link_name)
    return;
  if (is_constant(is_cooperative) || !finder->open.cooperative)
    launch.cooperation = is_constant(is_cooperative) && is_cooperative->number
                             ? LAUNCH_IS_COOPERATIVE
                             : LAUNCH_IS_PLAIN;
  const Subject *subject = finder->subject;
  finder->is_tied = true;
  launch.shape = shape_of(finder->arena, subject, finder->launch);
  launch.at = *user_place(finder->launch->place).span;
  spend(subject->graph, finder->launches->count);
  EACH (known, *finder->launches) {
    if (is_same_launch(known, &launch)) {
      known->may_repeat = true;
      return;
    }
  }
  launch.callers = callers_of(finder->arena, finder->launch->place);
  if (finder->open.early_start)
    note_early_start(finder, &launch);
  launch.is_on_device = subject->side == SIDE_DEVICE;
  launch.may_repeat = finder->launch->block->loop || strcmp(subject->root->name, "main") != 0;
  launch.is_bounded_by_device = !launch.shape.grid[0] && asks_device(subject);
  launch.is_sized_by_problem = !launch.is_bounded_by_device &&
                               without_casts(finder->launch->operands[LAUNCH_GRID])->op == OP_DIV;
  PUSH(finder->arena, *finder->launches, launch);
}

// Where branches pick the kernel or the attribute, only some pairs of the two can happen.
static bool depends_on_path(const Value *launch) {
  return launch->operands[LAUNCH_KERNEL]->defined_in ||
         launch->operands[LAUNCH_COOPERATIVE]->defined_in;
}

typedef VEC(Finder) Finders;

static bool visit_launch(Walk *walk, Value *instruction, const Fact *facts) {
  const Finders *finders = walk->data;
  for (size_t i = 0; instruction->op == OP_LAUNCH && i < finders->count; i++)
    if (instruction == finders->items[i].launch && depends_on_path(instruction))
      add_launch(&finders->items[i],
                 resolve(walk->subject, facts, instruction->operands[LAUNCH_KERNEL]),
                 resolve(walk->subject, facts, instruction->operands[LAUNCH_COOPERATIVE]));
  return instruction->block->id <= LAST(*finders).launch->block->id || instruction->block->loop;
}

void find_launches(Arena *arena, const Subject *subject, OpenAttributes open, Launches *launches) {
  Finders finders = {0};
  bool needs_walk = false;
  EACH_INSTR (launch, subject->graph) {
    if ((*launch)->op != OP_LAUNCH)
      continue;
    PUSH(subject->graph->arena, finders, (Finder){arena, subject, *launch, open, launches, false});
    needs_walk |= depends_on_path(*launch);
  }
  if (needs_walk)
    walk_from_entry(&(Walk){.subject = subject, .visit = visit_launch, .data = &finders}, NULL);
  EACH (finder, finders)
    if (!finder->is_tied)
      add_launch(finder, finder->launch->operands[LAUNCH_KERNEL],
                 finder->launch->operands[LAUNCH_COOPERATIVE]);
}
