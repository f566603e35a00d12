// Everything about the chosen test.

/** @type {(test: number, attempt: Attempt, position: number) => HTMLElement} */
function attemptView(test, attempt, position) {
  const process = attempt.process ?? tests.process[test];
  const row = processRows.get(process) ?? -1;
  const facts = dotted(formatTime(attempt.seconds ?? tests.micros[test] / 1e6), purposeWords(row), gpuWords(row));
  return make('div', 'stacked attempt',
              make('p', 'inline', make('strong', '', `Attempt ${position + 1}`),
                   badge(statusWords(attempt.status), attempt.status), make('span', 'quiet', facts),
                   processLink(process), logLink(process)),
              attempt.followed !== undefined && make('p', '', 'After the red test ', testLink(attempt.followed)),
              attempt.message && titled('Message', textBlock(attempt.message)),
              sourceView(attempt),
              attempt.output && titled('Output', textBlock(attempt.output)),
              attempt.report && fold('The full report', textBlock(attempt.report)));
}

/** Where they do not fit a page, the red ones come first. @type {(test: number) => Child} */
function attemptsView(test) {
  const pageSize = 10;
  const {attempts} = tests.detail[test];
  /** @type {(position: number) => number} */
  const rank = (position) => (attempts.length > pageSize && RED.includes(attempts[position].status) ? 0 : 1);
  const positions = [...attempts.keys()].sort((left, right) => rank(left) - rank(right));
  const view = make('div', 'stacked');
  addPaged(view, positions, pageSize, (position) => attemptView(test, attempts[position], position));
  return attempts.length > 0 && view;
}

/** The processes that no attempt on the page names. @type {(test: number) => Child} */
function otherProcessesView(test) {
  const shown = new Set(tests.detail[test].attempts.map((attempt) => attempt.process ?? tests.process[test]));
  /** @type {number[]} */
  const others = [];
  forEachRun((row, ran) => ran === test && !shown.has(processes.number[row]) && others.push(processes.number[row]));
  if (others.length === 0) return null;
  const list = make('ul', 'others');
  addPaged(list, others, 8, (process) => make('li', 'inline', processLink(process), logLink(process)));
  return titled(shown.size > 0 ? 'Also ran in' : 'Ran in', list);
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
                   make('p', 'inline', badge(statusWords(status), status), ...standingBadges(standingOf(test)),
                        detail.qualifier && badge(detail.qualifier, 'warning'), make('span', 'quiet', origin))),
              excuseNote(detail.excuse),
              reason && make('p', '', reason),
              blamed.length > 0 && titled('Findings', ...blamed.map((finding) => make('p', '', findingLink(finding)))),
              rerunBox(detail.rerun),
              attemptsView(test),
              otherProcessesView(test),
              ...(detail.deathReports ?? []).map((text) => fold("A death test's report", textBlock(text))));
}
