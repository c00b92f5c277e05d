#include "verifier/gpu/rewrite/posts.h"

#include "verifier/watch/operations.h"
#include "verifier/watch/protocol.h"

#include <inttypes.h>

const PtxStatement *posted_statement(const WatchPlan *plan, uint32_t barrier,
                                     const PtxFunction **kernel) {
  size_t index = barrier % (1U << POSTED_MODULE_SHIFT);
  EACH (function, plan->ptx.functions) {
    *kernel = function;
    if (index < function->statements.count)
      return &function->statements.items[index];
    index -= function->statements.count;
  }
  return NULL;
}

static void emit_rank(PtxEdits *edits, size_t at, const char *index, const char *size) {
  insert_text(edits, at, "mov.u32 %%cp_rank, 0;\nmov.u32 %%cp_size, 1;\n");
  for (const char *axis = "zyx"; *axis; axis++)
    insert_text(edits, at,
                "mov.u32 %%cp_a, %%%s.%c;\nmov.u32 %%cp_b, %%%s.%c;\n"
                "mad.lo.u32 %%cp_rank, %%cp_rank, %%cp_a, %%cp_b;\n"
                "mul.lo.u32 %%cp_size, %%cp_size, %%cp_a;\n",
                size, *axis, index, *axis);
}

// Leaves %cp_posts true in the first lane of each warp of the first two and the last two blocks.
static void emit_prologue(PtxEdits *edits, size_t at, uint64_t posts) {
  insert_text(
      edits, at,
      "\n.reg .pred %%cp_posts, %%cp_p;\n.reg .b64 %%cp_place;\n"
      ".reg .b32 %%cp_a, %%cp_b, %%cp_rank, %%cp_size, %%cp_grid, %%cp_block, %%cp_passed;\n"
      "mov.u32 %%cp_passed, 0;\nmov.u64 %%cp_place, %%gridid;\n"
      "cvt.u32.u64 %%cp_grid, %%cp_place;\n");
  emit_rank(edits, at, "ctaid", "nctaid");
  insert_text(edits, at,
              "mov.u32 %%cp_block, %%cp_rank;\nsub.u32 %%cp_a, %%cp_size, %%cp_rank;\n"
              "setp.le.u32 %%cp_posts, %%cp_a, %d;\nsetp.lt.u32 %%cp_p, %%cp_rank, %d;\n"
              "or.pred %%cp_posts, %%cp_posts, %%cp_p;\nsub.u32 %%cp_a, %d, %%cp_a;\n"
              "selp.u32 %%cp_a, %%cp_rank, %%cp_a, %%cp_p;\n"
              "mad.wide.u32 %%cp_place, %%cp_a, %zu, %" PRIu64 ";\n",
              POSTING_BLOCKS / 2, POSTING_BLOCKS / 2, POSTING_BLOCKS,
              POSTS_OF_A_BLOCK * sizeof(WarpPost), posts);
  emit_rank(edits, at, "tid", "ntid");
  insert_text(edits, at,
              "and.b32 %%cp_a, %%cp_rank, 31;\nsetp.eq.and.u32 %%cp_posts, %%cp_a, 0, %%cp_posts;\n"
              "shr.u32 %%cp_a, %%cp_rank, 5;\nmad.wide.u32 %%cp_place, %%cp_a, %zu, %%cp_place;\n",
              sizeof(WarpPost));
}

// A warp whose lanes have parted may still have some that run.
static void emit_post(PtxEdits *edits, size_t at, const PtxInstruction *instruction,
                      uint32_t barrier) {
  insert_text(edits, at,
              "\nactivemask.b32 %%cp_a;\nsetp.eq.and.u32 %%cp_p, %%cp_a, %s, %%cp_posts;\n"
              "add.u32 %%cp_passed, %%cp_passed, 1;\nmov.u32 %%cp_b, %u;\n",
              barrier ? "0xffffffff" : "%cp_a", barrier);
  if (instruction->guard)
    insert_text(edits, at, "and.pred %%cp_p, %%cp_p, %s%s;\n",
                instruction->guard->negated ? "!" : "", instruction->guard->text);
  insert_text(edits, at,
              "@%%cp_p st.volatile.global.v4.u32 [%%cp_place], "
              "{%%cp_grid, %%cp_b, %%cp_passed, %%cp_block};\n");
}

void add_posts(PtxEdits *edits, const WatchPlan *plan, const PtxFunction *kernel,
               Placement placement) {
  bool has_count = false;
  EACH (statement, kernel->statements)
    has_count |= barrier_count(&statement->instruction) != NULL;
  if (!has_count || placement.schedule == SCHEDULE_LOCKSTEP)
    return;
  uint32_t number = placement.module << POSTED_MODULE_SHIFT;
  for (const PtxFunction *earlier = plan->ptx.functions.items; earlier < kernel; earlier++)
    number += (uint32_t)earlier->statements.count;
  emit_prologue(edits, kernel->body_begin, placement.signals + offsetof(Signals, posts));
  EACH (statement, kernel->statements) {
    const PtxInstruction *instruction = &statement->instruction;
    if (instruction->class == PTX_BARRIER && instruction->scope == PTX_SCOPE_CTA &&
        instruction->effects & PTX_WAITS) {
      emit_post(edits, statement->begin, instruction, number);
      emit_post(edits, statement->end, instruction, 0);
    } else if (instruction->class == PTX_RETURN || instruction->class == PTX_EXIT) {
      emit_post(edits, statement->begin, instruction, WARP_HAS_ENDED);
    }
    number++;
  }
}
