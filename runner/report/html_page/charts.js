// Bar charts: leaked bytes by finding, and the time of each shard.

/** @typedef {{label: Child, size: number, value: string}} Bar */

/** @type {(id: string, title: string, caption: string, bars: Bar[]) => HTMLElement} */
function barChart(id, title, caption, bars) {
  const largest = Math.max(...bars.map((bar) => bar.size)) || 1;
  const cells = bars.flatMap(({label, size, value}) => {
    const bar = make('div', 'bar');
    bar.style.width = `${(size / largest) * 100}%`;
    return [make('span', '', label), bar, make('span', 'value', value)];
  });
  const heading = make('div', '', make('h3', '', title), make('p', 'quiet', caption));
  return Object.assign(make('div', 'card padded stacked', heading, make('div', 'bars', ...cells)), {id});
}

/** @returns {Child} */
function leakChart() {
  const mostBars = 12;
  const leaks = findings.filter((finding) => finding.bytes > 0).sort((left, right) => right.bytes - left.bytes);
  if (leaks.length === 0) return null;
  const total = leaks.reduce((sum, leak) => sum + leak.bytes, 0);
  const caption = dotted(`${formatBytes(total)} in ${countOf(leaks.length, 'finding')}`,
                         leaks.length > mostBars && `the ${mostBars} largest`);
  const bars = leaks.slice(0, mostBars).map((leak) => (
    {label: findingLink(leak, leak.name || leak.id), size: leak.bytes, value: formatBytes(leak.bytes)}));
  return barChart('leak-chart', 'Leaked bytes', caption, bars);
}

/** @returns {Child} */
function shardChart() {
  const shards = run.shards.map((shard, at) => ({...shard, at})).filter((shard) => !shard.isRepeat);
  if (shards.length < 2) return null;
  const counts = run.shards.map(() => 0);
  for (const shard of tests.shard) counts[shard]++;
  const times = shards.map((shard) => shard.seconds);
  const mean = times.reduce((sum, seconds) => sum + seconds) / times.length;
  const caption = `The slowest took ${(Math.max(...times) / mean || 1).toFixed(2)} times the mean`;
  const bars = shards.map((shard) => ({
    label: shardNames[shard.at],
    size: shard.seconds,
    value: dotted(countOf(counts[shard.at], 'test'), formatTime(shard.seconds)),
  }));
  return barChart('shard-chart', 'Shard balance', caption, bars);
}

function showCharts() {
  const charts = [leakChart(), shardChart()];
  if (!charts.some(Boolean)) return;
  openSection('charts');
  fill(byId('chart-cards'), charts);
}
