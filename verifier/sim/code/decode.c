// Decodes one function, and adds the operations that watch its waits.
#include "verifier/sim/code/decoder.h"
#include "verifier/watch/operations.h"
#include "verifier/watch/samples.h"
#include "verifier/watch/symptoms.h"

#include <string.h>

static void add_state(Decoder *decoder, SimOp *turn, Registers registers) {
  EACH (symbol, registers)
    PUSH(decoder->arena, turn->state, (RegisterSlot)(*symbol)->index);
}

static void emit_turn(Decoder *decoder, const PlannedLoop *wait, const PtxStatement *statement) {
  const Waiting *waiting = &wait->loop->waiting;
  SimOp turn = {OP_TURN, .wait = wait, .statement = statement};
  for (const FlowLoop *outer = wait->loop->parent; outer; outer = outer->parent)
    turn.part = (uint8_t)((turn.part + !outer->waiting.advances) % LAP_LEVELS);
  add_state(decoder, &turn, waiting->exit_state);
  if (!is_endless(waiting))
    add_state(decoder, &turn, waiting->effect_state);
  emit(decoder, turn);
}

static void begin_block(Decoder *decoder, const PlannedFunction *planned, size_t index,
                        const PtxStatement *statement) {
  if (has_made_up_inputs(decoder))
    emit(decoder, (SimOp){OP_VISIT, .target = (uint32_t)index, .statement = statement});
  EACH (mark, planned->marks)
    if (mark->block == index)
      emit(decoder, (SimOp){OP_MARK, .finding = mark->finding, .statement = statement});
  for (const FlowLoop *loop = planned->flow.blocks.items[index].loop; loop; loop = loop->parent)
    if (loop->header == index && !loop->waiting.advances)
      emit_turn(decoder, &planned->loops[loop->index], statement);
}

static void note_poll(const PlannedFunction *planned, const FlowLoop *loop, SimOp *op) {
  for (; loop; loop = loop->parent) {
    if (loop->waiting.poll != op->statement || loop->waiting.advances)
      continue;
    op->wait = &planned->loops[loop->index];
    EACH (finding, op->wait->findings)
      op->keeps_value |= symptom_of(*finding) == SYMPTOM_POLL && !loop->waiting.may_refresh &&
                         sampled_in(&planned->flow, loop).rereads;
  }
}

static bool ends_flagged_poll(Decoder *decoder, const PtxStatement *statement) {
  WatchPlan *plan = decoder->executable->module->plan;
  if (statement->instruction.class < PTX_STORE || statement->instruction.class > PTX_REDUCTION)
    return false;
  EACH (finding, plan->report->findings)
    EACH (site, finding->sites)
      if (site->role == SITE_WRITER && symptom_of(finding) == SYMPTOM_POLL &&
          comes_from_site(plan, statement->location, site))
        return true;
  return false;
}

static void set_guard(Decoder *decoder, SimOp *op) {
  if (!decoder->instruction->guard)
    return;
  PtxOperand guard = *decoder->instruction->guard;
  op->is_guarded = true;
  op->is_guard_negated = guard.negated;
  guard.negated = false;
  op->guard = input_slot(decoder, &guard, (SimType){0});
}

static void decode_gated_read(Decoder *decoder, const PtxStatement *gate, const GatedRead *read) {
  SimOp op = {OP_GATED_READ, .statement = gate, .watching = {LOG_SAMPLE, .before = read->probe}};
  decoder->instruction = &read->load;
  set_guard(decoder, &op);
  read_qualifiers(decoder, &op);
  set_address(decoder, &op, ptx_address(&read->load));
  emit(decoder, op);
}

static void decode_statement(Decoder *decoder, SimOp op) {
  for (size_t i = 0; op.watching.gated && i < op.watching.gated->count; i++)
    decode_gated_read(decoder, op.statement, &op.watching.gated->items[i]);
  const PtxInstruction *instruction = decoder->instruction = &op.statement->instruction;
  decoder->is_lacking = false;
  set_guard(decoder, &op);
  read_qualifiers(decoder, &op);
  if (instruction->class == PTX_ARITHMETIC)
    decode_arithmetic(decoder, op);
  else
    decode_effect(decoder, op);
  // No copy looks at a tensor map that was made up.
  bool is_moot = has_made_up_inputs(decoder) && !strcmp(instruction->opcode, "tensormap");
  op.kind = is_moot ? OP_FENCE : OP_LACK;
  if (decoder->is_lacking)
    emit(decoder, op);
  LAST(decoder->code->ops).is_counted = true;
}

