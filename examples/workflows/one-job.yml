# One job builds and runs the tests. The action is in a submodule at third_party/sanrun.
name: Sanitizers

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - name: Build
        run: |
          cmake -B build -DCMAKE_CXX_FLAGS="-g -fsanitize=address,undefined -fno-omit-frame-pointer -fno-optimize-sibling-calls"
          cmake --build build -j "$(nproc)"
      - uses: ./third_party/sanrun
        with:
          arguments: --require asan --run-timeout 30m build/gemm-test
          artifact: sanrun-results
