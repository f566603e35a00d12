# Plans shards by the timings of main, runs them on GPU machines, and gates on what is new since main.
# The action is in a submodule at third_party/sanrun, and sanrun is installed on the GPU machines.
name: Sanitizers on GPUs

on:
  pull_request:
  push:
    branches: [main]
  # Started by hand on main, it accepts the failures that it finds as the baseline.
  workflow_dispatch:

permissions:
  contents: read

jobs:
  plan:
    runs-on: [self-hosted, linux]
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
      timings: ${{ steps.plan.outputs.timings }}
      baseline: ${{ steps.plan.outputs.baseline }}
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          cmake -B build -DCMAKE_CXX_FLAGS="-g -fsanitize=address -fno-omit-frame-pointer -fno-optimize-sibling-calls"
          cmake --build build -j "$(nproc)"
      # Restored here alone: jobs that each read the cache could get different timings.
      - uses: actions/cache/restore@v4
        with:
          path: baseline
          key: sanrun-main-${{ github.run_id }}
          restore-keys: sanrun-main-
      - id: plan
        name: Plan
        run: |
          mkdir -p baseline
          size=(--shards 4)
          if [[ -f baseline/timings.json ]]; then
            size=(--timings baseline --target-time 20m)
            printf '%s\n' 'timings=--timings baseline' 'baseline=--baseline baseline' >>"$GITHUB_OUTPUT"
          fi
          matrix=$(sanrun plan "${size[@]}" --format github build/gemm-test)
          echo "matrix=$matrix" >>"$GITHUB_OUTPUT"
          # An artifact loses the permission to execute; a tar file keeps it.
          tar -cf inputs.tar build baseline
      - uses: actions/upload-artifact@v4
        with:
          name: inputs
          path: inputs.tar

  test:
    needs: plan
    runs-on: [self-hosted, linux]
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/download-artifact@v4
        with:
          name: inputs
      - run: tar -xf inputs.tar
      - uses: ./third_party/sanrun
        with:
          arguments: >-
            --shard ${{ matrix.shard }} ${{ needs.plan.outputs.timings }}
            --require gpu,asan --run-timeout 40m build/gemm-test
          artifact: shard-${{ matrix.index }}
          # The merge job speaks for all shards.
          annotate: false
          fail: false

  # Make this job the required check. It always runs, because GitHub counts a skipped check as passed.
  merge:
    needs: [plan, test]
    if: always()
    runs-on: [self-hosted, linux]
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/download-artifact@v4
        with:
          name: inputs
      - run: tar -xf inputs.tar baseline
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - id: merge
        uses: ./third_party/sanrun
        with:
          command: merge
          folders: shards/*
          arguments: ${{ needs.plan.outputs.baseline }}
          artifact: sanrun-results
          fail: ${{ github.event_name != 'workflow_dispatch' }}
      # The findings of an incomplete run would close the alerts of the tests that it missed.
      - if: always() && contains(fromJSON('["passed", "failed"]'), steps.merge.outputs.verdict)
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.merge.outputs.folder }}/findings.sarif
          category: sanrun
      # A push that failed has stopped by now, so a new failure gates until it is mended.
      - id: keep
        if: github.ref == 'refs/heads/main' && steps.merge.outputs.verdict != 'incomplete'
        run: rm -rf baseline && cp -r sanrun-out baseline
      - if: steps.keep.outcome == 'success'
        uses: actions/cache/save@v4
        with:
          path: baseline
          key: sanrun-main-${{ github.run_id }}
