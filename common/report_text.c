// Findings in the compiler's form, with the source line and a caret.
#include "common/files.h"
#include "common/map.h"
#include "common/report.h"

#include <string.h>

enum { LONGEST_EXCERPT = 400 };

typedef struct {
  FILE *out;
  bool color;
  Arena arena;
  Map sources;
} Printer;

static const char *style(const Printer *printer, const char *escape) {
  return printer->color ? escape : "";
}

static const char *find_line(Printer *printer, Span at) {
  void **source = map_slot(&printer->arena, &printer->sources, at.file, strlen(at.file));
  if (!*source)
    *source = read_file(&printer->arena, at.file, NULL);
  const char *text = *source;
  if (text)
    text = without_byte_order_mark(text);
  for (unsigned line = 1; text && line < at.line; line++)
    text = next_line(text);
  return text;
}

static void print_excerpt(Printer *printer, Span at) {
  const char *line = find_line(printer, at);
  size_t length = line ? strcspn(line, "\r\n") : 0;
  if (!length || length > LONGEST_EXCERPT || !at.column || at.column > length)
    return;
  fprintf(printer->out, "%5u | ", at.line);
  for (size_t i = 0; i < length; i++)
    fputc((unsigned char)line[i] < ' ' && line[i] != '\t' ? ' ' : line[i], printer->out);
  fprintf(printer->out, "\n      | %s", style(printer, "\033[1;32m"));
  size_t start = at.column - 1;
  size_t end = at.end_line == at.line && at.end_column > at.column ? at.end_column - 1 : start + 1;
  for (size_t i = 0; i < end && i < length; i++) {
    bool continues_character = (line[i] & 0xc0) == 0x80;
    if (i < start && !continues_character)
      fputc(line[i] == '\t' ? '\t' : ' ', printer->out);
    else if (!continues_character)
      fputc(i == start ? '^' : '~', printer->out);
  }
  fprintf(printer->out, "%s\n", style(printer, "\033[0m"));
}

static void print_place(Printer *printer, Span at, Severity severity, const char *message) {
  static const char *const colors[] = {"\033[1;36m", "\033[1;35m", "\033[1;31m"};
  fprintf(printer->out, "%s%s:%u:%u: %s%s:%s %s", style(printer, "\033[1m"), at.file, at.line,
          at.column, style(printer, colors[severity]), severity_names[severity],
          style(printer, "\033[0m"), message);
}

static void print_verdict(const Printer *printer, const Verdict *verdict) {
  fprintf(printer->out, "  %sverdict:%s %s", style(printer, "\033[1m"), style(printer, "\033[0m"),
          verdict_status_names[verdict->status]);
  if (verdict->kind != FAULT_NONE)
    fprintf(printer->out, " (%s)", fault_kind_names[verdict->kind]);
  if (verdict->evidence)
    fprintf(printer->out, ": %s", verdict->evidence);
  fputc('\n', printer->out);
}

void write_text_report(FILE *out, const Report *report, bool color) {
  Printer printer = {.out = out, .color = color};
  EACH (finding, report->findings) {
    if (finding != report->findings.items)
      fputc('\n', out);
    print_place(&printer, finding->at, finding->severity, finding->message);
    fprintf(out, " [%s]\n", finding->rule);
    print_excerpt(&printer, finding->at);
    EACH (note, finding->notes) {
      print_place(&printer, note->at, SEVERITY_NOTE, note->message);
      fputc('\n', out);
      print_excerpt(&printer, note->at);
    }
    if (finding->fix)
      fprintf(out, "  %sfix:%s %s\n", style(&printer, "\033[1m"), style(&printer, "\033[0m"),
              finding->fix);
    if (finding->verdict.status != VERDICT_NONE)
      print_verdict(&printer, &finding->verdict);
  }
  arena_free(&printer.arena);
}
