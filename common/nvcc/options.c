#include "common/nvcc/options.h"

#include "common/base/arena.h"
#include "common/base/text.h"

#include <fnmatch.h>

// With those of clang that say the same.
static const ValueFlag value_flags[] = {
    {"-I", "--include-path", FLAG_FOLDER},
    {"-iquote", "-iquote", FLAG_FOLDER},
    {"-isystem", "--system-include", FLAG_SYSTEM_FOLDER},
    {"-idirafter", "-idirafter", FLAG_SYSTEM_FOLDER},
    {"-D", "--define-macro", FLAG_DEFINITION},
    {"-U", "--undefine-macro", FLAG_DEFINITION},
    {"-include-pch", "-include-pch", FLAG_OUTPUT},
    {"-include", "--pre-include", FLAG_FORCED_INCLUDE},
    {"-std", "--std", FLAG_STANDARD},
    {"-arch", "--gpu-architecture", FLAG_ARCH},
    {"--cuda-gpu-arch", "--offload-arch", FLAG_ARCH},
    {"-gencode", "--generate-code", FLAG_GENCODE},
    {"-Xcompiler", "--compiler-options", FLAG_HOST},
    {"-optf", "--options-file", FLAG_RESPONSE_FILE},
    {"-x", "--x", FLAG_LANGUAGE},
    {"-rdc", "--relocatable-device-code", FLAG_RELOCATION},
    {"-ccbin", "--compiler-bindir", FLAG_PROGRAM},
    {"-ldir", "--libdevice-directory", FLAG_PROGRAM},
    {"-L", "--library-path", FLAG_LIBRARY},
    {"-l", "--library", FLAG_LIBRARY},
    {"-O", "--optimize", FLAG_BUILD},
    {"-Ofc", "--Ofast-compile", FLAG_BUILD},
    {"-Xlinker", "--linker-options", FLAG_BUILD},
    {"-Xptxas", "--ptxas-options", FLAG_BUILD},
    {"-Xnvlink", "--nvlink-options", FLAG_BUILD},
    {"-Xcudafe", "--Xcudafe", FLAG_BUILD},
    {"-Xcicc", "--Xcicc", FLAG_BUILD},
    {"-Xfatbin", "--Xfatbin", FLAG_BUILD},
    {"-cudadevrt", "--cudadevrt", FLAG_BUILD},
    {"-default-stream", "--default-stream", FLAG_BUILD},
    {"-device-entity-has-hidden-visibility", "--device-entity-has-hidden-visibility", FLAG_BUILD},
    {"-device-stack-protector", "--device-stack-protector", FLAG_BUILD},
    {"-diag-suppress", "--diag-suppress", FLAG_BUILD},
    {"-diag-warn", "--diag-warn", FLAG_BUILD},
    {"-dopt", "--dopt", FLAG_BUILD},
    {"-fmad", "--fmad", FLAG_BUILD},
    {"-ftemplate-depth", "--ftemplate-depth", FLAG_BUILD},
    {"-ftz", "--ftz", FLAG_BUILD},
    {"-jtd", "--jump-table-density", FLAG_BUILD},
    {"-m", "--machine", FLAG_BUILD},
    {"-maxrregcount", "--maxrregcount", FLAG_BUILD},
    {"-prec-div", "--prec-div", FLAG_BUILD},
    {"-prec-sqrt", "--prec-sqrt", FLAG_BUILD},
    {"-static-global-template-stub", "--static-global-template-stub", FLAG_BUILD},
    {"-target-dir", "--target-directory", FLAG_BUILD},
    {"-o", "--output-file", FLAG_OUTPUT},
    {"-odir", "--output-directory", FLAG_OUTPUT},
    {"-MF", "--dependency-output", FLAG_OUTPUT},
    {"-MT", "--dependency-target-name", FLAG_OUTPUT},
    {"-Xarchive", "--archive-options", FLAG_OUTPUT},
    {"-Xclang", "-mllvm", FLAG_OUTPUT},
    {"-arbin", "--archiver-binary", FLAG_OUTPUT},
    {"-brief-diag", "--brief-diagnostics", FLAG_OUTPUT},
    {"-code", "--gpu-code", FLAG_OUTPUT},
    {"-compress-mode", "--compress-mode", FLAG_OUTPUT},
    {"-cudart", "--cudart", FLAG_OUTPUT},
    {"-diag-error", "--diag-error", FLAG_OUTPUT},
    {"-fdevice-time-trace", "--fdevice-time-trace", FLAG_OUTPUT},
    {"-frandom-seed", "--frandom-seed", FLAG_OUTPUT},
    {"-ftemplate-backtrace-limit", "--ftemplate-backtrace-limit", FLAG_OUTPUT},
    {"-hls", "--host-linker-script", FLAG_OUTPUT},
    {"-keep-dir", "--keep-dir", FLAG_OUTPUT},
    {"-opt-info", "--optimization-info", FLAG_OUTPUT},
    {"-run-args", "--run-args", FLAG_OUTPUT},
    {"-sanitize", "--sanitize", FLAG_OUTPUT},
    {"-split-compile", "--split-compile", FLAG_OUTPUT},
    {"-split-compile-extended", "--split-compile-extended", FLAG_OUTPUT},
    {"-t", "--threads", FLAG_OUTPUT},
    {"-time", "--time", FLAG_OUTPUT},
};

