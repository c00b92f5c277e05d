// Seeded random modules: what was written is what is read, and damage never gets past the parser.
#include "common/ptx/ptx.h"
#include "tests/ptx/testing.h"

enum { SEEDS = 500, MUTATIONS = 40, ACCESSES = 12 };

typedef struct {
  const char *text;
  PtxOrder order;
  PtxScope scope;
  PtxSpace space;
  int offset;
  unsigned line;
} Access;

static const char *blank(uint64_t *seed) {
  static const char *const blanks[] = {" ", "\t", "\r\n", " /* ; } */ ", " // {\n"};
  return blanks[random_below(seed, COUNT_OF(blanks))];
}

static Access random_access(uint64_t *seed) {
  static const char *const orders[] = {NULL, "relaxed", "acquire", "release", "acq_rel"};
  static const char *const scopes[] = {NULL, "cta", "cluster", "gpu", "sys"};
  static const char *const spaces[] = {NULL, "global", "shared::cta", "shared::cluster"};
  Access access = {.order = (PtxOrder)(1 + random_below(seed, COUNT_OF(orders) - 1))};
  access.scope = (PtxScope)(1 + random_below(seed, COUNT_OF(scopes) - 1));
  access.space = (PtxSpace)(1 + random_below(seed, COUNT_OF(spaces) - 1));
  access.offset = (int)random_below(seed, 4096) - 2048;
  access.line = 1 + (unsigned)random_below(seed, 100000);
  const char *left[] = {orders[access.order], scopes[access.scope], spaces[access.space], "exch",
                        "b32"};
  const char *text = "atom";
  for (size_t count = COUNT_OF(left); count; count--) {
    size_t pick = random_below(seed, count);
    text = arena_printf(&arena, "%s.%s", text, left[pick]);
    left[pick] = left[count - 1];
  }
  text = arena_printf(&arena, "%s%s%%r1,", text, blank(seed));
  access.text = arena_printf(&arena, "%s%s[%%rd1+%d], 1;", text, blank(seed), access.offset);
  return access;
}

static const char *random_module(uint64_t *seed, Access accesses[ACCESSES]) {
  const char *text = ".version 8.0\n.target sm_90\n.entry k() {\n.reg .b32 %r<2>;.reg .b64 %rd<2>;";
  for (Access *access = accesses; access < accesses + ACCESSES; access++) {
    *access = random_access(seed);
    bool is_scoped = random_below(seed, 2);
    text = arena_printf(&arena, "%s\n.loc 1 %u 1\n%s%s%s%s", text, access->line,
                        is_scoped ? "{" : "", blank(seed), access->text, is_scoped ? "}" : "");
  }
  return arena_printf(&arena, "%s}\n.file 1 \"a.cu\"\n", text);
}

TEST(what_was_written_is_read) {
  for (uint64_t first = 0; first < SEEDS; first++) {
    uint64_t seed = first;
    Access accesses[ACCESSES];
    const char *text = random_module(&seed, accesses);
    PtxModule module;
    assert_null(ptx_parse_module(&arena, text, strlen(text), &module));
    assert_int_equal(module.functions.items[0].statements.count, ACCESSES);
    for (size_t i = 0; i < ACCESSES; i++) {
      const PtxStatement *read = &module.functions.items[0].statements.items[i];
      assert_string_equal(arena_strndup(&arena, text + read->begin, read->end - read->begin),
                          accesses[i].text);
      assert_int_equal(read->instruction.order, accesses[i].order);
      assert_int_equal(read->instruction.scope, accesses[i].scope);
      assert_int_equal(read->instruction.space, accesses[i].space);
      assert_int_equal(read->location->line, accesses[i].line);
      const PtxOperand *base = ptx_address(&read->instruction)->parts.items;
      assert_true(base->value == accesses[i].offset && base->symbol->bits == 64);
    }
    arena_free(&arena);
  }
}

// The rewriter relies on this.
static void assert_in_order(const PtxModule *module) {
  size_t at = 0;
  EACH (function, module->functions) {
    EACH (statement, function->statements) {
      assert_true(at <= statement->begin && statement->begin < statement->end);
      at = statement->end;
    }
    assert_true(at <= function->end && function->end <= module->size);
  }
}

TEST(damaged_text_gives_an_error_or_a_sound_module) {
  size_t errors = 0;
  for (uint64_t first = 0; first < SEEDS; first++) {
    uint64_t seed = first;
    Access accesses[ACCESSES];
    const char *text = random_module(&seed, accesses);
    for (int i = 0; i < MUTATIONS; i++) {
      size_t size = strlen(text);
      const char *damaged = mutated(&seed, text, &size);
      PtxModule module;
      const char *error = ptx_parse_module(&arena, damaged, size, &module);
      errors += error != NULL;
      if (error)
        assert_holds(error, "PTX line ");
      else
        assert_in_order(&module);
    }
    arena_free(&arena);
  }
  assert_in_range(errors, SEEDS, SEEDS * (MUTATIONS - 1));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      LISTED(what_was_written_is_read),
      LISTED(damaged_text_gives_an_error_or_a_sound_module),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
