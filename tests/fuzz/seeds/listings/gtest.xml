<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="3" name="AllTests">
  <testsuite name="Sizes/Gemm" tests="3">
    <testcase name="Split/a-b" value_param="&quot;a&quot;" file="gemm.cpp" line="7" />
    <testcase name="Split/a:b" result="skipped" file="gemm.cpp" line="7" />
    <testcase name="DISABLED_Whole" file="gemm.cpp" line="9" />
  </testsuite>
</testsuites>