const ValueFlag *match_flag(const char *word, const char **value) {
  for (const ValueFlag *flag = value_flags; flag < value_flags + COUNT_OF(value_flags); flag++) {
    const char *rest = after_prefix(word, flag->long_name);
    bool may_be_joined = (!rest || flag->long_name[1] != '-') &&
                         (flag->kind < FLAG_STANDARD || flag->kind == FLAG_LIBRARY);
    rest = rest ? rest : after_prefix(word, flag->short_name);
    // Some switches would pass for -l with a joined value.
    if (rest && (!*rest || *rest == '=' || (may_be_joined && !is_output_switch(word)))) {
      *value = *rest ? rest + (*rest == '=') : NULL;
      return flag;
    }
  }
  return NULL;
}

bool nvcc_flag_takes_next_word(const char *word) {
  const char *value = NULL;
  return match_flag(word, &value) && !value;
}

bool is_source_flag(const char *word) {
  const char *value = NULL;
  const ValueFlag *flag = match_flag(word, &value);
  return flag && flag->kind < FLAG_LIBRARY;
}

bool is_build_switch(const char *word) {
  return !fnmatch("-?(-)@(G|device-debug|g|debug|O[0-3]|m64|use_fast_math|restrict|"
                  "?(expt-)extended-lambda|expt-relaxed-constexpr|extra-device-vectorization|"
                  "allow-unsupported-compiler|noeh|no-exceptions|nohd*|no-host-device-*|"
                  "no-align-double|keep-device-functions|ewp|extensible-whole-program)",
                  word, FNM_EXTMATCH);
}

bool is_output_switch(const char *word) {
  return !fnmatch("-?(-)@(c|compile|dw|device-w|dlink|device-link|nodlink|no-device-link|link|lib|"
                  "shared|run|cuda|cubin|fatbin|ptx|optix-ir|ltoir|E|preprocess|M|MM|MD|MMD|MP|"
                  "generate-*dependenc*|lineinfo|generate-line-info|src-in-ptx|source-in-ptx|"
                  "dlto|lto|dlink-time-opt|gen-opt-lto|keep|save-temps|objtemp|objdir-as-tempdir|"
                  "pg|profile|dryrun|v|verbose|t+([0-9])|jobserver|res-usage|resource-usage|"
                  "no-compress|w|disable-warnings|W[!l]*|?(no-)err-no|?(no-)display-error-number|"
                  "forward-unknown-*|use-local-env|lcudart?(_static))",
                  word, FNM_EXTMATCH);
}

bool is_host_switch(const char *word) {
  return !fnmatch("-@([fmgO]*|Wl,*|pthread|pipe|pedantic*|rdynamic)", word, FNM_EXTMATCH);
}
