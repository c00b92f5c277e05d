// An address is a root, then field names with an index before each.
#include "analyzer/facts/facts.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_FIELDS = 8, MOST_ORIGINS = 24, DEEPEST_TABLE = 4 };

typedef struct {
  Value *root;
  unsigned field_count;
  struct {
    int64_t offset;
    bool is_variable;
    const Value *field; // The one that follows the index.
  } steps[MOST_FIELDS + 1];
} AddressPath;

static bool is_choice(const Value *root) {
  return root->op == OP_PHI || root->op == OP_SELECT;
}

// What a pointer is where it is not null, if that is one value.
static Value *unless_null(Value *address) {
  Value *only = NULL;
  for (unsigned i = address->op == OP_SELECT; is_choice(address) && i < address->operand_count;
       i++) {
    Value *arm = address->operands[i];
    if (is_number(arm, 0))
      continue;
    if (only || arm->id > address->id)
      return address;
    only = arm;
  }
  return only ? only : address;
}

static void follow(AddressPath *path, Value *address) {
  address = unless_null(address);
  if (!is_address_step(address)) {
    path->root = address;
    return;
  }
  follow(path, address->operands[0]);
  const Value *key = address->operands[1];
  if (address->op == OP_FIELD && path->field_count < MOST_FIELDS)
    path->steps[path->field_count++].field = address;
  else if (is_constant(key) && key->number < INT32_MAX && key->number > INT32_MIN)
    path->steps[path->field_count].offset += key->number * (address->number ? address->number : 1);
  else
    path->steps[path->field_count].is_variable = true;
}

static AddressPath path_of(Value *address) {
  AddressPath path = {0};
  follow(&path, address);
  return path;
}

static bool steps_may_meet(const AddressPath *a, const AddressPath *b, bool compares_offsets) {
  for (unsigned i = 0;; i++) {
    if (compares_offsets && !a->steps[i].is_variable && !b->steps[i].is_variable &&
        a->steps[i].offset != b->steps[i].offset)
      return false;
    if (i == a->field_count || i == b->field_count)
      return true;
    const Value *first = a->steps[i].field, *second = b->steps[i].field;
    // Two records that are laid over the same bytes.
    if (first->layout && second->layout && first->layout->record != second->layout->record &&
        first->layout->offset == second->layout->offset)
      return true;
    if (first->operands[1] != second->operands[1])
      return first->number;
  }
}

// A root, and all that it may stand for by way of branches and loops.
typedef struct {
  Value *roots[MOST_ORIGINS];
  unsigned count;
} Origins;

static void add_origins(Origins *origins, Value *address) {
  Value *root = address_root(address);
  for (unsigned i = 0; i < origins->count; i++)
    if (origins->roots[i] == root)
      return;
  if (origins->count == MOST_ORIGINS ||
      (origins->count && (is_number(root, 0) || root->op == OP_UNDEFINED)))
    return;
  origins->roots[origins->count++] = root;
  for (unsigned i = root->op == OP_SELECT; is_choice(root) && i < root->operand_count; i++)
    add_origins(origins, root->operands[i]);
}

static bool are_one_object(Value *a, Value *b, unsigned depth);

static bool roots_may_meet(Value *a, Value *b, unsigned depth) {
  Origins first, second;
  first.count = second.count = 0;
  add_origins(&first, a);
  add_origins(&second, b);
  for (unsigned i = 0; i < first.count; i++)
    for (unsigned j = 0; j < second.count; j++)
      if (are_one_object(first.roots[i], second.roots[j], depth))
        return true;
  return false;
}

static bool addresses_may_meet(Value *a, Value *b, unsigned depth) {
  if (!roots_may_meet(a, b, depth))
    return false;
  for (unsigned side = 0; depth && side < 2; side++) {
    Value *choice = side ? b : a, *other = side ? a : b;
    Value *const *arms = choice->operands + (choice->op == OP_SELECT);
    if (is_choice(choice) && arms + 2 == choice->operands + choice->operand_count &&
        arms[0]->id < choice->id && arms[1]->id < choice->id)
      return addresses_may_meet(arms[0], other, depth - 1) ||
             addresses_may_meet(arms[1], other, depth - 1);
  }
  AddressPath first = path_of(a), second = path_of(b);
  return steps_may_meet(&first, &second, same_value(first.root, second.root));
}

// Two entries of one table of pointers count as one.
static bool are_one_object(Value *a, Value *b, unsigned depth) {
  return same_value(a, b) || (is_dynamic_shared(a) && is_dynamic_shared(b)) ||
         (a->op == OP_LOAD && b->op == OP_LOAD && depth &&
          addresses_may_meet(a->operands[0], b->operands[0], depth - 1));
}

bool may_alias(Value *a, Value *b) {
  return addresses_may_meet(a, b, DEEPEST_TABLE);
}

static bool is_named_object(const Value *root) {
  while (root->op == OP_MEMBER)
    root = root->operands[0];
  return root->op == OP_GLOBAL || root->op == OP_PARAMETER || root->op == OP_ALLOCATION;
}

