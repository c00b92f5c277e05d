#include "analyzer/facts/lanes.h"

#include "analyzer/facts/paths.h"

#define EACH_LANE(lane) for (unsigned lane = 0; lane < WARP_SIZE; lane++)

static uint64_t scramble(uint64_t a, uint64_t b) {
  uint64_t mixed = (a ^ (a >> 31) ^ b * 0xbf58476d1ce4e5b9U) * 0x9e3779b97f4a7c15U + b;
  return mixed ^ mixed >> 29;
}

// Guesses are multiples of the warp size, so an unknown count of workers never splits a warp.
static int64_t guess(const SampledWarp *warp, uint64_t seed) {
  uint64_t random = scramble(seed, warp->world);
  return (int64_t)(warp->world == ROOMY_WORLD ? (1024 + random % 1024) * 1024
                                              : (warp->world + random % 4) * WARP_SIZE);
}

static unsigned first_lane(LaneMask mask) {
  return mask ? (unsigned)__builtin_ctz(mask) : 0;
}

static LaneMask lanes_equal_to(const LaneValues *lanes, int64_t number) {
  LaneMask mask = 0;
  EACH_LANE (lane)
    mask |= (LaneMask)(lanes->numbers[lane] == number) << lane;
  return mask;
}

static bool is_uniform(const LaneValues *lanes, LaneMask among) {
  return !(among & ~lanes_equal_to(lanes, lanes->numbers[first_lane(among)]));
}

static void fill(LaneValues *lanes, int64_t number) {
  EACH_LANE (lane)
    lanes->numbers[lane] = number;
}

static void inherit(LaneValues *result, const LaneValues *operand) {
  result->guessed |= operand->guessed;
  result->scattered |= operand->scattered;
  result->anywhere |= operand->anywhere;
}

static LaneMask unsure(const LaneValues *lanes) {
  return lanes->guessed | lanes->scattered;
}

static void copy_lane(LaneValues *to, unsigned lane, const LaneValues *from, unsigned source) {
  to->numbers[lane] = from->numbers[source];
  to->guessed |= (LaneMask)has_lane(from->guessed, source) << lane;
  to->scattered |= (LaneMask)has_lane(from->scattered, source) << lane;
  to->anywhere |= (LaneMask)has_lane(from->anywhere, source) << lane;
}

static uint32_t coordinate(uint32_t rank, const uint32_t *sizes, unsigned axis) {
  for (unsigned inner = 0; inner < axis; inner++)
    rank /= sizes[inner];
  return rank % sizes[axis];
}

static int64_t special_number(const SampledWarp *warp, unsigned which, unsigned lane) {
  if (which < SPECIAL_BLOCK_INDEX)
    return coordinate(warp->warp * WARP_SIZE + lane, warp->block_size, which);
  if (which < SPECIAL_BLOCK_SIZE)
    return coordinate(warp->block, warp->grid_size, which % AXES);
  if (which < SPECIAL_LANE)
    return (which < SPECIAL_GRID_SIZE ? warp->block_size : warp->grid_size)[which % AXES];
  return which == SPECIAL_LANE ? lane : which == SPECIAL_WARP ? warp->warp : 1;
}

// Numbers that no two threads share, such as tickets.
static void give_ranks(const SampledWarp *warp, LaneValues *result) {
  enum { LARGEST_BLOCK = 1024 };
  EACH_LANE (lane)
    result->numbers[lane] =
        ((int64_t)warp->block * LARGEST_BLOCK) + (warp->warp * WARP_SIZE + lane);
  result->guessed = ALL_LANES;
}

// What we cannot see into may be electing a leader, so it is taken to be true in one lane alone.
static void evaluate_hidden(const SampledWarp *warp, const Value *value, LaneValues *result) {
  if (value->type.kind == TYPE_BOOL) {
    result->numbers[0] = 1;
  } else if (value->type.kind == TYPE_INTEGER) {
    give_ranks(warp, result);
    result->anywhere = value->op == OP_PARAMETER ? ALL_LANES : 0;
  } else {
    fill(result, guess(warp, value->id));
    result->guessed = ALL_LANES;
  }
}

