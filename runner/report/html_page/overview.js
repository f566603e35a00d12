// The top of the page: the gate, what ran, and how many tests have each status.

function showOverview() {
  const subject = run.suite || (binaryNames.length > 3 ? `${binaryNames.length} binaries` : binaryNames.join(', '));
  document.title = dotted(`${run.gate}: ${subject}`, 'sanrun');
  const present = STATUSES.filter((status) => statusCounts[status] > 0);
  const shares = present.map((status) => {
    const share = make('span', status);
    share.style.flex = `${statusCounts[status]} 0 0`;
    return share;
  });
  const counts = present.map((status) => {
    const label = `${numberFormat.format(statusCounts[status])} ${statusWords(status)}`;
    return button(label, `link status ${status}`, () => showTestsWithStatus(status));
  });
  const facts = dotted(run.share, archNames.join(', '), ...run.choices,
                       `${countOf(processes.number.length, 'process', 'processes')} in ${formatTime(run.seconds)}`,
                       `exit code ${run.exitCode}`);
  fill(byId('overview'), [
    make('h1', '', make('span', `gate ${run.gate}`, run.gate), ' ', subject),
    make('p', 'quiet sentence', facts),
    make('div', 'shares', ...shares),
    make('div', 'counts', ...counts),
    ...run.notes.map((note) => make('p', 'note', note)),
  ]);
  const started = new Date(run.unixTime * 1000).toLocaleString('en', {dateStyle: 'medium', timeStyle: 'long'});
  byId('footer').textContent = dotted(`sanrun ${run.version}`, started, run.directory);
}
