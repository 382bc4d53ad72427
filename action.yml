name: catscan
description: Fails on conflicting Objective-C categories and broken swizzles, and writes the findings to the job summary
inputs:
  path:
    description: The app, .ipa, framework or library to check
    required: true
  baseline:
    description: A baseline of accepted findings
    default: ''
  snapshot:
    description: A snapshot or an older build. If it is given, a change in behaviour fails too
    default: ''
  arguments:
    description: More arguments for `catscan check`, one on each line
    default: ''
  repository:
    description: The OWNER/REPOSITORY whose release has the program. Without it, catscan must be on the PATH
    default: ''
  version:
    description: That release's tag. Without it, the latest
    default: ''
  token:
    description: The token for the download
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - name: Install catscan
      if: inputs.repository != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action/install.sh"'
      env:
        REPOSITORY: ${{ inputs.repository }}
        VERSION: ${{ inputs.version }}
        GH_TOKEN: ${{ inputs.token }}
    - name: Check
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action/gate.sh"'
      env:
        PRODUCT: ${{ inputs.path }}
        BASELINE: ${{ inputs.baseline }}
        SNAPSHOT: ${{ inputs.snapshot }}
        ARGUMENTS: ${{ inputs.arguments }}
