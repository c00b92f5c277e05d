// One page with no script, which loads nothing.
#include "common/base/embedded.h"
#include "common/base/text.h"
#include "common/report/coverage.h"
#include "common/report/formats/formats.h"

#include <string.h>

enum { CONTEXT_LINES = 2, LONGEST_LINE = 400, LONGEST_KERNEL = 300 };

extern const EmbeddedFile embedded_styles[];

// In the format, each @ stands for the next text, which is escaped.
static void write_texts(Sources *sources, const char *format, const char *const *texts) {
  for (; *format; format++) {
    if (*format != '@') {
      putchar(*format);
      continue;
    }
    for (const char *at = printable(sources->arena, as_utf8(sources->arena, *texts++)); *at; at++)
      strchr("<>&\"'", *at) ? printf("&#%d;", *at) : putchar(*at);
  }
}
#define WRITE(format, ...) write_texts(sources, format, (const char *const[]){__VA_ARGS__})

static const char *place_name(Sources *sources, Span at) {
  return arena_printf(sources->arena, "%s:%u", at.file, at.line);
}

static void write_line(Sources *sources, const char *file, unsigned line, const char *mark) {
  if (!line_start(sources, file, line))
    return;
  const char *text = line_text(sources, file, line);
  WRITE("<div class=\"line @\"><span>@</span><code>@</code></div>\n", mark,
        arena_printf(sources->arena, "%u", line),
        arena_printf(sources->arena, "%.*s", LONGEST_LINE, text));
}

static void write_excerpt(Sources *sources, Span at, unsigned context, const char *mark) {
  puts("<div class=\"source\">");
  for (unsigned line = at.line > context ? at.line - context : 1; line <= at.line + context; line++)
    write_line(sources, at.file, line, line == at.line ? mark : "");
  puts("</div>");
}

static void write_participant(Sources *sources, const Participant *participant) {
  size_t length = strlen(participant->name);
  WRITE("<div class=\"participant\"><h4>@</h4><ol>\n",
        arena_strndup(sources->arena, participant->name,
                      length - (length && participant->name[length - 1] == ',')));
  EACH (step, participant->steps) {
    WRITE("<li class=\"@\">@ <small>@</small>",
          step == &participant->steps.items[participant->focus] ? "focus" : "sync", step->message,
          place_name(sources, step->at));
    write_excerpt(sources, step->at, 0, "");
    puts("</li>");
  }
  puts("</ol></div>");
}

static void write_verdict(Sources *sources, const Verdict *verdict) {
  const Account *account = &verdict->account;
  WRITE("<p class=\"verdict @\"><b>verdict:</b> @</p>\n", verdict_status_names[verdict->status],
        describe_briefly(sources->arena, verdict));
  if (account->participants.count)
    WRITE("<div class=\"account @\">\n", verdict->kind == FAULT_HANG ? "hang" : "race");
  EACH (participant, account->participants) {
    if (participant == account->participants.items + 1 && account->edge)
      WRITE("<div class=\"edge\"><p>@</p></div>\n", account->edge);
    write_participant(sources, participant);
  }
  if (account->participants.count)
    puts("</div>");
  if (verdict->replay)
    WRITE("<p><b>replay:</b> <code>@</code></p>\n", verdict->replay);
}

static void write_finding(Sources *sources, const Finding *finding) {
  const char *severity = severity_names[finding->severity];
  WRITE(
      "<article class=\"@\"><h3><span class=\"badge\">@</span> @ <small>@</small></h3>\n<p>@</p>\n",
      severity, severity, finding->rule, place_name(sources, finding->at), finding->message);
  write_excerpt(sources, finding->at, CONTEXT_LINES, "flagged");
  EACH (note, finding->notes) {
    WRITE("<p class=\"remark\">@ <small>@</small></p>\n", note->message,
          place_name(sources, note->at));
    write_excerpt(sources, note->at, 0, "");
  }
  if (finding->fix)
    WRITE("<p><b>fix:</b> @</p>\n", finding->fix);
  if (finding->verdict.status)
    write_verdict(sources, &finding->verdict);
  puts("</article>");
}

static bool lies_in_kernel(const WrittenKernel *kernel, Span at) {
  return at.line >= kernel->at.line && at.line <= kernel->at.end_line &&
         at.line < kernel->at.line + LONGEST_KERNEL && !strcmp(at.file, kernel->at.file);
}

static void write_gaps_at(Sources *sources, const WrittenKernel *kernel, unsigned line) {
  const char *mark = kernel->coverage.status == COVERAGE_UNCHECKED ? "unchecked" : "";
  EACH (gap, kernel->coverage.gaps)
    mark = gap->at.line == line && lies_in_kernel(kernel, gap->at) ? "unchecked" : mark;
  write_line(sources, kernel->at.file, line, mark);
  EACH (gap, kernel->coverage.gaps)
    if (gap->at.line == line && lies_in_kernel(kernel, gap->at))
      WRITE("<div class=\"gap\">@: @</div>\n", gap_kinds[gap->kind].id, gap->message);
}

static void write_kernel(Sources *sources, const WrittenKernel *kernel) {
  const char *status = coverage_status_names[kernel->coverage.status];
  WRITE(
      "<details class=\"@\"><summary><span class=\"badge\">@</span> @ <small>@</small></summary>\n",
      status, status, kernel->name, place_name(sources, kernel->at));
  EACH (scenario, kernel->coverage.scenarios)
    WRITE("<p class=\"remark\">tried as <code>@</code></p>\n", *scenario);
  if (kernel->coverage.status != COVERAGE_CHECKED) {
    puts("<div class=\"source\">");
    for (Span at = kernel->at; lies_in_kernel(kernel, at); at.line++)
      write_gaps_at(sources, kernel, at.line);
    puts("</div>");
  }
  EACH (gap, kernel->coverage.gaps) {
    if (lies_in_kernel(kernel, gap->at))
      continue;
    WRITE("<p class=\"remark\">@: @ <small>@</small></p>\n", gap_kinds[gap->kind].id, gap->message,
          place_name(sources, gap->at));
    write_excerpt(sources, gap->at, 0, "unchecked");
  }
  puts("</details>");
}

void write_html_report(Sources *sources, const Report *report) {
  CoverageTally tally = tally_coverage(sources->arena, report);
  printf("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
         "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
         "style-src 'unsafe-inline'\">\n"
         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
         "<title>cudalint</title>\n<style>\n%s</style>\n<h1>cudalint</h1>\n",
         embedded_styles->text);
  printf(
      "<p class=\"remark\">%zu finding%s in %zu file%s; %zu of %zu kernels checked in full</p>\n",
      report->findings.count, report->findings.count == 1 ? "" : "s", report->files.count,
      report->files.count == 1 ? "" : "s", tally.counts[COVERAGE_CHECKED], tally.kernels.count);
  if (run_falls_short(&report->run))
    WRITE("<p class=\"gap\">run: @: @</p>\n", run_status_names[report->run.status],
          report->run.reason);
  EACH (file, report->files)
    if (file->status != FILE_COMPLETE)
      WRITE("<p class=\"gap\">@: @: @</p>\n", file->file, file_status_names[file->status],
            reason_of(file));
  EACH (finding, report->findings)
    write_finding(sources, finding);
  if (tally.kernels.count)
    puts("<h2>Coverage</h2>");
  for (unsigned status = COVERAGE_UNCHECKED + 1; status--;)
    EACH (kernel, tally.kernels)
      if (kernel->coverage.status == status)
        write_kernel(sources, kernel);
  puts("</html>");
}
