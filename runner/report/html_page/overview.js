// The top of the page: the verdict, what ran, and how many tests have each status.

/** A link to the list, with only that filter. @type {(filter: Address, classes: string, label: string) => HTMLElement} */
function filterLink(filter, classes, label) {
  return placeLink({section: 'tests', ...noFilters(), ...filter}, `link ${classes}`, label);
}

/** @type {(state: string, tone: string) => HTMLElement} */
function baselineCount(state, tone) {
  const red = tests.baseline.filter((baseline) => baseline === state).length;
  const bugs = findings.filter((finding) => finding.baseline === state);
  const [ofTests, ofFindings] = [countOf(red, 'test'), countOf(bugs.length, 'finding')];
  return make('span', '', badge(state, tone), ' ', red > 0 ? filterLink({baseline: state}, '', ofTests) : ofTests, ', ',
              bugs.length > 0 ? findingLink(bugs[0], ofFindings) : ofFindings);
}

/** @returns {HTMLElement} */
function baselineCounts() {
  const {tests: mended, findings: gone} = run.fixed;
  const words = `${countOf(mended.length, 'test')}, ${countOf(gone.length, 'finding')}`;
  const fixed = make('span', '', badge('fixed', 'passed'), ' ',
                     mended.length + gone.length > 0 ? placeLink({section: 'fixed'}, '', words) : words);
  return make('div', 'baseline inline', baselineCount('new', 'failed'), baselineCount('known', 'warning'), fixed);
}

/** @type {(tone: string, count: number) => Child} */
function shareBar(tone, count) {
  const share = make('span', tone);
  share.style.flex = `${count} 0 0`;
  return count > 0 && share;
}

function showOverview() {
  const subject = run.suite || (binaryNames.length > 3 ? `${binaryNames.length} binaries` : binaryNames.join(', '));
  document.title = dotted(`${run.verdicts.join(' and ')}: ${subject}`, 'sanrun');
  const verdicts = run.verdicts.map((word, position) => make('span', `gate ${word}`, position > 0 && ' and ', word));
  const present = STATUSES.filter((status) => statusCounts[status] > 0);
  const counts = present.map(
      (status) => filterLink({status}, `status ${status}`, `${numberFormat.format(statusCounts[status])} ${statusWords(status)}`));
  const facts = dotted(run.share, archNames.join(', '), ...run.choices,
                       `${countOf(processes.number.length, 'process', 'processes')} in ${formatTime(run.seconds)}`,
                       `exit code ${run.exitCode}`);
  fill(byId('overview'), [
    make('h1', '', make('span', 'verdict', ...verdicts), ' ', subject),
    make('p', 'quiet sentence', facts),
    make('div', 'shares', shareBar('incomplete', run.missingTests), ...present.map((status) => shareBar(status, statusCounts[status]))),
    make('div', 'counts', run.missingTests > 0 && make('span', 'status incomplete', `${numberFormat.format(run.missingTests)} missing`), ...counts),
    run.hasBaseline && baselineCounts(),
    ...run.notes.map((note) => make('p', 'note', note)),
  ]);
  const started = new Date(run.unixTime * 1000).toLocaleString('en', {dateStyle: 'medium', timeStyle: 'long'});
  byId('footer').textContent = dotted(`sanrun ${run.version}`, started, run.directory);
}