// Some function of the operands: equal where they are equal, and otherwise anything.
static void evaluate_unknown(SampledWarp *warp, Value *value, unsigned operand_count,
                             LaneValues *result) {
  uint64_t seed = value->op == OP_LOAD ? 0 : (value->twin ? value->twin : value)->id;
  fill(result, (int64_t)seed);
  for (unsigned i = 0; i < operand_count; i++) {
    const LaneValues *operand = evaluate(warp, value->operands[i]);
    inherit(result, operand);
    EACH_LANE (lane)
      result->numbers[lane] =
          (int64_t)scramble((uint64_t)result->numbers[lane], (uint64_t)operand->numbers[lane]);
  }
  if (!is_uniform(result, warp->present))
    result->scattered = result->anywhere = ALL_LANES;
  result->guessed = ALL_LANES;
  EACH_LANE (lane)
    result->numbers[lane] = guess(warp, (uint64_t)result->numbers[lane]);
}

// Of the lanes that try one word, one wins.
static bool evaluate_contest(SampledWarp *warp, const Value *test, LaneValues *result) {
  unsigned side = without_casts(test->operands[0])->op != OP_ATOMIC;
  Value *atomic = without_casts(test->operands[side]);
  const Value *other = test->operands[!side];
  if (atomic->op != OP_ATOMIC)
    return false;
  bool loser_holds = atomic->update == UPDATE_EXCHANGE && other == atomic->operands[1];
  if (atomic->update == UPDATE_CAS ? other != atomic->operands[2]
                                   : atomic->update != UPDATE_EXCHANGE)
    return false;
  const LaneValues *addresses = evaluate(warp, atomic->operands[0]);
  fill(result, loser_holds);
  for (LaneMask left = warp->running[atomic->block->id]; left;) {
    result->scattered |= (LaneMask)1 << first_lane(left);
    left &= ~lanes_equal_to(addresses, addresses->numbers[first_lane(left)]);
  }
  return true;
}

// A guess that the lanes share leaves the outcome open. Against numbers that differ by lane it
// picks some lanes, and only which ones is open.
static void settle_comparison(const SampledWarp *warp, const Value *test, const LaneValues *left,
                              const LaneValues *right, LaneValues *result) {
  LaneValues difference = {0};
  EACH_LANE (lane)
    difference.numbers[lane] =
        (int64_t)((uint64_t)left->numbers[lane] - (uint64_t)right->numbers[lane]);
  LaneMask open = result->guessed & ~result->scattered & warp->present;
  if (is_uniform(&difference, open))
    return;
  result->guessed = 0;
  if (test->op != OP_EQUAL || open & ~lanes_equal_to(result, 0))
    return;
  LaneMask chosen = open & lanes_equal_to(&difference, difference.numbers[first_lane(open)]);
  result->guessed = chosen;
}

static void evaluate_arithmetic(SampledWarp *warp, const Value *value, LaneValues *result) {
  if (value->op == OP_EQUAL && evaluate_contest(warp, value, result))
    return;
  const LaneValues *left = evaluate(warp, value->operands[0]);
  const LaneValues *right = evaluate(warp, value->operands[value->operand_count - 1]);
  inherit(result, left);
  inherit(result, right);
  EACH_LANE (lane)
    compute(value, left->numbers[lane], right->numbers[lane], &result->numbers[lane]);
  if (value->op == OP_EQUAL || value->op == OP_LESS)
    settle_comparison(warp, value, left, right, result);
  if ((value->op == OP_REM || value->op == OP_AND) &&
      !is_uniform(left, warp->present) != !is_uniform(right, warp->present))
    result->anywhere |= is_uniform(right, warp->present) ? right->guessed & ~left->guessed
                                                         : left->guessed & ~right->guessed;
  if (value->op == OP_AND || (value->op == OP_OR && value->type.kind == TYPE_BOOL)) {
    int64_t decisive = value->op == OP_OR;
    LaneMask settled = (lanes_equal_to(left, decisive) & ~unsure(left)) |
                       (lanes_equal_to(right, decisive) & ~unsure(right));
    result->guessed &= ~settled;
    result->scattered &= ~settled;
  }
}

