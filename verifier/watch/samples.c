#include "verifier/watch/samples.h"

#include "verifier/watch/waits.h"

// A read that some turns skip may never have run, and its registers then hold nothing.
Sampled sampled_in(const Flow *flow, const FlowLoop *loop) {
  Sampled sampled = {0};
  if (!loop->waiting.poll || !loop->waiting.polls_each_turn)
    return sampled;
  size_t at = block_entry(flow, loop->header);
  const PtxInstruction *poll = &loop->waiting.poll->instruction;
  const PtxOperand *base = ptx_address(poll)->parts.items;
  const PtxSymbol *result = poll->has_result ? poll->operands.items[0].symbol : NULL;
  bool has_base = base->symbol && is_visible_at(base->symbol, at);
  bool is_global = poll->space == PTX_SPACE_GLOBAL || poll->space == PTX_SPACE_GENERIC;
  if (has_base && is_global &&
      (base->symbol->kind == PTX_SYMBOL_VARIABLE || base->symbol->bits == 64))
    sampled.address = base;
  if (result && is_visible_at(result, at) && result->length == 1 && result->bits >= 8 &&
      result->bits <= 64)
    sampled.seen = result;
  sampled.rereads = has_base && sampled.seen && result != base->symbol && poll->class == PTX_LOAD &&
                    poll->order == PTX_ORDER_WEAK && poll->cache != PTX_CACHE_CG &&
                    poll->cache != PTX_CACHE_CV && poll->bits >= 8 && poll->operands.count == 2 &&
                    (is_global || poll->space == PTX_SPACE_SHARED);
  return sampled;
}

// The loop's own register may hold the value sign-extended.
bool is_stale(const PlannedLoop *loop, const WaitSample *sample) {
  if (!sampled_in(loop->flow, loop->loop).rereads)
    return false;
  unsigned bits = loop->loop->waiting.poll->instruction.bits;
  uint64_t mask = bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
  return !((sample->seen ^ sample->reread) & mask) && ((sample->reread ^ sample->actual) & mask);
}
