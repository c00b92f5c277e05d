// Parses the operands of an instruction.
#include "common/ptx/parser.h"

#include <stdlib.h>
#include <string.h>

static bool at_one_of(const PtxParser *parser, const char *marks) {
  if (parser->token.kind != PTX_TOKEN_PUNCTUATION)
    return false;
  char mark = parser->text[parser->token.begin];
  return mark && strchr(marks, mark);
}

static bool at_operand_end(const PtxParser *parser) {
  return parser->token.kind == PTX_TOKEN_END || at_one_of(parser, ",;)]}");
}

static PtxOperand parse_group(PtxParser *parser, PtxOperandKind kind, const char *closer) {
  PtxOperand group = {.kind = kind};
  if (++parser->depth > PTX_MAX_DEPTH)
    ptx_fail(parser, "less nesting");
  group.parts = ptx_parse_operands(parser);
  parser->depth--;
  if (kind == PTX_OPERAND_ADDRESS && !group.parts.count)
    ptx_fail(parser, "an address");
  ptx_expect(parser, closer);
  return group;
}

static PtxOperand parse_primary(PtxParser *parser) {
  if (ptx_accept(parser, "["))
    return parse_group(parser, PTX_OPERAND_ADDRESS, "]");
  if (ptx_accept(parser, "{"))
    return parse_group(parser, PTX_OPERAND_VECTOR, "}");
  if (ptx_accept(parser, "("))
    return parse_group(parser, PTX_OPERAND_LIST, ")");
  if (ptx_accept(parser, "_"))
    return (PtxOperand){.kind = PTX_OPERAND_SINK};
  PtxTokenKind kind = parser->token.kind;
  bool is_word = kind != PTX_TOKEN_NUMBER && kind != PTX_TOKEN_ASM_OPERAND;
  PtxOperand operand = {.kind = PTX_OPERAND_NAME};
  operand.text = ptx_take_text(parser, is_word ? PTX_TOKEN_WORD : kind, "an operand");
  if (kind == PTX_TOKEN_NUMBER) {
    operand.kind = PTX_OPERAND_NUMBER;
    operand.value = (int64_t)ptx_number_value(operand.text);
  } else if (kind == PTX_TOKEN_ASM_OPERAND) {
    operand.kind = PTX_OPERAND_ASM;
    operand.asm_index = (unsigned)strtoul(operand.text + strspn(operand.text, "${"), NULL, 10);
  }
  return operand;
}

// term: ["!" | "-"] primary
PtxOperand ptx_parse_term(PtxParser *parser) {
  bool minus = ptx_accept(parser, "-");
  bool negated = minus || ptx_accept(parser, "!");
  PtxOperand term = parse_primary(parser);
  if (minus && term.kind == PTX_OPERAND_NUMBER)
    term.value = (int64_t)(0 - (uint64_t)term.value);
  term.negated = negated && (term.kind != PTX_OPERAND_NUMBER || !minus || strchr(term.text, '.'));
  return term;
}

static PtxOperand join(PtxParser *parser, PtxOperandKind kind, PtxOperand left, PtxOperand right) {
  PtxOperand joined = {.kind = kind};
  if (left.kind == PTX_OPERAND_EXPRESSION)
    joined = left;
  else
    PUSH(parser->arena, joined.parts, left);
  PUSH(parser->arena, joined.parts, right);
  return joined;
}

static bool takes_offset(const PtxOperand *operand) {
  return operand->kind == PTX_OPERAND_NAME || operand->kind == PTX_OPERAND_ASM ||
         operand->kind == PTX_OPERAND_NUMBER;
}

// operand: term {operator term}
static PtxOperand parse_operand(PtxParser *parser) {
  static const char operators[] = "+*/&|^~<>=?:";
  PtxOperand operand = ptx_parse_term(parser);
  while (!at_operand_end(parser)) {
    bool adds = ptx_at(parser, "+") || ptx_at(parser, "-");
    bool pairs = ptx_at(parser, "|") && operand.kind != PTX_OPERAND_NUMBER &&
                 operand.kind != PTX_OPERAND_PAIR;
    if (!at_one_of(parser, operators) && !at_one_of(parser, "-(["))
      ptx_fail(parser, "',' or ';'");
    while (at_one_of(parser, operators))
      ptx_advance(parser);
    PtxOperand right = ptx_parse_term(parser);
    if (adds && right.kind == PTX_OPERAND_NUMBER && takes_offset(&operand))
      operand.value = (int64_t)((uint64_t)operand.value + (uint64_t)right.value);
    else
      operand = join(parser, pairs ? PTX_OPERAND_PAIR : PTX_OPERAND_EXPRESSION, operand, right);
  }
  return operand;
}

// operands: [operand {"," operand}]
PtxOperands ptx_parse_operands(PtxParser *parser) {
  PtxOperands operands = {0};
  if (at_operand_end(parser))
    return operands;
  do {
    PtxOperand operand = parse_operand(parser);
    PUSH(parser->arena, operands, operand);
  } while (ptx_accept(parser, ","));
  return operands;
}
