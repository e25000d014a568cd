name: opencudart check
description: Run a command's CUDA kernels with no GPU, and find races, overruns and uninitialised values

inputs:
  package:
    description: The path or URL of opencudart's wheel
    required: true
  command:
    description: What to run, as a line for bash
    required: true
  flags:
    description: More flags for `opencudart check`, such as `--devices 2`
    default: ""
  artifact:
    description: The name of the artifact that holds the kernels' coverage and the findings
    default: opencudart

runs:
  using: composite
  steps:
    # The inputs go through variables, so that the shell never reads them as part of a script.
    - name: Install opencudart
      shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
      run: |
        python3 -m venv "$RUNNER_TEMP/opencudart"
        "$RUNNER_TEMP/opencudart/bin/pip" install --quiet --no-deps -- "$PACKAGE"
    - name: Check
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        FLAGS: ${{ inputs.flags }}
      run: |
        python3 "$GITHUB_ACTION_PATH/packaging/action/check.py" "$RUNNER_TEMP/opencudart/bin/opencudart" \
          "$RUNNER_TEMP/opencudart-results" --flags="$FLAGS" --command="$COMMAND"
    - name: Keep the results
      if: always()
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/opencudart-results
