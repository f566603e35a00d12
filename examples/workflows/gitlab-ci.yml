# For .gitlab-ci.yml: four shards and one verdict. The runners have sanrun on their PATH.
stages: [build, test, merge]

build:
  stage: build
  script:
    - cmake -B build -DCMAKE_CXX_FLAGS="-g -fsanitize=address -fno-omit-frame-pointer -fno-optimize-sibling-calls"
    - cmake --build build -j "$(nproc)"
  artifacts:
    paths: [build]

test:
  stage: test
  tags: [gpu]
  parallel: 4
  timeout: 45m
  script:
    - sanrun run --shard auto --require gpu,asan --run-timeout 40m --out "shards/$CI_NODE_INDEX" build/gemm-test
  # The merge job speaks for all shards.
  allow_failure: true
  artifacts:
    when: always
    paths: [shards]

merge:
  stage: merge
  when: always
  dependencies: [test]
  script:
    - sanrun merge shards/* --out sanrun-out
  artifacts:
    when: always
    paths: [sanrun-out]
    reports:
      junit: sanrun-out/junit*.xml
