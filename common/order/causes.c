#include "common/order/causes.h"

const CauseWords cause_words[RACE_CAUSES] = {
#define CAUSE(name, rule, fault, advice) [CAUSE_##name] = {rule, fault, advice},
#include "common/order/causes.def"
#undef CAUSE
};

static const char *noun_of(Deed deed) {
  return deed.async == PTX_PRODUCT    ? "a matrix product that reads it"
         : ptx_moves_data(deed.async) ? (deed.reads ? "a copy from it" : "a copy into it")
         : deed.reads                 ? "a read of it"
                                      : "a write to it";
}

static const char *verb_of(Deed deed) {
  return deed.async == PTX_PRODUCT    ? "is read by a matrix product"
         : ptx_moves_data(deed.async) ? (deed.reads ? "is copied" : "is overwritten by a copy")
         : deed.async                 ? "is used"
         : deed.reads                 ? "is read"
                                      : "is written";
}

const char *describe_cause(Arena *arena, RaceCause cause, const char *name, Deed own, Deed other,
                           const uint32_t counts[2]) {
  const char *fault = cause_words[cause].fault;
  if (counts[0])
    fault = counts[1] ? arena_printf(arena, "%s (%u and %u)", fault, counts[0], counts[1])
                      : arena_printf(arena, "%s (its count is %u)", fault, counts[0]);
  if (cause <= CAUSE_MAY_HAVE_EXITED)
    return arena_printf(arena, "%s %s here from another block, and %s", name, verb_of(own), fault);
  if (cause <= CAUSE_UNEVEN_BYTES)
    return arena_printf(arena, "on the mbarrier in %s, %s", name, fault);
  if (cause <= CAUSE_UNEVEN_COUNTS)
    return arena_printf(arena, "at this named barrier, %s", fault);
  if (cause == CAUSE_STALE_PHASE)
    return arena_printf(arena, "%s, so %s is used too early", fault, name);
  if (cause == CAUSE_EARLY_START)
    return arena_printf(arena, "%s %s here while the kernel ahead may still %s it: %s", name,
                        verb_of(own), other.reads ? "read" : "write", fault);
  bool is_pending = cause <= CAUSE_AWAITED_BY_OTHER;
  return arena_printf(arena, "%s %s here %s %s%s %s", name, verb_of(own),
                      is_pending ? "during" : "after", noun_of(other), is_pending ? ":" : ", and",
                      fault);
}

const char *describe_part(Deed deed) {
  static const char *const parts[PTX_TENSOR_MEMORY + 1] = {
      [PTX_COPY] = "the copy is issued here",
      [PTX_BULK_COPY] = "the bulk copy is issued here",
      [PTX_TENSOR_COPY] = "the tensor copy is issued here",
      [PTX_REMOTE_STORE] = "the store is issued here",
      [PTX_PRODUCT] = "the product is issued here",
      [PTX_COMMIT] = "the latest commit is here",
      [PTX_AWAIT_GROUPS] = "the latest wait is here",
      [PTX_TRACK] = "the mbarrier is tied to earlier work here",
      [PTX_INIT] = "the mbarrier gets its count here",
      [PTX_ARRIVE] = "threads arrive here",
      [PTX_EXPECT] = "bytes are expected here",
      [PTX_TEST] = "the wait is here"};
  return parts[deed.async] ? parts[deed.async]
         : deed.reads      ? "it is read here"
                           : "it is written here";
}
