// Parses the inside of a function or of an asm statement.
#include "common/ptx/parser.h"

#include <string.h>

static void add_statement(PtxParser *parser, PtxStatement statement) {
  statement.end = parser->previous_end;
  statement.location = parser->location;
  PUSH(parser->arena, parser->function->statements, statement);
  PUSH(parser->arena, parser->statement_names, parser->names);
}

static void end_statement(PtxParser *parser) {
  bool may_be_left_out =
      parser->is_inline && (parser->token.kind == PTX_TOKEN_END || ptx_at(parser, "}"));
  if (!may_be_left_out)
    ptx_expect(parser, ";");
}

static void take_position(PtxParser *parser, unsigned position[3]) {
  for (size_t i = 0; i < 3; i++)
    position[i] = (unsigned)ptx_take_number(parser);
}

static PtxLocation *new_location(PtxParser *parser, const unsigned position[3]) {
  PtxLocation *location = NEW(parser->arena, PtxLocation);
  *location = (PtxLocation){.file = position[0], .line = position[1], .column = position[2]};
  return location;
}

// ".loc" file line column [", function_name" label ", inlined_at" file line column]
// An inlined_at names the latest .loc of that position, which gives the rest of the chain.
static void parse_location(PtxParser *parser) {
  unsigned position[3], caller[3];
  take_position(parser, position);
  PtxLocation *location = new_location(parser, position);
  while (!ptx_at_line_end(parser)) {
    if (!ptx_accept(parser, "inlined_at")) {
      ptx_advance(parser);
      continue;
    }
    take_position(parser, caller);
    location->inlined_at = map_get(&parser->locations, caller, sizeof caller);
    if (!location->inlined_at)
      location->inlined_at = new_location(parser, caller);
  }
  *map_slot(parser->arena, &parser->locations, position, sizeof position) = location;
  parser->location = location;
  if (!parser->function->location)
    parser->function->location = location;
}

static void parse_directive(PtxParser *parser) {
  PtxStatement statement = {.kind = PTX_STATEMENT_BRANCH_TARGETS, .begin = parser->token.begin};
  if (ptx_accept(parser, ".loc")) {
    parse_location(parser);
  } else if (ptx_accept(parser, ".file")) {
    ptx_skip_line(parser);
  } else if (ptx_accept(parser, ".branchtargets")) {
    statement.instruction.operands = ptx_parse_operands(parser);
    end_statement(parser);
    add_statement(parser, statement);
  } else if (ptx_at_declaration(parser)) {
    ptx_parse_declaration(parser);
  } else {
    ptx_skip_statement(parser);
  }
}

// name ":" | ["@" term] opcode qualifiers operands ";"
static void parse_label_or_instruction(PtxParser *parser) {
  PtxStatement statement = {.kind = PTX_STATEMENT_INSTRUCTION, .begin = parser->token.begin};
  PtxInstruction *instruction = &statement.instruction;
  if (ptx_accept(parser, "@")) {
    instruction->guard = NEW(parser->arena, PtxOperand);
    *instruction->guard = ptx_parse_term(parser);
  }
  statement.opcode_begin = parser->token.begin;
  char *word = ptx_take_text(parser, PTX_TOKEN_WORD, "an instruction");
  if (!instruction->guard && ptx_accept(parser, ":")) {
    statement.kind = PTX_STATEMENT_LABEL;
    statement.label = ptx_declare(parser, (PtxSymbol){
                                              .kind = PTX_SYMBOL_LABEL,
                                              .name = word,
                                              .statement = parser->function->statements.count,
                                          });
  } else {
    instruction->opcode = strsep(&word, ".");
    ptx_split_qualifiers(parser->arena, word, &instruction->qualifiers);
    ptx_take_qualifiers(parser, &instruction->qualifiers);
    statement.opcode_end = parser->previous_end;
    instruction->operands = ptx_parse_operands(parser);
    end_statement(parser);
    ptx_decode(instruction);
  }
  add_statement(parser, statement);
}

static void parse_scope(PtxParser *parser) {
  if (++parser->depth > PTX_MAX_DEPTH)
    ptx_fail(parser, "less nesting");
  ptx_open_scope(parser);
  ptx_parse_statements(parser);
  parser->names->end = parser->token.begin;
  parser->names = parser->names->outer;
  parser->depth--;
  // One asm statement may open a scope that a later one closes.
  if (!parser->is_inline || parser->token.kind != PTX_TOKEN_END)
    ptx_expect(parser, "}");
}

// Stops before the brace that closes the scope.
void ptx_parse_statements(PtxParser *parser) {
  while (parser->token.kind != PTX_TOKEN_END && !ptx_at(parser, "}")) {
    if (ptx_accept(parser, "{"))
      parse_scope(parser);
    else if (ptx_at_directive(parser))
      parse_directive(parser);
    else if (!ptx_accept(parser, ";"))
      parse_label_or_instruction(parser);
  }
}
