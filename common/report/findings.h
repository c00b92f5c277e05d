// What the analyzer hands to the verifier, and both hand to the user. The JSON form mirrors it.
#ifndef CUDALINT_REPORT_FINDINGS_H
#define CUDALINT_REPORT_FINDINGS_H

#include "common/nvcc/targets.h"
#include "common/report/scenarios.h"

#include <stdbool.h>

enum { EXIT_CLEAN = 0, EXIT_FINDINGS = 1, EXIT_TROUBLE = 2 };

// Lines and byte columns count from 1, and the end is one past the last byte.
typedef struct {
  const char *file;
  unsigned line, column, end_line, end_column;
} Span;

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

typedef struct {
  Span at;
  const char *message;
} Note;

// Puts `text` in the place of a span, which is empty for an insertion.
typedef struct {
  Span at;
  const char *text;
} Edit;
typedef VEC(Edit) Edits;

typedef enum {
  SITE_LOOP,    // The waiting loop, from its keyword or label to its end.
  SITE_POLL,    // A read or atomic whose result decides the loop's exit.
  SITE_WRITER,  // A write in the same kernel that can end the wait.
  SITE_ACQUIRE, // The operation that takes a lock.
  SITE_RELEASE, // The operation that gives it back.
  SITE_ACCESS,  // A data access under the lock.
  SITE_RIVAL,   // Another access to that data.
  SITE_SYNC,    // The barrier or collective.
  SITE_LAUNCH,  // The launch.
} SiteRole;

typedef enum { MEMORY_UNKNOWN, MEMORY_GLOBAL, MEMORY_SHARED } MemorySpace;

// What an access is known to touch. All zeroes says nothing.
typedef struct {
  MemorySpace space;
  const char *variable;
  unsigned parameter; // The kernel's pointer that it goes through, counted from 1.
} SiteMemory;

// A place for the verifier to watch. It lies in the user's code: for a library primitive it is the
// call. Inside a macro it is the macro's use.
typedef struct {
  SiteRole role;
  Span at;
  const char *name;  // The memory involved, as the user wrote it; may be NULL.
  VEC(Span) callers; // The calls that lead here from the kernel, innermost first.
  SiteMemory memory;
} Site;

typedef enum {
  VERDICT_NONE, // The finding has not been through the verifier.
  VERDICT_CONFIRMED,
  VERDICT_NOT_REPRODUCED,
  VERDICT_NOT_REACHED,
  VERDICT_INCONCLUSIVE,
} VerdictStatus;

typedef enum {
  FAULT_NONE,
  FAULT_HANG,
  FAULT_RACE,
  FAULT_LAUNCH_FAILURE,
  FAULT_DIVERGENCE,
  FAULT_EARLY_EXIT,
} FaultKind;

typedef enum { SCHEDULE_NATIVE, SCHEDULE_LOCKSTEP } Schedule;

// A thread, a group of threads or a call that has a part in a fault.
typedef struct {
  const char *name;
  VEC(Note) steps; // In its order.
  size_t focus;    // The step that races or waits.
} Participant;

// A verdict's evidence again, in parts that can be shown beside the source.
typedef struct {
  const char *told;     // The stretch of the evidence that it replaces.
  const char *headline; // NULL if there is no account.
  const char *edge;     // What is missing between the first two participants.
  VEC(Participant) participants;
} Account;

typedef struct {
  VerdictStatus status;
  FaultKind kind;
  Schedule schedule;
  const char *evidence; // For an inconclusive verdict, the reason.
  const char *backend;  // As in Run.
  const char *replay;   // The command that repeats a simulated run; NULL for any other.
  Account account;
} Verdict;

typedef struct {
  const char *rule;
  Severity severity;
  const char *message;
  const char *fix;       // One line; may be NULL.
  Edits edits;           // That make the whole fix; none unless it is safe.
  bool is_latent;        // The rule gave it as a note, whatever severity the user has set since.
  Severity own_severity; // Before the configuration's choice. The JSON does not hold it.
  // If its file tests __CUDA_ARCH__, the highest target for which it was found; else 0.
  unsigned architecture;
  Span at;
  Strings kernels; // The Kernel.name of each kernel that reaches it.
  VEC(Note) notes;
  VEC(Site) sites;
  bool waits_for_lock;       // The loop takes a lock, rather than waiting for a flag.
  bool lock_is_free_at_zero; // Zeroed memory, or the program's own set-up, leaves that lock free.
  Verdict verdict;
} Finding;

