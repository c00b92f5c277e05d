#include "common/ptx/ptx.h"
#include "tests/ptx/testing.h"

#include <stdio.h>

#define HEADER ".version 8.0\n.target sm_90a\n.address_size 64\n"

static PtxFunction inline_asm(const char *text) {
  PtxFunction body;
  assert_null(ptx_parse_inline(&arena, text, &body));
  return body;
}

static PtxInstruction instruction(const char *text) {
  return inline_asm(text).statements.items[0].instruction;
}

static const char *error_in(const char *text) {
  PtxModule module;
  return ptx_parse_module(&arena, text, strlen(text), &module);
}

static PtxModule module_of(const char *text) {
  PtxModule module;
  assert_null(ptx_parse_module(&arena, text, strlen(text), &module));
  return module;
}

TEST(orders_and_scopes_get_their_defaults) {
  static const struct {
    const char *text;
    PtxClass class;
    PtxOrder order;
    PtxScope scope;
  } cases[] = {
      {"ld.global.u32 $0, [$1];", PTX_LOAD, PTX_ORDER_WEAK, PTX_SCOPE_NONE},
      {"ld.volatile.u32 $0, [$1];", PTX_LOAD, PTX_ORDER_RELAXED, PTX_SCOPE_SYS},
      {"ld.global.gpu.acquire.b32 $0, [$1];", PTX_LOAD, PTX_ORDER_ACQUIRE, PTX_SCOPE_GPU},
      {"st.release.cta.u32 [$0], 1;", PTX_STORE, PTX_ORDER_RELEASE, PTX_SCOPE_CTA},
      {"atom.cas.b32 $0, [$1], 0, 1;", PTX_ATOMIC, PTX_ORDER_RELAXED, PTX_SCOPE_GPU},
      {"red.sys.add.u32 [$0], 1;", PTX_REDUCTION, PTX_ORDER_RELAXED, PTX_SCOPE_SYS},
      {"membar.gl;", PTX_FENCE, PTX_ORDER_SC, PTX_SCOPE_GPU},
      {"fence.cluster;", PTX_FENCE, PTX_ORDER_ACQ_REL, PTX_SCOPE_CLUSTER},
      {"fence.proxy.async;", PTX_FENCE, PTX_ORDER_WEAK, PTX_SCOPE_NONE},
      {"bar.sync 0;", PTX_BARRIER, PTX_ORDER_ACQ_REL, PTX_SCOPE_CTA},
      {"barrier.cluster.arrive;", PTX_BARRIER, PTX_ORDER_RELEASE, PTX_SCOPE_CLUSTER},
      {"bar.warp.sync -1;", PTX_COLLECTIVE, PTX_ORDER_WEAK, PTX_SCOPE_NONE},
      {"mbarrier.try_wait.b64 $0, [$1], $2;", PTX_MBARRIER, PTX_ORDER_ACQUIRE, PTX_SCOPE_CTA},
      {"cp.async.ca.shared.global [$0], [$1], 4;", PTX_ASYNCHRONOUS, PTX_ORDER_WEAK,
       PTX_SCOPE_NONE},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    PtxInstruction read = instruction(cases[i].text);
    if (read.class != cases[i].class || read.order != cases[i].order ||
        read.scope != cases[i].scope)
      fail_msg("%s: class %d, order %d, scope %d", cases[i].text, read.class, read.order,
               read.scope);
  }
}

TEST(every_form_of_the_table_is_found) {
  static const struct {
    const char *opcode, *qualifier;
    PtxClass class;
    bool has_result;
    unsigned effects;
    PtxCollective collective;
    PtxAsync async;
  } forms[] = {
#define FORM(...) {__VA_ARGS__, PTX_SYNCHRONOUS},
#define ASYNC(opcode, qualifier, class, has_result, effects, async, queue)                         \
  {opcode, qualifier, class, has_result, effects, 0, async},
#include "common/ptx/effects.def"
#undef ASYNC
#undef FORM
  };
  for (size_t i = 0; i < COUNT_OF(forms); i++) {
    char text[64];
    snprintf(text, sizeof text, "%s.%s;", forms[i].opcode,
             forms[i].qualifier ? forms[i].qualifier : "b32");
    PtxInstruction found = instruction(text);
    assert_int_equal(found.class, forms[i].class);
    assert_int_equal(found.effects, forms[i].effects);
    assert_int_equal(found.collective, forms[i].collective);
    assert_int_equal(found.async, forms[i].async);
  }
}

