#!/usr/bin/python3
"""Lists LISTED_TESTS tests (five million) as a stripped rocblas-test does: 640 bytes of XML and 360 printed for each.

/usr/bin/time -v sanrun plan --shards 8 --framework gtest tests/bench/long_listing.py
"""

import os
import sys

TESTS_PER_SUITE = 1000
SOURCE = "./clients/gtest/blas3/gemm_strided_batched_gtest.cpp"
NAME = "blas3_tensile/pre_checkin_gemm_strided_batched_f32_r_NT_128_128_64_1_128_128_0_128_{}"
PARAMETER = ("{ function: gemm_strided_batched, M: 128, N: 128, K: 64, lda: 128, ldb: 128 }, " * 6)[:450]


def main() -> None:
    suites = [f"_/gemm_{index}" for index in range(int(os.environ.get("LISTED_TESTS", "5000000")) // TESTS_PER_SUITE)]
    names = [NAME.format(index) for index in range(TESTS_PER_SUITE)]
    printed = "".join(f"  {name}  # GetParam() = {PARAMETER[:250]}...\n" for name in names).encode()
    for suite in suites:
        sys.stdout.buffer.writelines([f"{suite}.\n".encode(), printed])
    cases = "".join(f'    <testcase name="{name}" value_param="{PARAMETER}" file="{SOURCE}" line="173" />\n' for name in names)
    for path in (word.partition(":")[2] for word in sys.argv if word.startswith("--gtest_output=xml:")):
        with open(path, "w") as xml:
            xml.write('<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="AllTests">\n')
            for suite in suites:
                xml.write(f'  <testsuite name="{suite}" tests="{TESTS_PER_SUITE}">\n{cases}  </testsuite>\n')
            xml.write("</testsuites>\n")


if __name__ == "__main__":
    main()
