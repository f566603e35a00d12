name: sanrun
description: Runs sanitized C++ and GPU tests, or merges their shards, and shows each finding at its source line

inputs:
  command:
    description: run or merge
    default: run
  arguments:
    description: Flags and operands, in words that may be quoted. Nothing in them is expanded
    default: ""
  folders:
    description: For merge, a pattern of result folders on each line
    default: ""
  out:
    description: The result folder
    default: sanrun-out
  tarball:
    description: A sanrun tarball to use. Without one, the sanrun on PATH is used, or else one is built
    default: ""
  artifact:
    description: Upload the result folder under this name, whatever the verdict
    default: ""
  annotate:
    description: Write annotations and the step summary; true or false
    default: "true"
  fail:
    description: Fail the step if the verdict is not passed; true or false
    default: "true"

outputs:
  verdict:
    description: passed, failed or incomplete, as it gates; error for a wrong command
    value: ${{ steps.sanrun.outputs.verdict }}
  exit-code:
    description: The exit code of sanrun
    value: ${{ steps.sanrun.outputs.exit-code }}
  folder:
    description: The result folder's absolute path; empty if no result was written
    value: ${{ steps.sanrun.outputs.folder }}

# Inputs reach the scripts only as variables, so no text in them is ever run.
runs:
  using: composite
  steps:
    - id: find
      name: Find sanrun
      shell: bash
      env:
        INPUT_TARBALL: ${{ inputs.tarball }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action/find.sh"
    - id: sanrun
      name: Run sanrun
      shell: bash
      env:
        INPUT_PROGRAM: ${{ steps.find.outputs.program }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_FOLDERS: ${{ inputs.folders }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_ANNOTATE: ${{ inputs.annotate }}
        INPUT_FAIL: ${{ inputs.fail }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action/run.sh"
    - name: Upload the results
      if: always() && inputs.artifact != '' && steps.sanrun.outputs.folder != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.sanrun.outputs.folder }}
        overwrite: true