TEST(operands_are_read) {
  PtxInstruction load = instruction("@!$3 ld.global.nc.L1::no_allocate.v2.u64 {$0, _}, [${2}+-8]");
  assert_true(load.guard->negated && load.has_result);
  assert_int_equal(load.cache, PTX_CACHE_NC);
  assert_int_equal(load.space, PTX_SPACE_GLOBAL);
  assert_int_equal(load.bits, 64);
  assert_int_equal(load.operands.items[0].parts.items[1].kind, PTX_OPERAND_SINK);
  assert_int_equal(ptx_address(&load)->parts.items[0].asm_index, 2);
  assert_true(ptx_address(&load)->parts.items[0].value == -8);
}

TEST(a_name_belongs_to_its_scope) {
  PtxFunction body = inline_asm("{ L: bra L; } { bra L; L: }");
  const PtxStatement *statements = body.statements.items;
  assert_int_equal(ptx_destination(&statements[1].instruction)->symbol->statement, 0);
  assert_int_equal(ptx_destination(&statements[2].instruction)->symbol->statement, 3);
}

TEST(a_module_gives_its_functions_files_and_inline_chains) {
  PtxModule module = module_of(HEADER ".extern .func (.param .b32 r) f(.param .b64 p);\n"
                                      ".global .align 4 .b8 table[2][8] = {1, 2};\n"
                                      ".visible .entry k(.param .u64 a) .maxntid 32, 1, 1 {\n"
                                      ".reg .b32 %r<3>;\n"
                                      ".loc 1 10 2\n"
                                      ".loc 1 5 3, function_name $L1, inlined_at 1 10 2\n"
                                      ".loc 2 99 1, function_name $L2, inlined_at 1 5 3\n"
                                      "mov.u32 %r2, %r3;\n}\n"
                                      ".file 1 \"/a/caf\\303\\251.cu\"\n");
  assert_int_equal(module.target, 90);
  assert_int_equal(module.variables.items[0]->length, 16);
  assert_string_equal(ptx_file_path(&module, 1), "/a/caf\303\251.cu");
  assert_false(module.functions.items[0].has_body);
  assert_true(module.functions.items[1].is_kernel);
  const PtxStatement *move = module.functions.items[1].statements.items;
  assert_int_equal(move->location->inlined_at->inlined_at->line, 10);
  assert_int_equal(move->instruction.operands.items[0].symbol->bits, 32);
  assert_null(move->instruction.operands.items[1].symbol);
}

TEST(an_error_names_its_line) {
  assert_holds(error_in(""), "expected '.version', found the end");
  assert_holds(error_in(".version 8.0\n"), "'.target'");
  assert_holds(error_in(HEADER ".entry k {\nmov.u32 a b;\n}"), "line 5: expected ',' or ';'");
}

TEST(deep_nesting_is_refused) {
  enum { DEPTH = 100000 };
  for (const char *mark = "{(["; *mark; mark++) {
    const char *marks = memset(arena_alloc(&arena, DEPTH + 1), *mark, DEPTH);
    assert_holds(
        error_in(arena_printf(&arena, HEADER ".entry k { %s%s", *mark == '{' ? "" : "a ", marks)),
        "less nesting");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      LISTED(orders_and_scopes_get_their_defaults),
      LISTED(every_form_of_the_table_is_found),
      LISTED(operands_are_read),
      LISTED(a_name_belongs_to_its_scope),
      LISTED(a_module_gives_its_functions_files_and_inline_chains),
      LISTED(an_error_names_its_line),
      LISTED(deep_nesting_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
