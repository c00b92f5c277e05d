// Findings in the compiler's form, with the source line and a caret.
#include "common/base/text.h"

#include "common/report/formats/formats.h"

#include <string.h>

enum { LONGEST_EXCERPT = 400 };

typedef struct {
  Sources *sources;
  bool color;
} Printer;

static const char *style(const Printer *printer, const char *escape) {
  return printer->color ? escape : "";
}

static void print_excerpt(const Printer *printer, Span at) {
  const char *line = line_text(printer->sources, at.file, at.line);
  size_t length = strlen(line);
  if (!length || length > LONGEST_EXCERPT || !at.column || at.column > length)
    return;
  Arena *arena = printer->sources->arena;
  printf("%5u | %s\n      | %s", at.line, printable(arena, line), style(printer, "\033[1;32m"));
  size_t end = at.end_line == at.line && at.end_column > at.column ? at.end_column - 1 : at.column;
  size_t start = strlen(printable(arena, arena_strndup(arena, line, at.column - 1)));
  const char *shown = printable(arena, arena_strndup(arena, line, end < length ? end : length));
  for (size_t i = 0; shown[i]; i++) {
    bool continues_character = (shown[i] & 0xc0) == 0x80;
    if (i < start && !continues_character)
      putchar(shown[i] == '\t' ? '\t' : ' ');
    else if (!continues_character)
      putchar(i == start ? '^' : '~');
  }
  printf("%s\n", style(printer, "\033[0m"));
}

static void print_place(const Printer *printer, Span at, Severity severity, const char *message) {
  static const char *const colors[] = {"\033[1;36m", "\033[1;35m", "\033[1;31m"};
  Arena *arena = printer->sources->arena;
  // GitHub's runner takes a line that starts with "::" for a command.
  const char *lead = after_prefix(at.file + strspn(at.file, " \t"), "::") ? "./" : "";
  printf("%s%s%s:%u:%u: %s%s:%s %s", style(printer, "\033[1m"), lead, printable(arena, at.file),
         at.line, at.column, style(printer, colors[severity]), severity_names[severity],
         style(printer, "\033[0m"), printable(arena, message));
}

static void print_remark(const Printer *printer, const char *label, const char *text) {
  if (text)
    printf("  %s%s:%s %s\n", style(printer, "\033[1m"), label, style(printer, "\033[0m"),
           printable(printer->sources->arena, text));
}

static void print_verdict(const Printer *printer, const Verdict *verdict) {
  Arena *arena = printer->sources->arena;
  print_remark(printer, "verdict", describe_briefly(arena, verdict));
  EACH (participant, verdict->account.participants) {
    const Note *step = &participant->steps.items[participant->focus];
    print_place(printer, step->at, SEVERITY_NOTE,
                arena_printf(arena, "%s %s", participant->name, step->message));
    putchar('\n');
    print_excerpt(printer, step->at);
  }
  print_remark(printer, "replay", verdict->replay);
}

void write_text_report(Sources *sources, const Report *report, bool color) {
  Printer printer = {sources, color};
  EACH (finding, report->findings) {
    if (finding != report->findings.items)
      putchar('\n');
    print_place(&printer, finding->at, finding->severity, finding->message);
    printf(" [%s]\n", printable(sources->arena, finding->rule));
    print_excerpt(&printer, finding->at);
    EACH (note, finding->notes) {
      print_place(&printer, note->at, SEVERITY_NOTE, note->message);
      putchar('\n');
      print_excerpt(&printer, note->at);
    }
    print_remark(&printer, "fix", finding->fix);
    print_verdict(&printer, &finding->verdict);
  }
}
