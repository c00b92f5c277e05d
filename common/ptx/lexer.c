// Cuts PTX into tokens, one at a time.
#include "common/ptx/parser.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static char byte_at(const PtxParser *parser, size_t at) {
  if (at >= parser->size)
    return '\0';
  return parser->text[at];
}

static bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

static bool is_word_byte(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '%' || c == '.';
}

// Just past the first `closer` from `at` on, or the end of the text.
static size_t past(const PtxParser *parser, size_t at, const char *closer) {
  const char *found = memmem(parser->text + at, parser->size - at, closer, strlen(closer));
  return found ? (size_t)(found - parser->text) + strlen(closer) : parser->size;
}

static size_t skip_blanks(const PtxParser *parser, size_t at, bool *crossed_line) {
  while (at < parser->size) {
    char c = parser->text[at];
    if (c == '/' && byte_at(parser, at + 1) == '/') {
      at = past(parser, at, "\n");
      *crossed_line = true;
    } else if (c == '/' && byte_at(parser, at + 1) == '*') {
      at = past(parser, at + 2, "*/");
    } else if (isspace((unsigned char)c)) {
      *crossed_line |= c == '\n';
      at++;
    } else {
      break;
    }
  }
  return at;
}

static size_t word_end(const PtxParser *parser, size_t at) {
  for (;;) {
    char c = byte_at(parser, at), next = byte_at(parser, at + 1);
    if (parser->is_inline && c == '$' && next == '{')
      at = past(parser, at, "}");
    else if ((c == ':' && next == ':') || (c == '$' && next == '$'))
      at += 2;
    else if (is_word_byte(c))
      at++;
    else
      return at;
  }
}

static size_t string_end(const PtxParser *parser, size_t at) {
  for (at++; at < parser->size; at++) {
    if (parser->text[at] == '"')
      return at + 1;
    at += parser->text[at] == '\\';
  }
  return parser->size;
}

// `at` itself if no $N or ${N...} starts there.
static size_t asm_operand_end(const PtxParser *parser, size_t at) {
  if (!parser->is_inline || byte_at(parser, at) != '$')
    return at;
  if (byte_at(parser, at + 1) == '{' && is_digit(byte_at(parser, at + 2)))
    return past(parser, at, "}");
  size_t end = at + 1;
  while (is_digit(byte_at(parser, end)))
    end++;
  return end > at + 1 ? end : at;
}

void ptx_advance(PtxParser *parser) {
  parser->previous_end = parser->token.end;
  PtxToken token = {0};
  size_t at = skip_blanks(parser, parser->token.end, &token.starts_line);
  char c = byte_at(parser, at);
  token.begin = token.end = at;
  if (at == parser->size || parser->error) {
    token.kind = PTX_TOKEN_END;
  } else if (asm_operand_end(parser, at) > at) {
    token.kind = PTX_TOKEN_ASM_OPERAND;
    token.end = asm_operand_end(parser, at);
  } else if (is_word_byte(c)) {
    token.kind = is_digit(c) ? PTX_TOKEN_NUMBER : PTX_TOKEN_WORD;
    token.end = word_end(parser, at);
  } else if (c == '"') {
    token.kind = PTX_TOKEN_STRING;
    token.end = string_end(parser, at);
  } else {
    token.kind = PTX_TOKEN_PUNCTUATION;
    token.end = at + 1;
  }
  parser->token = token;
}

void ptx_fail(PtxParser *parser, const char *expected) {
  if (parser->error)
    return;
  enum { SHOWN_BYTES = 40 };
  PtxToken token = parser->token;
  size_t line = 1, length = token.end - token.begin;
  for (size_t at = 0; at < token.begin; at++)
    line += parser->text[at] == '\n';
  const char *found =
      token.kind == PTX_TOKEN_END
          ? "the end"
          : arena_printf(parser->arena, "'%.*s'", length < SHOWN_BYTES ? (int)length : SHOWN_BYTES,
                         parser->text + token.begin);
  parser->error =
      arena_printf(parser->arena, "PTX line %zu: expected %s, found %s", line, expected, found);
  parser->token.kind = PTX_TOKEN_END;
}

bool ptx_at(const PtxParser *parser, const char *text) {
  PtxToken token = parser->token;
  return token.kind != PTX_TOKEN_END && parser->text[token.begin] == text[0] &&
         token.end - token.begin == strlen(text) &&
         !memcmp(parser->text + token.begin, text, token.end - token.begin);
}

bool ptx_at_directive(const PtxParser *parser) {
  return parser->token.kind == PTX_TOKEN_WORD && parser->text[parser->token.begin] == '.';
}

bool ptx_at_line_end(const PtxParser *parser) {
  return parser->token.kind == PTX_TOKEN_END || parser->token.starts_line;
}

bool ptx_accept(PtxParser *parser, const char *text) {
  if (!ptx_at(parser, text))
    return false;
  ptx_advance(parser);
  return true;
}

void ptx_expect(PtxParser *parser, const char *text) {
  if (!ptx_accept(parser, text))
    ptx_fail(parser, arena_printf(parser->arena, "'%s'", text));
}

static void undouble_dollars(char *text) {
  char *out = text;
  for (const char *in = text; *in; in++) {
    in += in[0] == '$' && in[1] == '$';
    *out++ = *in;
  }
  *out = '\0';
}

char *ptx_take_text(PtxParser *parser, PtxTokenKind kind, const char *expected) {
  PtxToken token = parser->token;
  if (token.kind != kind) {
    ptx_fail(parser, expected);
    return arena_strdup(parser->arena, "");
  }
  char *text = arena_strndup(parser->arena, parser->text + token.begin, token.end - token.begin);
  if (parser->is_inline)
    undouble_dollars(text);
  ptx_advance(parser);
  return text;
}

uint64_t ptx_number_value(const char *text) {
  if (text[0] == '0' && text[1] && strchr("fFdD", text[1]))
    return strtoull(text + 2, NULL, 16);
  if (text[0] == '0' && (text[1] == 'b' || text[1] == 'B'))
    return strtoull(text + 2, NULL, 2);
  return strtoull(text, NULL, 0);
}

uint64_t ptx_take_number(PtxParser *parser) {
  return ptx_number_value(ptx_take_text(parser, PTX_TOKEN_NUMBER, "a number"));
}

void ptx_split_qualifiers(Arena *arena, char *dotted, Strings *qualifiers) {
  for (const char *part; (part = strsep(&dotted, "."));)
    if (*part)
      PUSH(arena, *qualifiers, part);
}

// Spaces between qualifiers are optional: ".reg.b32" is ".reg .b32".
void ptx_take_qualifiers(PtxParser *parser, Strings *qualifiers) {
  while (ptx_at_directive(parser))
    ptx_split_qualifiers(parser->arena, ptx_take_text(parser, PTX_TOKEN_WORD, "a qualifier"),
                         qualifiers);
}

void ptx_skip_statement(PtxParser *parser) {
  while (parser->token.kind != PTX_TOKEN_END && !ptx_accept(parser, ";"))
    ptx_advance(parser);
}

void ptx_skip_line(PtxParser *parser) {
  while (!ptx_at_line_end(parser))
    ptx_advance(parser);
}