static void evaluate_address(SampledWarp *warp, const Value *address, LaneValues *result) {
  const LaneValues *base = evaluate(warp, address->operands[0]);
  const LaneValues *index = address->op == OP_FIELD ? NULL : evaluate(warp, address->operands[1]);
  inherit(result, base);
  if (index)
    inherit(result, index);
  uint64_t size = address->number ? (uint64_t)address->number : 1;
  EACH_LANE (lane) {
    uint64_t start = (uint64_t)base->numbers[lane];
    result->numbers[lane] = (int64_t)(index ? start + (uint64_t)index->numbers[lane] * size
                                            : scramble(start, address->operands[1]->id));
  }
}

static void evaluate_choice(SampledWarp *warp, const Value *choice, LaneValues *result) {
  const LaneValues *condition = evaluate(warp, choice->operands[0]);
  const LaneValues *arms[] = {evaluate(warp, choice->operands[2]),
                              evaluate(warp, choice->operands[1])};
  EACH_LANE (lane)
    copy_lane(result, lane, arms[condition->numbers[lane] != 0], lane);
  result->guessed |= condition->guessed;
  result->scattered |= condition->scattered;
}

// Each world is at another turn of a counted loop. Anything else that a loop changes is a guess.
static void evaluate_loop_phi(SampledWarp *warp, const Value *phi, LaneValues *result) {
  *result = *evaluate(warp, phi->operands[0]);
  result->guessed = ALL_LANES;
  Value *next = phi->operands[phi->operand_count - 1];
  if (next->op != OP_ADD || (next->operands[0] != phi && next->operands[1] != phi))
    return;
  Value *step = next->operands[next->operands[0] == phi];
  if (step->defined_in >= phi->block->id)
    return;
  const LaneValues *steps = evaluate(warp, step);
  EACH_LANE (lane)
    result->numbers[lane] =
        (int64_t)((uint64_t)result->numbers[lane] + (uint64_t)steps->numbers[lane] * warp->world);
}

static void evaluate_phi(SampledWarp *warp, const Value *phi, LaneValues *result) {
  const Block *block = phi->block;
  LaneMask filled = 0, disputed = 0;
  for (size_t turn = 0; turn < block->previous.count; turn++) {
    size_t i = (turn + warp->world) % block->previous.count;
    const Block *from = block->previous.items[i];
    LaneMask arriving =
        warp->taken[from->id][from->next[0] != block || position_among_predecessors(from, 0) != i];
    if (!arriving || phi->operands[i]->op == OP_UNDEFINED)
      continue;
    const LaneValues *operand = evaluate(warp, phi->operands[i]);
    EACH_LANE (lane) {
      if (has_lane(arriving & ~filled, lane))
        copy_lane(result, lane, operand, lane);
      else if (has_lane(arriving, lane) &&
               (result->numbers[lane] != operand->numbers[lane] || has_lane(unsure(operand), lane)))
        disputed |= (LaneMask)1 << lane;
    }
    filled |= arriving;
  }
  result->guessed |= disputed;
  if (disputed && block->dominator->end == END_BRANCH)
    result->scattered |= disputed & evaluate(warp, block->dominator->condition)->scattered;
  LaneValues partial = *result;
  EACH_LANE (lane)
    if (!has_lane(filled, lane))
      copy_lane(result, lane, &partial, first_lane(filled));
}

static unsigned source_lane(Collective kind, unsigned lane, unsigned argument, unsigned width) {
  unsigned first = lane & ~(width - 1);
  unsigned source = kind == COLLECTIVE_SHUFFLE        ? first + (argument & (width - 1))
                    : kind == COLLECTIVE_SHUFFLE_UP   ? lane - argument
                    : kind == COLLECTIVE_SHUFFLE_DOWN ? lane + argument
                                                      : lane ^ argument;
  return source - first < width ? source : lane;
}

static void evaluate_shuffle(SampledWarp *warp, const Value *shuffle, LaneValues *result) {
  const LaneValues *values = evaluate(warp, shuffle->operands[1]),
                   *arguments = evaluate(warp, shuffle->operands[2]);
  int64_t given = is_constant(shuffle->operands[3]) ? shuffle->operands[3]->number : WARP_SIZE;
  unsigned width =
      given > 0 && given < WARP_SIZE && !(given & (given - 1)) ? (unsigned)given : WARP_SIZE;
  EACH_LANE (lane)
    copy_lane(
        result, lane, values,
        source_lane((Collective)shuffle->number, lane, (unsigned)arguments->numbers[lane], width));
  result->guessed |= unsure(arguments);
  if (shuffle->number == COLLECTIVE_SHUFFLE && width == WARP_SIZE &&
      is_uniform(arguments, warp->present)) {
    result->guessed |= result->scattered;
    result->scattered = result->anywhere = 0;
  }
}

