// Everything about the chosen test.

/** @type {(test: number, attempt: Attempt, position: number) => HTMLElement} */
function attemptView(test, attempt, position) {
  const process = attempt.process ?? tests.process[test];
  const row = processRows.get(process) ?? -1;
  const facts = dotted(formatTime(attempt.seconds ?? tests.micros[test] / 1e6), purposeWords(row), gpuWords(row));
  return make('div', 'stacked attempt',
              make('p', 'inline', make('strong', '', `Attempt ${position + 1}`),
                   badge(statusWords(attempt.status), attempt.status), make('span', 'quiet', facts), logLink(process)),
              attempt.followed !== undefined && make('p', '', 'After the red test ', testLink(attempt.followed)),
              attempt.message && titled('Message', textBlock(attempt.message)),
              attempt.output && titled('Output', textBlock(attempt.output)),
              attempt.report && fold('The full report', textBlock(attempt.report)));
}

/** @type {(test: number) => HTMLElement} */
function testView(test) {
  const detail = tests.detail[test];
  const status = tests.status[test];
  const shard = run.shards[tests.shard[test]];
  const origin = dotted(run.binaries[tests.binary[test]], shard.arch, run.shards.length > 1 && `shard ${shard.index}`);
  const blamed = (detail.findings ?? []).flatMap((id) => findingsById.get(id) ?? []);
  const reason = detail.reason ?? (status === 'not-run' && detail.headline);
  return make('div', 'stacked',
              make('div', '', make('h3', '', tests.name[test]),
                   make('p', 'inline', badge(statusWords(status), status), ...standingBadges(detail),
                        detail.qualifier && badge(detail.qualifier, 'warning'), make('span', 'quiet', origin))),
              excuseNote(detail.excuse),
              reason && make('p', '', reason),
              blamed.length > 0 && titled('Findings', ...blamed.map((finding) => make('p', '', findingLink(finding)))),
              rerunBox(detail.rerun),
              ...detail.attempts.map((attempt, position) => attemptView(test, attempt, position)),
              detail.attempts.length === 0 && logLink(tests.process[test]),
              ...(detail.deathReports ?? []).map((text) => fold("A death test's report", textBlock(text))));
}
