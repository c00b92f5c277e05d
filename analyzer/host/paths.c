// The way through a function. A test that the values leave open is decided once, and then goes the
// same way each time.
#include "analyzer/host/rehearsal.h"

#include <stdlib.h>

enum { GUESSED_TURNS = 3, QUIET_TURNS = 2, MOST_TURNS = 40 };
// A loop is cut short once it has taken this many steps.
enum { STEPS_OF_A_QUIET_LOOP = 1500, STEPS_OF_A_BUSY_LOOP = 15000 };

typedef struct {
  unsigned turns, waits;
  uint32_t serial;
  size_t steps_left;
  bool is_cut;
} Turns;

static bool is_busy(const HostRun *run, const Turns *turns) {
  return run->serial != turns->serial || run->waits != turns->waits;
}

static void begin_turn(HostRun *run, Turns *turns, bool is_first) {
  if (is_first)
    *turns = (Turns){.waits = run->waits, .serial = run->serial, .steps_left = run->steps_left};
  size_t steps = turns->steps_left - run->steps_left;
  turns->turns++;
  turns->is_cut =
      turns->turns > MOST_TURNS ||
      (is_busy(run, turns) ? turns->turns > GUESSED_TURNS && steps > STEPS_OF_A_BUSY_LOOP
                           : turns->turns > QUIET_TURNS && steps > STEPS_OF_A_QUIET_LOOP);
  run->is_over |= turns->turns > 2 * MOST_TURNS && !run->scout;
}

// What follows may count on the turns that were left out.
static void cut_loop(HostRun *run, const HostFrame *call, const Loop *loop, const Turns *turns) {
  const Graph *body = call->frame->function->body;
  for (unsigned id = loop->header->id; id <= loop->last->id; id++)
    EACH (store, body->blocks.items[id]->instructions)
      if ((*store)->op == OP_STORE && (*store)->operands[0]->op == OP_LOCAL)
        write_at(run, value_in(run, call, (*store)->operands[0]),
                 unknown_value(run, (*store)->type));
  if (is_busy(run, turns))
    doubt(run);
}

static bool rests_on(const Value *value, const Value *part, unsigned depth) {
  for (unsigned i = 0; depth && i < value->operand_count; i++)
    if (rests_on(value->operands[i], part, depth - 1))
      return true;
  return value == part;
}

// A loop that only reads pinned memory until it changes is a wait, and plain-poll's concern.
static void take_for_poll(HostRun *run, const Turns *turns, const Value *condition) {
  enum { DEEPEST_TEST = 5 };
  struct Hazards *hazards = run->rehearsal->hazards;
  bool counts_up_to_it = condition->op == OP_LESS && is_constant(condition->operands[0]) &&
                         condition->operands[0]->number < turns->turns;
  if (run->scout || !run->early_read || is_busy(run, turns) || counts_up_to_it ||
      !rests_on(condition, run->early_read, DEEPEST_TEST))
    return;
  if (hazards->all.count == run->hazards_before_it + 1)
    hazards->all.count--;
  run->early_read = NULL;
  doubt(run);
}

static unsigned guess_loop_exit(HostRun *run, const Turns *turns, unsigned stays) {
  unsigned most = run->scout ? 1 : GUESSED_TURNS;
  if (turns->turns <= most)
    return stays;
  // A loop that only waits may be meant for more streams than the guess covers.
  if (run->serial == turns->serial && run->waits != turns->waits)
    doubt(run);
  return !stays;
}

static unsigned guess_branch(HostRun *run, const Graph *body, const Block *block) {
  Outline sides[] = {outline_of_side(run, body, block, 0), outline_of_side(run, body, block, 1)};
  unsigned side = sides[1].size > sides[0].size;
  if (sides[0].is_untraveled != sides[1].is_untraveled)
    side = sides[1].is_untraveled;
  else if (sides[0].work != sides[1].work)
    side = sides[1].work > sides[0].work;
  run->rehearsal->has_left_work |= !run->scout && sides[!side].is_untraveled;
  // Another test that looks unrelated may have meant this one to go the other way.
  if (sides[!side].waits)
    doubt(run);
  return side;
}

