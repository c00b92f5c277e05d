// sm_60 has no memory orders. They become what libcu++ emits for it: volatile accesses and membar.
// Other newer instructions stay, and the driver then says which one it refuses.
#include "verifier/gpu/rewrite/lockstep.h"

#include <string.h>

static const char *membar_for(PtxScope scope) {
  return scope == PTX_SCOPE_CTA   ? "membar.cta"
         : scope == PTX_SCOPE_SYS ? "membar.sys"
                                  : "membar.gl";
}

static bool is_one_of(const char *word, const char *const *words) {
  while (*words && strcmp(word, *words) != 0)
    words++;
  return *words;
}

static bool is_newer_qualifier(const PtxInstruction *instruction, const char *qualifier) {
  static const char *const newer[] = {"weak",    "relaxed", "acquire", "release",
                                      "acq_rel", "cluster", "mmio",    NULL};
  static const char *const scopes[] = {"cta", "gpu", "sys", NULL};
  bool keeps_scope = instruction->class == PTX_ATOMIC || instruction->class == PTX_REDUCTION;
  return is_one_of(qualifier, newer) || !strncmp(qualifier, "L1::", 4) ||
         (!keeps_scope && is_one_of(qualifier, scopes));
}

static void lower_access(PtxEdits *edits, const PtxModule *module, const PtxStatement *statement) {
  const PtxInstruction *instruction = &statement->instruction;
  bool is_plain = instruction->class == PTX_LOAD || instruction->class == PTX_STORE;
  const char *opcode = instruction->opcode;
  if (is_plain && instruction->order != PTX_ORDER_WEAK && !instruction->is_volatile)
    opcode = arena_printf(edits->arena, "%s.volatile", opcode);
  EACH (qualifier, instruction->qualifiers)
    if (!is_newer_qualifier(instruction, *qualifier))
      opcode = arena_printf(edits->arena, "%s.%s", opcode, *qualifier);

  int guard_size = (int)(statement->opcode_begin - statement->begin);
  const char *guard = module->text + statement->begin, *membar = membar_for(instruction->scope);
  if (instruction->order == PTX_ORDER_RELEASE || instruction->order == PTX_ORDER_ACQ_REL)
    insert_text(edits, statement->begin, "%.*s%s;\n", guard_size, guard, membar);
  replace_text(edits, statement->opcode_begin, statement->opcode_end, opcode);
  if (instruction->order == PTX_ORDER_ACQUIRE || instruction->order == PTX_ORDER_ACQ_REL)
    insert_text(edits, statement->end, "\n%.*s%s;", guard_size, guard, membar);
}

static void lower(PtxEdits *edits, const PtxModule *module, const PtxStatement *statement) {
  const PtxInstruction *instruction = &statement->instruction;
  switch (instruction->class) {
  case PTX_LOAD:
  case PTX_STORE:
  case PTX_ATOMIC:
  case PTX_REDUCTION:
    lower_access(edits, module, statement);
    break;
  case PTX_FENCE:
    if (instruction->order != PTX_ORDER_WEAK)
      replace_text(edits, statement->opcode_begin, statement->opcode_end,
                   membar_for(instruction->scope));
    break;
  case PTX_HINT:
    if (instruction->effects & PTX_SLEEPS)
      replace_text(edits, statement->begin, statement->end, "");
    break;
  default:
    break;
  }
}

void retarget_for_lockstep(PtxEdits *edits, const PtxModule *module) {
  if (module->target < 70)
    return;
  replace_text(edits, module->target_begin, module->target_end, "sm_60");
  EACH (function, module->functions)
    EACH (statement, function->statements)
      lower(edits, module, statement);
}
