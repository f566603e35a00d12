<MatchingTests>
  <TestCase><Name>twin*</Name><SourceInfo><File>a.cpp</File><Line>3</Line></SourceInfo></TestCase>
  <TestCase><Name>Twin &lt;2&gt;</Name><SourceInfo><File>a.cpp</File><Line>4</Line></SourceInfo></TestCase>
</MatchingTests>
