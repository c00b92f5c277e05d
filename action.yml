name: cudalint
description: Finds synchronisation bugs in CUDA C++, and annotates the pull request.
inputs:
  args:
    description: The paths and options, quoted as in a shell. Nothing in them is expanded.
    default: .
  mode:
    description: lint, deep or verify. The last two take nvcc from PyPI if the runner has none.
    default: lint
  sarif:
    description: A file to write the findings to as SARIF as well.
    default: ""
  upload-sarif:
    description: Whether to send that file to code scanning, which needs security-events write.
    default: "false"
runs:
  using: composite
  steps:
    - id: version
      shell: bash
      env:
        MODE: ${{ inputs.mode }}
      run: |
        [[ $MODE =~ ^(lint|deep|verify)$ ]] || { echo "mode must be lint, deep or verify" >&2; exit 2; }
        if [[ $MODE != lint ]] && ! command -v nvcc; then
          packages=$RUNNER_TEMP/cudalint-toolkit
          python3 -m pip install --quiet --target "$packages" 'cuda-toolkit[nvcc,cudart,cccl]==13.0.*'
          echo "CMAKE_PREFIX_PATH=$packages${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}" >>"$GITHUB_ENV"
          echo "$packages/nvidia/cu13/bin" >>"$GITHUB_PATH"
        fi
        cd "$GITHUB_ACTION_PATH"
        hash=$(find CMakeLists.txt cmake analyzer cli common rules verifier -type f -print0 |
          sort -z | xargs -0 cat /etc/os-release | sha256sum)
        echo "hash=${hash%% *}-$MODE" >>"$GITHUB_OUTPUT"
    # actions/cache itself saves nothing once a step has failed, as the lint does on a finding.
    - id: build
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/cudalint
        key: cudalint-${{ runner.arch }}-${{ steps.version.outputs.hash }}
    - id: results
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/cudalint-cache
        key: cudalint-cache-${{ steps.version.outputs.hash }}-${{ github.job }}-${{ github.sha }}
        restore-keys: cudalint-cache-${{ steps.version.outputs.hash }}-${{ github.job }}-
    - shell: bash
      run: |
        [[ -x $RUNNER_TEMP/cudalint/bin/cudalint ]] ||
          CUDALINT_BUILD=$RUNNER_TEMP/cudalint-build "$GITHUB_ACTION_PATH/scripts/install" "$RUNNER_TEMP/cudalint"
        echo "$RUNNER_TEMP/cudalint/bin" >>"$GITHUB_PATH"
    - if: steps.build.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/cudalint
        key: ${{ steps.build.outputs.cache-primary-key }}
    - id: lint
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
        MODE: ${{ inputs.mode }}
        SARIF: ${{ inputs.sarif }}
      run: |
        export XDG_CACHE_HOME=$RUNNER_TEMP/cudalint-cache
        mapfile -d '' words < <(xargs --no-run-if-empty printf '%s\0' <<<"$ARGS")
        case $MODE in
          deep) mode=(--deep) ;;
          verify) mode=(verify) ;;
        esac
        cudalint "${mode[@]}" --format github ${SARIF:+--sarif "$SARIF"} "${words[@]}"
    - if: ${{ !cancelled() && steps.lint.outcome != 'skipped' && steps.results.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/cudalint-cache
        key: ${{ steps.results.outputs.cache-primary-key }}
    - if: ${{ !cancelled() && steps.lint.outcome != 'skipped' && inputs.upload-sarif == 'true' }}
      uses: github/codeql-action/upload-sarif@v3
      with:
        sarif_file: ${{ inputs.sarif }}