static uint32_t join_statement(const Flow *flow, size_t join) {
  if (join < flow->blocks.count)
    return (uint32_t)flow->blocks.items[join].first;
  return join == SIZE_MAX || flow->function->is_kernel ? NO_PC
                                                       : (uint32_t)flow->function->statements.count;
}

// Returns where each statement's operations begin.
static uint32_t *decode_body(Decoder *decoder, size_t index) {
  const SimModule *module = decoder->executable->module;
  const PlannedFunction *planned = &module->plan->functions[index];
  const Flow *flow = &planned->flow;
  const Watching *watchings =
      module->watchlist.statements ? module->watchlist.statements[index] : NULL;
  const size_t *joins = find_joins(decoder->arena, flow);
  RegisterUse use = find_register_use(decoder->arena, flow->function);
  decoder->code->is_visited = NEW_ARRAY(decoder->arena, bool, flow->blocks.count);
  size_t count = flow->function->statements.count;
  uint32_t *starts = NEW_ARRAY(decoder->arena, uint32_t, count + 1);
  for (size_t i = 0; i < count; i++) {
    const PtxStatement *statement = &flow->function->statements.items[i];
    size_t block = flow->block_of[i];
    starts[i] = (uint32_t)decoder->code->ops.count;
    if (flow->blocks.items[block].first == i)
      begin_block(decoder, planned, block, statement);
    if (statement->kind != PTX_STATEMENT_INSTRUCTION)
      continue;
    SimOp op = {.statement = statement,
                .join = join_statement(flow, joins[block]),
                .is_held_back = ends_flagged_poll(decoder, statement),
                .watching = watchings ? watchings[i] : (Watching){0}};
    const FlowLoop *loop = flow->blocks.items[block].loop;
    op.may_steer = is_result_used(&use, &statement->instruction) &&
                   !(loop && !loop->waiting.advances && is_endless(&loop->waiting));
    note_poll(planned, loop, &op);
    decode_statement(decoder, op);
  }
  starts[count] = (uint32_t)decoder->code->ops.count;
  emit(decoder, (SimOp){.kind = flow->function->is_kernel ? OP_EXIT : OP_LEAVE});
  return starts;
}

static void lay_out_frame(Decoder *decoder) {
  enum { WIDEST_ACCESS = 16 };
  Code *code = decoder->code;
  const PtxFunction *function = code->function;
  decoder->frame_offsets = NEW_ARRAY(decoder->arena, uint32_t, function->symbols.count);
  EACH (each, function->symbols) {
    const PtxSymbol *symbol = *each;
    if (symbol->kind == PTX_SYMBOL_VARIABLE && symbol->space != PTX_SPACE_SHARED &&
        !map_get(&decoder->executable->offsets, &symbol, sizeof symbol))
      decoder->frame_offsets[symbol->index] = place_variable(symbol, &code->frame_size);
  }
  code->frame_size = (code->frame_size + WIDEST_ACCESS - 1) / WIDEST_ACCESS * WIDEST_ACCESS;
  EACH (parameter, function->parameters)
    if (!function->is_kernel)
      PUSH(decoder->arena, code->parameters, passed_as(decoder, *parameter));
  EACH (result, function->results)
    PUSH(decoder->arena, code->results, passed_as(decoder, *result));
}

const Code *code_of(Arena *arena, Executable *executable, const PtxFunction *function) {
  size_t index = (size_t)(function - executable->module->plan->ptx.functions.items);
  if (executable->codes[index])
    return executable->codes[index];
  Code *code = executable->codes[index] = NEW(arena, Code);
  code->function = function;
  RegisterSlot carry = (RegisterSlot)function->symbols.count;
  Decoder decoder = {arena, executable, code, .next_slot = carry + 1, .carry = carry};
  lay_out_frame(&decoder);
  const uint32_t *starts = decode_body(&decoder, index);
  EACH (op, code->ops) {
    if (op->kind != OP_BRANCH && op->kind != OP_SWITCH)
      continue;
    op->target = starts[op->target];
    op->join = op->join == NO_PC ? NO_PC : starts[op->join];
    EACH (target, op->targets)
      *target = starts[*target];
  }
  assign_rows(code, decoder.next_slot);
  code->constants = NEW_ARRAY(arena, Row, decoder.constants.count);
  for (size_t i = 0; i < decoder.constants.count; i++)
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
      code->constants[i][lane] = decoder.constants.items[i];
  return code;
}