static void evaluate_collective(SampledWarp *warp, Value *collective, LaneValues *result) {
  LaneMask running = warp->running[collective->block->id];
  const LaneValues *values = evaluate(warp, collective->operands[1]);
  switch ((Collective)collective->number) {
  case COLLECTIVE_ACTIVE_MASK:
    fill(result, running);
    break;
  case COLLECTIVE_ELECT:
    result->numbers[first_lane(running)] = 1;
    break;
  case COLLECTIVE_BALLOT:
    fill(result, running & (~lanes_equal_to(values, 0) | unsure(values)));
    result->guessed = unsure(values) & running ? ALL_LANES : 0;
    break;
  case COLLECTIVE_MATCH:
    EACH_LANE (lane)
      result->numbers[lane] =
          running & (values->scattered ? ALL_LANES : lanes_equal_to(values, values->numbers[lane]));
    break;
  case COLLECTIVE_ANY:
  case COLLECTIVE_ALL:
  case COLLECTIVE_REDUCE:
    evaluate_unknown(warp, collective, 0, result);
    break;
  case COLLECTIVE_OTHER:
    give_ranks(warp, result);
    break;
  default:
    evaluate_shuffle(warp, collective, result);
  }
}

static void evaluate_atomic(SampledWarp *warp, Value *atomic, LaneValues *result) {
  bool is_ticket = atomic->update >= UPDATE_ADD && atomic->update <= UPDATE_DEC;
  if (is_ticket && !is_number(atomic->operands[1], 0)) {
    give_ranks(warp, result);
    // What is reserved by the lot lies a lot apart.
    EACH_LANE (lane)
      result->numbers[lane] *=
          is_number(atomic->operands[1], 1) || atomic->update >= UPDATE_INC ? 1 : 1024;
    return;
  }
  evaluate_unknown(warp, atomic, atomic->update == UPDATE_EXCHANGE ? 2 : 1, result);
  if (!is_ticket)
    result->scattered = result->anywhere = ALL_LANES;
}

static void compute_lanes(SampledWarp *warp, Value *value, LaneValues *result) {
  if (is_constant(value)) {
    fill(result, value->number);
  } else if (value->op == OP_SPECIAL) {
    EACH_LANE (lane)
      result->numbers[lane] = special_number(warp, (unsigned)value->number, lane);
  } else if (value->op == OP_GLOBAL) {
    fill(result,
         (int64_t)(scramble(value->id, value->variable->space == SPACE_SHARED ? warp->block : 0) >>
                   16));
  } else if (is_arithmetic(value)) {
    evaluate_arithmetic(warp, value, result);
  } else if (is_address_step(value)) {
    evaluate_address(warp, value, result);
  } else if (value->op == OP_SELECT) {
    evaluate_choice(warp, value, result);
  } else if (value->op == OP_PHI) {
    (is_header(value->block) ? evaluate_loop_phi : evaluate_phi)(warp, value, result);
  } else if (value->op == OP_COLLECTIVE) {
    evaluate_collective(warp, value, result);
  } else if (value->op == OP_ATOMIC) {
    evaluate_atomic(warp, value, result);
  } else if (value->op == OP_UNKNOWN || value->op == OP_CALL ||
             (value->op == OP_PARAMETER && !warp->subject->root->is_kernel)) {
    evaluate_hidden(warp, value, result);
  } else {
    evaluate_unknown(warp, value, value->op == OP_BARRIER ? 0 : value->operand_count, result);
  }
}

const LaneValues *evaluate(SampledWarp *warp, Value *value) {
  LaneValues **known = &warp->values[value->id];
  if (!*known)
    *known = NEW(warp->subject->graph->arena, LaneValues);
  if ((*known)->stamp != warp->stamp) {
    LaneValues result = {0};
    (*known)->stamp = warp->stamp;
    compute_lanes(warp, value, &result);
    **known = result;
    (*known)->stamp = warp->stamp;
  }
  return *known;
}
