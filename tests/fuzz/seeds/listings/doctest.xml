<doctest binary="t" version="2.4.9">
  <TestCase name="twin" filename="a.cpp" line="3" skipped="false"/>
  <TestCase name="twin" filename="a.cpp" line="3" skipped="false"/>
  <TestCase name="twin #2" filename="a.cpp" line="4" skipped="true"/>
  <TestCase name="" filename="a.cpp" line="5"/>
</doctest>
