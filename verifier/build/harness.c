#include "verifier/build/harness.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

enum { DYNAMIC_SHARED = 32 << 10 };

static const char support[] =
    "#include <cstdlib>\n"
    "#include <cstring>\n"
    "#include <type_traits>\n"
    "#include <vector>\n"
    "namespace cudalint_harness {\n"
    "inline void *zeroed(size_t bytes) {\n"
    "  void *memory = nullptr;\n"
    "  if (cudaMalloc(&memory, bytes) || cudaMemset(memory, 0, bytes)) std::exit(2);\n"
    "  return memory;\n"
    "}\n"
    "template <class T> T *filled(size_t count, T value) {\n"
    "  std::vector<T> host(count, value);\n"
    "  void *memory = zeroed(count * sizeof(T));\n"
    "  cudaMemcpy(memory, host.data(), count * sizeof(T), cudaMemcpyHostToDevice);\n"
    "  return static_cast<T *>(memory);\n"
    "}\n"
    "struct Generated {\n"
    "  template <class T> operator T *() const { return (T *)zeroed(64 << 20); }\n"
    "  template <class T, class = typename std::enable_if<std::is_arithmetic<T>::value ||\n"
    "                                                     std::is_enum<T>::value>::type>\n"
    "  operator T() const {\n"
    "    return T(std::is_enum<T>::value ? 0 : std::is_integral<T>::value && sizeof(T) > 1 ? 128 : "
    "1);\n"
    "  }\n"
    "};\n"
    "struct number {\n"
    "  long long value;\n"
    "  template <class T, class = typename std::enable_if<std::is_scalar<T>::value>::type>\n"
    "  operator T() const { return (T)value; }\n"
    "};\n"
    "struct Field { size_t offset, size; long long bits; };\n"
    "struct fields {\n"
    "  std::vector<Field> all;\n"
    "  template <class T> operator T() const {\n"
    "    alignas(T) static char bytes[sizeof(T)];\n"
    "    for (Field field : all) std::memcpy(bytes + field.offset, &field.bits, field.size);\n"
    "    return *reinterpret_cast<T *>(bytes);\n"
    "  }\n"
    "};\n"
    "inline long long buffer() { return (long long)zeroed(64 << 20); }\n"
    "}\n"
    "int main(int, char **cudalint_arguments) {\n"
    "  using cudalint_harness::filled;\n"
    "  const cudalint_harness::Generated _{};\n"
    "  (void)_;\n"
    "  switch (std::atoi(cudalint_arguments[1])) {\n";

// "NAME[<TEMPLATE ARGUMENTS>]<<<SHAPE>>>[(ARGUMENTS)]"
typedef struct {
  const char *name, *head; // `head` ends with the shape.
  const char *arguments;   // With their parentheses; NULL for none or "(...)".
} LaunchOption;

static const char *trimmed(Arena *arena, const char *text, size_t length) {
  for (; length && isspace((unsigned char)*text); length--)
    text++;
  while (length && isspace((unsigned char)text[length - 1]))
    length--;
  return arena_strndup(arena, text, length);
}

static bool parse_launch(Arena *arena, const char *text, LaunchOption *option) {
  const char *opening = strstr(text, "<<<"), *closing = opening ? strstr(opening, ">>>") : NULL;
  if (!closing || strpbrk(text, ";\n\r#"))
    return false;
  closing += strlen(">>>");
  const char *arguments = trimmed(arena, closing, strlen(closing));
  *option =
      (LaunchOption){.name = trimmed(arena, text, strcspn(text, "<")),
                     .head = trimmed(arena, text, (size_t)(closing - text)),
                     .arguments = *arguments && strcmp(arguments, "(...)") != 0 ? arguments : NULL};
  return *option->name &&
         (!*arguments || (arguments[0] == '(' && arguments[strlen(arguments) - 1] == ')'));
}

static const Kernel *kernel_named(const FileResult *file, const char *name) {
  EACH (kernel, file->kernels)
    if (!strcmp(kernel->name, name))
      return kernel;
  return NULL;
}

static const char *with_generated_arguments(Arena *arena, const char *head, const Kernel *kernel) {
  const char *list = "";
  for (size_t i = 0; i < kernel->parameters.count; i++)
    list = arena_printf(arena, "%s%s_", list, i ? ", " : "");
  return arena_printf(arena, "%s(%s)", head, list);
}

// The buffers are zeroed and of one size, so strides are as small as the other sizes.
static int64_t harness_number(const Scenario *scenario, const Argument *argument) {
  unsigned size = scenario->block[0] * scenario->block[1] * scenario->block[2];
  return argument->role == ARGUMENT_IS_STRIDE
             ? size
             : number_for_argument(scenario, argument, size, false);
}

static const char *record_argument(Arena *arena, const Scenario *scenario, unsigned parameter) {
  const char *list = "";
  EACH (field, scenario->arguments) {
    const char *bits = is_pointer_argument(field) ? "cudalint_harness::buffer()"
                       : field->role != ARGUMENT_IS_REAL
                           ? arena_printf(arena, "%" PRId64, harness_number(scenario, field))
                       : field->size == sizeof(float) ? "0x3f800000"
                                                      : "0x3ff0000000000000";
    if (field->parameter == parameter && field->size && field->size <= sizeof(int64_t))
      list = arena_printf(arena, "%s%s{%u, %u, %s}", list, *list ? ", " : "", field->offset,
                          field->size, bits);
  }
  return arena_printf(arena, "cudalint_harness::fields{std::vector<cudalint_harness::Field>{%s}}",
                      list);
}