static unsigned choose_side(HostRun *run, const HostFrame *call, const Block *block, Turns *all) {
  static const bool outcomes[] = {false, true};
  Value *condition = truth(run->graph, value_in(run, call, block->condition));
  bool is_negated = false;
  for (; condition->op == OP_NOT; condition = condition->operands[0])
    is_negated = !is_negated;
  Turns *turns = ends_its_loop(block) ? &all[block->loop->header->id] : NULL;
  if (turns)
    take_for_poll(run, turns, condition);
  unsigned stays = turns && loop_holds(block->loop, block->next[1]);
  const bool *known = is_constant(condition)
                          ? &outcomes[condition->number != 0]
                          : map_get(&run->decisions, &condition->id, sizeof condition->id);
  unsigned side = known && *known == is_negated;
  if (turns && turns->is_cut && !block->next[!stays]->is_doomed && (!known || side == stays)) {
    cut_loop(run, call, block->loop, turns);
    return !stays;
  }
  if (run->scout && !is_constant(condition))
    run->scout->has_guessed = true;
  if (known)
    return side;
  if (block->next[0]->is_doomed != block->next[1]->is_doomed)
    side = block->next[0]->is_doomed;
  else
    side = turns ? guess_loop_exit(run, turns, stays)
                 : guess_branch(run, call->frame->function->body, block);
  // A loop must not be held by a test that never changes.
  if (!turns || condition->op != OP_OPAQUE)
    *map_slot(run->arena, &run->decisions, &condition->id, sizeof condition->id) =
        (void *)&outcomes[side == is_negated];
  return side;
}

static const Block *run_block(HostRun *run, const HostFrame *call, const Block *block,
                              Turns *turns) {
  if (run->steps_left <= block->instructions.count) {
    run->is_over = true;
    return NULL;
  }
  run->steps_left -= block->instructions.count + 1;
  if (!run->scout)
    *map_slot(run->rehearsal->scratch, run->traveled, &block, sizeof(Block *)) = run;
  EACH (instruction, block->instructions) {
    call->results[(*instruction)->id] = run_instruction(run, call, *instruction);
    if (run->is_over)
      return NULL;
  }
  run->is_over = block->end == END_TRAP || block->end == END_EXIT;
  if (!successor_count(block))
    return NULL;
  return block->next[block->end == END_BRANCH ? choose_side(run, call, block, turns) : 0];
}

Value *run_function(HostRun *run, const Frame *caller, const Span *called_at, Function *function,
                    Values arguments) {
  const Graph *body = function->body;
  Frame *frame = NEW(run->arena, Frame);
  *frame = (Frame){caller, function, .called_at = called_at};
  for (size_t i = 0; i < arguments.count && i < 64; i++)
    frame->was_given_default |=
        function->stream_parameters >> i & 1 && is_number(arguments.items[i], 0);
  Value **results = zeroed((body->values.count + 1) * sizeof(Value *));
  Turns *turns = zeroed(body->blocks.count * sizeof(Turns));
  HostFrame call = {frame, arguments.items, (unsigned)arguments.count, run->locals, results};
  *map_slot(run->rehearsal->scratch, &run->rehearsal->entered, &function, sizeof(Function *)) =
      function;
  run->locals += function->local_count;
  run->depth++;
  for (const Block *block = body->blocks.items[0], *last = NULL; block && !run->is_over;) {
    if (is_header(block))
      begin_turn(run, &turns[block->id], !loop_holds(block->loop, last));
    last = block;
    block = run_block(run, &call, block, turns);
  }
  run->depth--;
  free(turns);
  free(results);
  return read_at(run, pure_value(run->graph, &(Value){.op = OP_LOCAL,
                                                      .type = POINTER_TYPE,
                                                      .number = call.first_local,
                                                      .name = "result"}));
}
