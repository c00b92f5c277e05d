// Cooperative groups, as arithmetic on the thread's coordinates and as plain barriers.
#include "analyzer/expand/expander.h"

Value *launch_value(Expander *expander, unsigned which) {
  const LaunchShape *shape = expander->shape;
  uint32_t size = 0;
  if (shape && which >= SPECIAL_BLOCK_SIZE && which < SPECIAL_LANE)
    size = (which < SPECIAL_GRID_SIZE ? shape->block : shape->grid)[which % AXES];
  return size ? constant(expander->graph, UNSIGNED_TYPE, size) : special(expander->graph, which);
}

static Value *number(Expander *expander, int64_t value) {
  return constant(expander->graph, UNSIGNED_TYPE, value);
}

static Value *apply(Expander *expander, Op op, Value *left, Value *right) {
  return binary(expander->graph, op, UNSIGNED_TYPE, left, right);
}

static Value *volume(Expander *expander, Special sizes) {
  Value *product = number(expander, 1);
  for (unsigned axis = 0; axis < AXES; axis++)
    product = apply(expander, OP_MUL, product, launch_value(expander, sizes + axis));
  return product;
}

// From warp and lane, so that it is no use of threadIdx.y, from which a block's shape is guessed.
static Value *thread_in_block(Expander *expander) {
  Value *warp =
      apply(expander, OP_MUL, special(expander->graph, SPECIAL_WARP), number(expander, WARP_SIZE));
  return apply(expander, OP_ADD, warp, special(expander->graph, SPECIAL_LANE));
}

static Value *block_in_grid(Expander *expander) {
  Value *rank = number(expander, 0);
  for (unsigned axis = AXES; axis--;)
    rank = apply(expander, OP_ADD,
                 apply(expander, OP_MUL, rank, launch_value(expander, SPECIAL_GRID_SIZE + axis)),
                 special(expander->graph, SPECIAL_BLOCK_INDEX + axis));
  return rank;
}

static GroupKind kind_of(const Value *group) {
  bool is_known = group && group->op == OP_GROUP && (uint64_t)group->number <= GROUP_GRID;
  return is_known ? (GroupKind)group->number : GROUP_UNKNOWN;
}

static Value *tile_size(Expander *expander, const Value *tile) {
  return tile->operands[0]->op == OP_UNDEFINED ? number(expander, WARP_SIZE) : tile->operands[0];
}

static bool is_within_warp(Expander *expander, const Value *group) {
  return kind_of(group) == GROUP_LANES ||
         (kind_of(group) == GROUP_TILE && tile_size(expander, group)->number <= WARP_SIZE);
}

static Value *lane_mask(Expander *expander, const Value *group) {
  if (kind_of(group) == GROUP_LANES)
    return group->operands[0];
  Value *all = number(expander, ALL_LANES), *lane = special(expander->graph, SPECIAL_LANE);
  if (!is_within_warp(expander, group) || is_number(tile_size(expander, group), WARP_SIZE))
    return all;
  Value *size = tile_size(expander, group);
  Value *first_tile =
      apply(expander, OP_SHR, all, apply(expander, OP_SUB, number(expander, WARP_SIZE), size));
  return apply(expander, OP_SHL, first_tile,
               apply(expander, OP_SUB, lane, apply(expander, OP_REM, lane, size)));
}

static Value *rank_in(Expander *expander, const Value *group) {
  Graph *graph = expander->graph;
  Value *thread = thread_in_block(expander), *one = number(expander, 1);
  switch (kind_of(group)) {
  case GROUP_LANES: {
    Value *below =
        apply(expander, OP_SUB, apply(expander, OP_SHL, one, special(graph, SPECIAL_LANE)), one);
    return unary(graph, OP_POPCOUNT, UNSIGNED_TYPE,
                 apply(expander, OP_AND, group->operands[0], below));
  }
  case GROUP_TILE:
    return apply(expander, OP_REM, thread, tile_size(expander, group));
  case GROUP_CLUSTER:
  case GROUP_GRID:
    return apply(
        expander, OP_ADD, thread,
        apply(expander, OP_MUL, block_in_grid(expander), volume(expander, SPECIAL_BLOCK_SIZE)));
  default:
    return thread;
  }
}

static Value *size_of_group(Expander *expander, const Value *group) {
  Value *block = volume(expander, SPECIAL_BLOCK_SIZE);
  switch (kind_of(group)) {
  case GROUP_LANES:
    return unary(expander->graph, OP_POPCOUNT, UNSIGNED_TYPE, group->operands[0]);
  case GROUP_TILE:
    return tile_size(expander, group);
  case GROUP_BLOCK:
    return block;
  case GROUP_GRID:
    return apply(expander, OP_MUL, block, volume(expander, SPECIAL_GRID_SIZE));
  default:
    return mix(expander->graph, "group size", UNSIGNED_TYPE, 0, NULL);
  }
}

