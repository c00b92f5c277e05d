# shellcheck shell=bash
# Installs what the build lacks, and builds. Sourced by the other scripts.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${CUDALINT_BUILD:-$root/build}
conda_prefix=$root/.deps

export PATH=$PATH:$conda_prefix/bin
export CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$conda_prefix
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# A row is: the test that finds it | its Debian packages | its conda-forge packages.
build_dependencies=(
  'has_program cmake|cmake|cmake'
  'has_program make|make|make'
  'has_program cc|gcc libc6-dev|c-compiler'
  'has_cxx_headers|g++|cxx-compiler'
  'has_libclang|libclang-22-dev libclang-common-22-dev|clangdev=22'
  'has_files include/pcre2.h|libpcre2-dev|pcre2'
  'has_files include/jansson.h|libjansson-dev|jansson'
  'has_files include/yaml.h|libyaml-dev|yaml'
  'has_files include/xxhash.h|libxxhash-dev|xxhash'
  'has_files include/zstd.h|libzstd-dev|zstd'
  'has_files include/lz4.h|liblz4-dev|lz4-c'
)

has_program() {
  command -v "$1" >/dev/null
}

has_module() {
  python3 -c "import $1" 2>/dev/null
}

# Whether one prefix that CMake searches has a match for each of the patterns.
has_files() {
  local prefixes prefix pattern
  IFS=: read -ra prefixes <<<"$CMAKE_PREFIX_PATH:/usr/lib/llvm-22:/usr/local:/usr"
  for prefix in "${prefixes[@]}"; do
    for pattern; do
      compgen -G "$prefix/$pattern" >/dev/null || continue 2
    done
    return 0
  done
  return 1
}

has_cxx_headers() {
  has_files 'include/c++/*/cstdlib' || has_files 'lib/gcc/*/*/include/c++/cstdlib'
}

has_libclang() {
  has_files include/clang-c/Index.h 'lib*/clang/22/include/stddef.h'
}

# Prints the packages for each missing row, a row a line, from the column `debian` or `conda`.
missing_packages() {
  local column=$1 row check debian conda
  shift
  for row; do
    # shellcheck disable=SC2034 # read through $column
    IFS='|' read -r check debian conda <<<"$row"
    $check || echo "${!column}"
  done
}

install_with_apt() {
  local wanted package sudo=() offered=()
  wanted=$(missing_packages debian "$@")
  [[ $wanted ]] && has_program apt-get || return 0
  if ((EUID != 0)); then
    sudo=(sudo)
  fi
  # Without the right to install, conda is still open to the user.
  "${sudo[@]}" apt-get update || return 0
  for package in $wanted; do
    if apt-cache show "$package" &>/dev/null; then
      offered+=("$package")
    fi
  done
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install --yes --no-install-recommends "${offered[@]}"
}

install_with_conda() {
  local wanted client action=create
  read -ra wanted <<<"$(missing_packages conda "$@" | xargs)"
  ((${#wanted[@]})) || return 0
  if [[ -d $conda_prefix/conda-meta ]]; then
    action=install
  fi
  for client in micromamba mamba conda; do
    if has_program "$client"; then
      "$client" "$action" --yes --prefix "$conda_prefix" \
        --override-channels --channel conda-forge "${wanted[@]}"
      return
    fi
  done
}

# Installs those of the rows that are missing, or says how to and exits.
require() {
  install_with_apt "$@"
  install_with_conda "$@"
  [[ $(missing_packages debian "$@") ]] || return 0
  cat >&2 <<END
Some dependencies are missing, and could not be installed. Do one of these, then run this again:
  - Install these Debian packages, or your distribution's equivalents:
      $(missing_packages debian "$@" | xargs)
    Name any prefix other than /usr and /usr/local in CMAKE_PREFIX_PATH.
  - Install micromamba, mamba or conda. This script then takes the rest from conda-forge,
    into $conda_prefix, with no need for root.
END
  exit 2
}

# The arguments are options for CMake.
set_up_and_build() {
  require "${build_dependencies[@]}"
  cmake -S "$root" -B "$build" "$@"
  cmake --build "$build"
}