bool may_alias_unknown(Value *a, Value *b) {
  if (is_named_object(address_root(a)) && is_named_object(address_root(b)))
    return may_alias(a, b);
  return a->op != OP_FIELD || b->op != OP_FIELD || a->operands[1] == b->operands[1];
}

bool is_written(const Subject *subject, Value *address) {
  spend(subject->graph, 2 * subject->writes.count);
  EACH (write, subject->writes)
    if (may_alias((*write)->operands[0], address))
      return true;
  return false;
}

static bool is_mapped(const Subject *subject, Value *root) {
  if (root->op == OP_ALLOCATION)
    return true;
  EACH_INSTR (each, subject->graph) {
    Value *other = *each;
    if (other->op == OP_ALLOCATION && other->operand_count &&
        same_value(address_root(other->operands[0]), root))
      return true;
    if (other->op == OP_STORE && root->op == OP_LOAD &&
        address_root(other->operands[1])->op == OP_ALLOCATION &&
        same_value(other->operands[0], root->operands[0]))
      return true;
  }
  return false;
}

// One of the objects that a pointer from a branch, or from an array of the thread's, leads into.
static Value *some_origin(Value *address) {
  enum { DEEPEST = 12 };
  Value *root = address_root(address);
  for (unsigned depth = 0; depth < DEEPEST; depth++) {
    bool is_of_own_array =
        root->op == OP_MEMBER && root->operands[1]->op != OP_NAME && !is_named_object(root);
    if (is_choice(root) || is_of_own_array)
      root = address_root(root->operands[root->op == OP_SELECT]);
    else if (root->op == OP_AGGREGATE || root->op == OP_WITH)
      root = address_root(root->operands[root->operand_count - 1]);
    else
      break;
  }
  return root;
}

bool has_known_origin(Value *address) {
  const Value *root = address_root(address);
  while (root->op == OP_MEMBER || root->op == OP_LOAD)
    root = address_root(root->operands[0]);
  return !is_untraced(root) && root->op != OP_CALL && root->op != OP_OPAQUE &&
         root->op != OP_UNKNOWN && root->op != OP_AGGREGATE && root->op != OP_UNDEFINED;
}

Space space_of(const Subject *subject, Value *address) {
  Value *root = some_origin(address);
  Space declared = root->op == OP_GLOBAL ? root->variable->space : SPACE_UNKNOWN;
  if (subject->side == SIDE_HOST)
    return declared == SPACE_MAPPED || is_mapped(subject, root) ? SPACE_MAPPED : SPACE_HOST;
  // A static variable of a device function needs no attribute.
  if (declared != SPACE_UNKNOWN)
    return declared == SPACE_HOST ? SPACE_GLOBAL : declared;
  return subject->root->is_kernel && is_named_object(root) ? SPACE_GLOBAL : SPACE_UNKNOWN;
}

static const char *joined(Arena *arena, const char *owner, const char *separator,
                          const Value *key) {
  if (key->op != OP_NAME)
    return is_constant(key) ? arena_printf(arena, "%s[%" PRId64 "]", owner, key->number)
                            : arena_printf(arena, "%s[...]", owner);
  int length = (int)strcspn(key->name, "#");
  if (!*owner || !strcmp(owner, "this"))
    return arena_strndup(arena, key->name, (size_t)length);
  return arena_printf(arena, "%s%s%.*s", owner, separator, length, key->name);
}

static const char *name_of_value(Arena *arena, Value *value, unsigned depth) {
  if (value->op == OP_PARAMETER && *value->name)
    return value->name;
  if (value->op == OP_MEMBER && !is_untraced(value->operands[0]))
    return joined(arena, name_of_value(arena, value->operands[0], depth), ".", value->operands[1]);
  if (value->op == OP_LOAD)
    return name_of(arena, value->operands[0]);
  if (value->op == OP_GLOBAL || value->op == OP_FIELD)
    return name_of(arena, value);
  if ((is_choice(value) || is_address_step(value)) && depth < MOST_FIELDS)
    return name_of_value(arena, value->operands[value->op == OP_SELECT], depth + 1);
  return value->name && *value->name && value->op == OP_ALLOCATION ? value->name : "pointer";
}

const char *name_of(Arena *arena, Value *address) {
  if (address->op == OP_GLOBAL)
    return address->variable->name;
  if (!is_address_step(address))
    return arena_printf(arena, "*%s", name_of_value(arena, address, 0));
  Value *outer = address->operands[0];
  // A base class, or bytes that are laid over with a record.
  if (address->op == OP_FIELD && outer->op == OP_OFFSET && outer->number == 1 &&
      is_constant(outer->operands[1]))
    outer = outer->operands[0];
  bool is_object = outer->op == OP_GLOBAL || is_address_step(outer);
  return joined(arena, is_object ? name_of(arena, outer) : name_of_value(arena, outer, 0),
                is_object ? "." : "->", address->operands[1]);
}
