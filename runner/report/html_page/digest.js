// Under the verdict, a row for each thing to mend: problems, findings, and red tests that no finding explains.

/** @type {(tone: string, title: HTMLElement, standing: Standing, place: string, source?: Source, message?: string) => HTMLElement} */
function digestRow(tone, title, standing, place, source, message) {
  const code = source?.lines[source.markedLine - source.firstLine]?.trim();
  return make('li', '',
              make('p', 'inline', make('span', `status ${standing.excuse ? 'neutral' : tone}`, title),
                   ...standingBadges(standing), place && make('span', 'quiet place', place)),
              code && make('p', 'clue code mono', code),
              message && make('p', 'clue message mono', message));
}

/** @type {(problem: Problem, position: number) => HTMLElement} */
function problemDigest(problem, position) {
  const title = placeLink({problem: String(position + 1)}, '', problem.title);
  return digestRow(problem.isFailure ? 'failed' : 'incomplete', title, problem, '');
}

/** @type {(finding: Finding) => HTMLElement} */
function findingDigest(finding) {
  return digestRow(finding.advisory ? 'warning' : 'failed', findingLink(finding), finding, findingPlace(finding), finding.source);
}

/** @type {(test: number) => HTMLElement} */
function testDigest(test) {
  const mostLines = 5;
  const {attempts, telling, headline} = tests.detail[test];
  const attempt = attempts[telling ?? -1];
  const message = attempt?.message?.slice(0, 1000) ?? '';
  const [, place = '', assertion = headline] = /^(\S.*?:\d+):\s*([^]*)/.exec(message) ?? [];
  const title = placeLink(placeOfTest(test), '', dotted(`${tests.name[test]} ${tests.status[test]}`, testOrigin(test)));
  return digestRow('failed', title, standingOf(test), shortPath(place), attempt?.source,
                   assertion?.trim().split('\n', mostLines).join('\n'));
}

function showDigest() {
  const rows = [
    ...problems.map((problem, position) => ({rank: standingRank(problem), draw: () => problemDigest(problem, position)})),
    ...findings.map((finding) => ({rank: findingRank(finding), draw: () => findingDigest(finding)})),
    ...run.redWithoutFinding.map((test) => ({rank: standingRank(standingOf(test)), draw: () => testDigest(test)})),
  ].sort((left, right) => left.rank - right.rank);
  if (rows.length === 0) return;
  const list = Object.assign(make('ul', 'card rows'), {id: 'digest', ariaLabel: 'What went wrong'});
  addPaged(byId('overview').appendChild(list), rows, 8, ({draw}) => draw());
}
