#include "rules/rules.h"

#include <string.h>

Span span_for(Place place) {
  return *user_place(place).span;
}

const char *quoted_name(const Check *check, const Value *access) {
  return arena_printf(check->arena, "'%s'", name_of(check->arena, access->operands[0]));
}

const char *describe_thread(const Check *check, Witness witness, bool names_block) {
  return names_block
             ? arena_printf(check->arena, "thread %u of block %u", witness.thread, witness.block)
             : arena_printf(check->arena, "thread %u", witness.thread);
}

const char *participle_of(const Value *access) {
  return !is_write(access) ? "read" : access->op == OP_ATOMIC ? "updated atomically" : "written";
}

Finding *report(Check *check, Severity severity, Span at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Finding finding = {.rule = check->rule,
                     .severity = severity,
                     .is_latent = severity == SEVERITY_NOTE,
                     .at = at,
                     .message = arena_vprintf(check->arena, format, arguments)};
  va_end(arguments);
  if (check->subject->root->is_kernel)
    PUSH(check->arena, finding.kernels, check->subject->root->name);
  PUSH(check->subject->graph->arena, check->drafts, (Draft){.proposal.finding = finding});
  return &LAST(check->drafts).proposal.finding;
}

void claim(Check *check, const Value *access) {
  PUSH(check->subject->graph->arena, LAST(check->drafts).claims, (Value *)access);
}

void propose_edit(Check *check, EditIntent intent) {
  PUSH(check->subject->graph->arena, LAST(check->drafts).proposal.intents, intent);
}

static bool is_same_line(Span a, Span b) {
  return a.line == b.line && !strcmp(a.file, b.file);
}

void add_note(Check *check, Finding *finding, Span at, const char *format, ...) {
  if (is_same_line(finding->at, at))
    return;
  EACH (note, finding->notes)
    if (is_same_line(note->at, at))
      return;
  va_list arguments;
  va_start(arguments, format);
  Note note = {at, arena_vprintf(check->arena, format, arguments)};
  va_end(arguments);
  PUSH(check->arena, finding->notes, note);
}

void add_site(Check *check, Finding *finding, SiteRole role, Place place, const char *name) {
  Site site = {.role = role, .at = span_for(place), .name = name};
  Spans callers = callers_of(check->arena, place);
  EACH (caller, callers)
    PUSH(check->arena, site.callers, *caller);
  PUSH(check->arena, finding->sites, site);
}

void add_access_site(Check *check, Finding *finding, SiteRole role, const Value *access) {
  add_site(check, finding, role, access->place, name_of(check->arena, access->operands[0]));
  Value *root = address_root(access->operands[0]);
  SiteMemory *memory = &LAST(finding->sites).memory;
  if (root->op == OP_GLOBAL) {
    memory->space = root->variable->space == SPACE_SHARED ? MEMORY_SHARED : MEMORY_GLOBAL;
    memory->variable = root->variable->name;
  } else if (root->op == OP_PARAMETER && check->subject->root->is_kernel) {
    *memory = (SiteMemory){MEMORY_GLOBAL, .parameter = (unsigned)root->number + 1};
  }
}

void add_call_notes(Check *check, Finding *finding) {
  static const char *const reached[] = {
      [SITE_LOOP] = "loop",          [SITE_POLL] = "read",       [SITE_WRITER] = "write",
      [SITE_ACQUIRE] = "acquire",    [SITE_RELEASE] = "release", [SITE_ACCESS] = "access",
      [SITE_RIVAL] = "other access", [SITE_SYNC] = "sync",       [SITE_LAUNCH] = "launch"};
  EACH (site, finding->sites)
    EACH (caller, site->callers)
      add_note(check, finding, *caller, "the %s is reached from here", reached[site->role]);
}
