// The trial follows copies through their groups. Paths follow the result of a product.
#include "analyzer/facts/paths.h"
#include "rules/rules.h"

typedef struct {
  Value *product;
  const bool *is_derived; // Computed at the first store.
  const Value *store;
} Search;

// In the product's own loop, a store may hold what an earlier turn has waited for.
static bool visit_until_wait(Walk *walk, Value *instruction, const Fact *facts) {
  (void)facts;
  Search *search = walk->data;
  if (search->store || hides_sync(instruction) ||
      (instruction->async == PTX_AWAIT_GROUPS && instruction->queue == PTX_WARPGROUP_QUEUE))
    return false;
  if (instruction->op != OP_STORE || instruction->async)
    return instruction->async != PTX_PRODUCT || is_access(instruction);
  const Loop *loop = search->product->block->loop;
  if (!search->is_derived)
    search->is_derived = derived_from(walk->subject, search->product);
  if (loop && loop_holds(loop, instruction->block)
          ? mentions(instruction->operands[1], search->product)
          : search->is_derived[instruction->operands[1]->id])
    search->store = instruction;
  return true;
}

static bool check_result(Check *check, Value *product) {
  Search search = {.product = product};
  walk_after(&(Walk){.subject = check->subject, .visit = visit_until_wait, .data = &search},
             product, facts_at(check->subject, product->block));
  if (!search.store)
    return false;
  Finding *finding = report(check, SEVERITY_WARNING, span_of_part(search.store),
                            "the result of a matrix product is stored here before any wait for it");
  finding->fix = "commit the product, and put wgmma.wait_group before the first use of its result";
  add_part(check, finding, search.store);
  add_part(check, finding, product);
  add_call_notes(check, finding);
  return true;
}

void check_async_wait(Check *check) {
  report_own_conflicts(check);
  EACH_INSTR (each, check->subject->graph)
    if (check->subject->root->is_kernel && (*each)->async == PTX_PRODUCT && !is_access(*each) &&
        (*each)->queue == PTX_WARPGROUP_QUEUE && check_result(check, *each))
      return;
}