// With `is_code`, as C++; else as the user would give it to --launch.
static const char *scenario_argument(Arena *arena, const Kernel *kernel, const Scenario *scenario,
                                     unsigned parameter, bool is_code) {
  if (kernel->parameters.items[parameter].kind == PARAMETER_OTHER && kernel->spelling)
    return is_code ? record_argument(arena, scenario, parameter) : "{...}";
  EACH (argument, scenario->arguments)
    if (argument->parameter == parameter && argument->role <= ARGUMENT_IS_MODE)
      return arena_printf(arena, is_code ? "cudalint_harness::number{%" PRId64 "}" : "%" PRId64,
                          harness_number(scenario, argument));
  return "_";
}

static const char *scenario_launch(Arena *arena, const Kernel *kernel, const Scenario *scenario,
                                   bool is_code) {
  const char *head = describe_shape(arena, scenario->spelling, scenario->grid, scenario->block),
             *list = "";
  if (scenario->uses_dynamic_shared)
    head = arena_printf(arena, "%.*s, %d>>>", (int)(strlen(head) - strlen(">>>")), head,
                        DYNAMIC_SHARED);
  for (unsigned i = 0; i < kernel->parameters.count; i++)
    list = arena_printf(arena, "%s%s%s", list, i ? ", " : "",
                        scenario_argument(arena, kernel, scenario, i, is_code));
  return arena_printf(arena, "%s(%s)", head, list);
}

// A report of release 0.1.0 has no scenarios.
static Scenario scenario_of(const Kernel *kernel) {
  enum { LEAST_BLOCKS = 2, USUAL_THREADS = 64 };
  Scenario scenario = kernel->launches.count
                          ? kernel->launches.items[0]
                          : (Scenario){kernel->spelling, .grid = {1, 1, 1},
                                       .block = {USUAL_THREADS, 1, 1}, .uses_dynamic_shared = true};
  if (!scenario.knows_grid && scenario.grid[0] < LEAST_BLOCKS)
    scenario.grid[0] = LEAST_BLOCKS;
  return scenario;
}

static bool has_generated_argument(const char *launch) {
  return !fnmatch("*>>>*[!_[:alnum:]]_[!_[:alnum:]]*", launch, 0);
}

const char *check_launch_option(Arena *arena, const char *option, const Report *report) {
  LaunchOption parsed;
  if (!parse_launch(arena, option, &parsed))
    return arena_printf(arena, "--launch takes KERNEL<<<BLOCKS, THREADS>>>(ARGUMENTS), not '%s'",
                        option);
  size_t mains = 0;
  bool is_known = false;
  EACH (file, report->files) {
    mains += file->has_main;
    is_known |= !file->has_main && kernel_named(file, parsed.name);
  }
  if (mains == 1)
    return "--launch is for files that have no main; this program launches its own kernels";
  return is_known
             ? NULL
             : arena_printf(arena, "--launch names '%s', which is no kernel of a file without main",
                            parsed.name);
}

bool launch_reaches(const HarnessLaunch *launch, const Finding *finding) {
  EACH (name, finding->kernels)
    if (!strcmp(*name, launch->kernel->name))
      return true;
  return false;
}

static bool is_flagged(const Kernel *kernel, const Report *report) {
  EACH (finding, report->findings)
    if (launch_reaches(&(HarnessLaunch){.kernel = kernel}, finding))
      return true;
  return false;
}

HarnessLaunches choose_launches(Arena *arena, const FileResult *file, const Report *report,
                                Strings options, bool wants_all) {
  HarnessLaunches launches = {0};
  EACH (text, options) {
    LaunchOption option;
    const Kernel *kernel =
        parse_launch(arena, *text, &option) ? kernel_named(file, option.name) : NULL;
    if (!kernel)
      continue;
    const char *launch = option.arguments
                             ? arena_printf(arena, "%s%s", option.head, option.arguments)
                             : with_generated_arguments(arena, option.head, kernel);
    PUSH(arena, launches,
         (HarnessLaunch){kernel, launch, launch,
                         has_generated_argument(launch) ? INPUTS_IN_GIVEN_SHAPE : INPUTS_GIVEN});
  }
  size_t given = launches.count;
  EACH (kernel, file->kernels) {
    bool is_given = false;
    for (size_t i = 0; i < given; i++)
      is_given |= !strcmp(launches.items[i].kernel->name, kernel->name);
    Scenario scenario = scenario_of(kernel);
    if (!is_given && scenario.spelling &&
        (is_flagged(kernel, report) || (wants_all && !given && kernel->spelling)))
      PUSH(arena, launches,
           (HarnessLaunch){kernel, scenario_launch(arena, kernel, &scenario, false),
                           scenario_launch(arena, kernel, &scenario, true), INPUTS_MADE_UP});
  }
  return launches;
}

const char *why_not_driven(Arena *arena, const FileResult *file, const Finding *finding) {
  const Kernel *kernel = NULL;
  EACH (name, finding->kernels)
    kernel = kernel ? kernel : kernel_named(file, *name);
  if (!kernel)
    return "the file has no main, and no kernel in it reaches this code; use --run";
  return arena_printf(arena, "nothing instantiates '%s'; give its template arguments with --launch",
                      kernel->name);
}

const char *harness_source(Arena *arena, HarnessLaunches launches) {
  const char *text = support;
  for (size_t i = 0; i < launches.count; i++)
    text = arena_printf(arena, "%s  case %zu: %s; break;\n", text, i, launches.items[i].code);
  return arena_printf(arena, "%s  }\n  return cudaGetLastError() || cudaDeviceSynchronize();\n}\n",
                      text);
}