typedef enum { PARAMETER_SCALAR, PARAMETER_POINTER, PARAMETER_OTHER } ParameterKind;

typedef struct {
  const char *name, *type;
  ParameterKind kind;
} Parameter;

typedef enum {
#define GAP(name, id, makes_file_partial, advice) GAP_##name,
#include "common/report/gaps.def"
#undef GAP
  GAP_KINDS
} GapKind;

// A place where the analysis gave up.
typedef struct {
  GapKind kind;
  Span at;
  const char *message;
} Gap;

typedef enum { COVERAGE_CHECKED, COVERAGE_PARTLY, COVERAGE_UNCHECKED } CoverageStatus;

typedef struct {
  CoverageStatus status;
  Strings scenarios; // The launches that were run; none if there was nothing to watch.
  VEC(Gap) gaps;
  bool was_simulated; // By the deep tier.
} Coverage;

// One entry for each instantiation.
typedef struct {
  const char *name; // Qualified, without template arguments: "ns::push".
  const char
      *spelling; // What launches it: "ns::push<int, 4>". NULL for an uninstantiated template.
  Span at;       // The whole definition.
  VEC(Parameter) parameters;
  Coverage coverage;
  bool has_coverage;  // False in a report of release 0.1.0.
  Scenarios launches; // One for each of its first shapes.
} Kernel;

typedef enum { FILE_COMPLETE, FILE_PARTIAL, FILE_FAILED } FileStatus;

typedef struct {
  const char *file;
  FileStatus status;
  const char *reason; // Why it is not complete.
  unsigned target;    // The lowest virtual architecture stated, such as 60; 0 if none was.
  bool has_main;
  Strings flags; // What nvcc needs for it, beyond the flags of our command line.
  VEC(Kernel) kernels;
} FileResult;

typedef enum { RUN_FINISHED, RUN_NOT_RUN, RUN_STOPPED, RUN_FAILED } RunStatus;

typedef struct {
  RunStatus status;    // The gravest over all programs.
  const char *reason;  // Why it did not finish.
  bool is_needed;      // There was a finding to judge, or a kernel to watch.
  const char *backend; // NULL until the verifier has run.
  bool exited;         // False if the program was stopped or never started.
  int exit_code;
  unsigned long kernels_launched, kernels_watched;
  unsigned long events;       // That the race detector was given.
  unsigned sampling_level;    // At worst, it saw one address in 2 to this power.
  unsigned long instructions; // That the simulator ran, counted for each thread.
  double seconds;             // Of all runs. This and `instructions` count the repeats too.
} Run;

typedef struct {
  VEC(Finding) findings;
  VEC(FileResult) files;
  Run run;
} Report;

extern const char *const severity_names[SEVERITY_ERROR + 1];
extern const char *const site_role_names[SITE_LAUNCH + 1];
extern const char *const verdict_status_names[VERDICT_INCONCLUSIVE + 1];
extern const char *const fault_kind_names[FAULT_EARLY_EXIT + 1];
extern const char *const schedule_names[SCHEDULE_LOCKSTEP + 1];
extern const char *const parameter_kind_names[PARAMETER_OTHER + 1];
extern const char *const file_status_names[FILE_FAILED + 1];
extern const char *const memory_space_names[MEMORY_SHARED + 1];
extern const char *const run_status_names[RUN_FAILED + 1];

static inline bool run_falls_short(const Run *run) {
  return run->is_needed && run->status != RUN_FINISHED;
}

static inline const char *reason_of(const FileResult *file) {
  return file->reason ? file->reason : "no reason given";
}

// The evidence, with what its account tells at length made short.
const char *headline_of(Arena *arena, const Verdict *verdict);
// Orders findings by file, place and rule.
void sort_findings(Report *report);

#endif
