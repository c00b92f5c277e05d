name: cudalint
description: Finds synchronisation bugs in CUDA C++, and annotates the pull request.
inputs:
  args:
    description: The paths and options, quoted as in a shell. Nothing in them is expanded.
    default: .
  sarif:
    description: A file to write the findings to as SARIF as well.
    default: ""
runs:
  using: composite
  steps:
    - id: version
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find CMakeLists.txt cmake analyzer cli common rules verifier -type f -print0 |
          sort -z | xargs -0 cat /etc/os-release | sha256sum)
        echo "hash=${hash%% *}" >>"$GITHUB_OUTPUT"
    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/cudalint
        key: cudalint-${{ runner.arch }}-${{ steps.version.outputs.hash }}
    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/cudalint-cache
        key: cudalint-cache-${{ steps.version.outputs.hash }}-${{ github.job }}-${{ github.sha }}
        restore-keys: cudalint-cache-${{ steps.version.outputs.hash }}-${{ github.job }}-
    - shell: bash
      run: |
        [[ -x $RUNNER_TEMP/cudalint/bin/cudalint ]] ||
          CUDALINT_BUILD=$RUNNER_TEMP/cudalint-build "$GITHUB_ACTION_PATH/scripts/install" "$RUNNER_TEMP/cudalint"
        echo "$RUNNER_TEMP/cudalint/bin" >>"$GITHUB_PATH"
    - shell: bash
      env:
        ARGS: ${{ inputs.args }}
        SARIF: ${{ inputs.sarif }}
      run: |
        export XDG_CACHE_HOME=$RUNNER_TEMP/cudalint-cache
        mapfile -d '' words < <(xargs --no-run-if-empty printf '%s\0' <<<"$ARGS")
        if [[ $SARIF ]]; then
          cudalint --format sarif "${words[@]}" >"$SARIF" || (($? == 1))
        fi
        cudalint --format github "${words[@]}"