static Value *add_collective(Expander *expander, const Value *use, Collective kind,
                             const Value *group) {
  Value *none = undefined(expander->graph);
  Value *value = slot_value(expander, use, KEY_VALUE), *lane = slot_value(expander, use, KEY_LANE);
  Value *operands[] = {group ? lane_mask(expander, group) : none, value ? value : none,
                       lane ? lane : none,
                       kind_of(group) == GROUP_TILE ? tile_size(expander, group) : none};
  Value like = {.type = use->model->effect == EFFECT_GROUP ? UNSIGNED_TYPE : use->type,
                .place = use->place,
                .number = kind,
                .name = kind_of(group) == GROUP_LANES || !group ? COALESCED_GROUP : NULL};
  return add_instruction(expander, &like, OP_COLLECTIVE, COUNT_OF(operands), operands);
}

static Value *make_group(Expander *expander, const Value *use) {
  const Slot *slots = use->model->slots;
  GroupKind kind = slots[KEY_KIND].number;
  if (kind != GROUP_LANES)
    return group_value(expander->graph, kind, slot_value(expander, use, KEY_WIDTH));
  return group_value(
      expander->graph, kind,
      add_collective(expander, use,
                     slots[KEY_VALUE].kind ? COLLECTIVE_MATCH : COLLECTIVE_ACTIVE_MASK, NULL));
}

Value *add_counted_barrier(Expander *expander, Value like, Value *name, Value *count) {
  Value *none = undefined(expander->graph);
  name = like.scope == SCOPE_CLUSTER ? number(expander, CLUSTER_BARRIER_NUMBER) : name;
  like.name = COUNTED_BARRIER;
  return add_instruction(expander, &like, OP_BARRIER, BARRIER_OPERANDS,
                         (Value *[]){none, name ? name : none, count ? count : none});
}

static Value *synchronize(Expander *expander, const Value *use, const Value *group) {
  GroupKind kind = kind_of(group);
  Value like = {.type = use->type,
                .place = use->place,
                .order = ORDER_ACQ_REL,
                .scope = kind == GROUP_GRID      ? SCOPE_DEVICE
                         : kind == GROUP_CLUSTER ? SCOPE_CLUSTER
                                                 : SCOPE_BLOCK,
                .number = kind >= GROUP_CLUSTER ? use->model->slots[KEY_PART].number : 0};
  // A block's arrive does nothing, and its wait is a whole barrier.
  if (kind == GROUP_BLOCK && use->model->slots[KEY_PART].number == BARRIER_ARRIVE)
    return undefined(expander->graph);
  if (is_within_warp(expander, group)) {
    like.scope = SCOPE_WARP;
    return add_instruction(expander, &like, OP_BARRIER, 1, (Value *[]){lane_mask(expander, group)});
  }
  if (kind == GROUP_TILE) {
    Value *size = tile_size(expander, group);
    Value *tile = apply(expander, OP_DIV, thread_in_block(expander), size);
    return add_counted_barrier(
        expander, like, apply(expander, OP_ADD, tile, number(expander, FIRST_TILE_BARRIER_NUMBER)),
        size);
  }
  if (kind == GROUP_UNKNOWN || (kind == GROUP_CLUSTER && like.number))
    return add_counted_barrier(expander, like, NULL, NULL);
  return add_instruction(expander, &like, OP_BARRIER, 0, NULL);
}

Value *expand_group_primitive(Expander *expander, const Value *use) {
  const Value *group = slot_value(expander, use, KEY_GROUP);
  unsigned kind = use->model->slots[KEY_KIND].number;
  Value *width =
      kind_of(group) == GROUP_TILE ? tile_size(expander, group) : number(expander, WARP_SIZE);
  switch (use->model->effect) {
  case EFFECT_GROUP:
    return make_group(expander, use);
  case EFFECT_GROUP_SYNC:
    return synchronize(expander, use, group);
  case EFFECT_COLLECTIVE:
    return add_collective(expander, use, kind, group ? group : undefined(expander->graph));
  case EFFECT_GROUP_RANK:
    return rank_in(expander, group);
  case EFFECT_GROUP_SIZE:
    return size_of_group(expander, group);
  case EFFECT_TILE_RANK:
    return apply(expander, OP_DIV, thread_in_block(expander), width);
  case EFFECT_TILE_COUNT: {
    Value *spare = apply(expander, OP_SUB, width, number(expander, 1));
    return apply(expander, OP_DIV,
                 apply(expander, OP_ADD, volume(expander, SPECIAL_BLOCK_SIZE), spare), width);
  }
  case EFFECT_BLOCK_RANK:
    return block_in_grid(expander);
  case EFFECT_BLOCK_COUNT:
    return volume(expander, SPECIAL_GRID_SIZE);
  case EFFECT_COORDINATES:
    return coordinates(expander->graph,
                       (Value *[]){launch_value(expander, kind), launch_value(expander, kind + 1),
                                   launch_value(expander, kind + 2)});
  case EFFECT_IS_COOPERATIVE:
    return special(expander->graph, SPECIAL_IS_COOPERATIVE);
  default:
    return undefined(expander->graph);
  }
}
