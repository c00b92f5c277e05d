add_library(cudalint_ptx STATIC lexer.c opcodes.c operands.c parser.c parts.c statements.c symbols.c)
target_link_libraries(cudalint_ptx PUBLIC cudalint_common)

if(CUDALINT_TESTS)
  add_unit_test(ptx/parsing cudalint_ptx)
  add_unit_test(ptx/properties cudalint_ptx)
endif()
