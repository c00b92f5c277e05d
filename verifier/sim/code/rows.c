// nvcc gives nearly every value a register of its own. Most live for a few instructions, and
// sharing their rows keeps a warp small enough for the processor's cache.
#include "verifier/sim/code/decoder.h"

#include <string.h>

typedef struct {
  size_t run, last; // The straight run of its first use, from 1; and the operation of its last.
  bool is_lasting, has_row;
  RegisterSlot row;
} Life;

typedef struct {
  Arena arena;
  Code *code;
  Life *lives;
  size_t run, at;
  VEC(RegisterSlot) free_rows;
} Assigner;

typedef enum { USE_READS, USE_WRITES, USE_LASTS } Use;
typedef void Visitor(Assigner *assigner, RegisterSlot *slot, Use use);

static void visit_passed(Assigner *assigner, PassedList list, Visitor *visit) {
  EACH (passed, list)
    if (!passed->size && passed->slot >= 0)
      visit(assigner, &passed->slot, USE_LASTS);
}

static void visit_op(Assigner *assigner, SimOp *op, Visitor *visit) {
  if (op->is_guarded && op->guard >= 0)
    visit(assigner, &op->guard, USE_READS);
  for (unsigned i = 0; i < op->input_count; i++)
    if (op->in[i] >= 0)
      visit(assigner, &op->in[i], USE_READS);
  EACH (slot, op->more_in)
    if (*slot >= 0)
      visit(assigner, slot, USE_READS);
  EACH (slot, op->more_out)
    visit(assigner, slot, op->is_guarded ? USE_READS : USE_WRITES);
  for (unsigned i = 0; i < op->output_count; i++)
    visit(assigner, &op->out[i], op->is_guarded ? USE_READS : USE_WRITES);
  EACH (slot, op->state)
    visit(assigner, slot, USE_LASTS);
  visit_passed(assigner, op->arguments, visit);
  visit_passed(assigner, op->results, visit);
}

static void note_use(Assigner *assigner, RegisterSlot *slot, Use use) {
  Life *life = &assigner->lives[*slot];
  life->is_lasting |=
      use == USE_LASTS || (life->run ? life->run != assigner->run : use == USE_READS);
  life->run = assigner->run;
  life->last = assigner->at;
}

static void give_row(Assigner *assigner, RegisterSlot *slot, Use use) {
  (void)use;
  Life *life = &assigner->lives[*slot];
  if (!life->has_row)
    life->row = !life->is_lasting && assigner->free_rows.count
                    ? assigner->free_rows.items[--assigner->free_rows.count]
                    : (RegisterSlot)assigner->code->register_count++;
  life->has_row = true;
  *slot = life->row;
}

static void free_row(Assigner *assigner, RegisterSlot *slot, Use use) {
  (void)use;
  Life *life = &assigner->lives[*slot];
  if (life->is_lasting || life->last != assigner->at)
    return;
  PUSH(&assigner->arena, assigner->free_rows, life->row);
  life->last = SIZE_MAX;
}

void assign_rows(Code *code, RegisterSlot slot_count) {
  Assigner assigner = {.code = code, .run = 1};
  assigner.lives = NEW_ARRAY(&assigner.arena, Life, (size_t)slot_count);
  bool *is_target = NEW_ARRAY(&assigner.arena, bool, code->ops.count);
  EACH (op, code->ops) {
    if (op->kind == OP_BRANCH)
      is_target[op->target] = true;
    EACH (target, op->targets)
      is_target[*target] = true;
  }
  visit_passed(&assigner, code->parameters, note_use);
  visit_passed(&assigner, code->results, note_use);
  for (assigner.at = 0; assigner.at < code->ops.count; assigner.at++) {
    assigner.run += is_target[assigner.at];
    visit_op(&assigner, &code->ops.items[assigner.at], note_use);
  }
  visit_passed(&assigner, code->parameters, give_row);
  visit_passed(&assigner, code->results, give_row);
  for (assigner.at = 0; assigner.at < code->ops.count; assigner.at++) {
    SimOp *op = &code->ops.items[assigner.at];
    SimOp before = {.is_guarded = op->is_guarded,
                    .guard = op->guard,
                    .input_count = op->input_count,
                    .output_count = op->output_count};
    memcpy(before.in, op->in, sizeof op->in);
    memcpy(before.out, op->out, sizeof op->out);
    EACH (slot, op->more_in)
      PUSH(&assigner.arena, before.more_in, *slot);
    EACH (slot, op->more_out)
      PUSH(&assigner.arena, before.more_out, *slot);
    visit_op(&assigner, op, give_row);
    visit_op(&assigner, &before, free_row);
  }
  arena_free(&assigner.arena);
}
