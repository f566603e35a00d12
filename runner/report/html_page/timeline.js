// Processes over time, in a lane for each worker and GPU. A lane is four paths, however many processes it has.

/** @typedef {{label: string, rows: number[], picture: SVGElement}} Lane */

const LANE_WIDTH = 1000;

/** @type {(tag: string, attributes: Record<string, string>) => SVGElement} */
function makeSvg(tag, attributes) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** @returns {Lane[]} */
function gatherLanes() {
  /** @type {Map<string, number[]>} */
  const rowsByLabel = new Map();
  processes.number.forEach((_, row) => {
    const label = dotted(run.shards.length > 1 && shardNames[processes.shard[row]], gpuWords(row),
                         `worker ${processes.worker[row] + 1}`);
    if (!rowsByLabel.has(label)) rowsByLabel.set(label, []);
    rowsByLabel.get(label)?.push(row);
  });
  const frame = {class: 'lane', viewBox: `0 0 ${LANE_WIDTH} 20`, preserveAspectRatio: 'none', 'aria-hidden': 'true'};
  const {compare} = new Intl.Collator('en', {numeric: true});
  return [...rowsByLabel]
      .map(([label, rows]) => ({label, rows, picture: makeSvg('svg', frame)}))
      .sort((left, right) => compare(left.label, right.label));
}

/** @type {(from: number, to: number) => string} */
function boxPath(from, to) {
  return `M${from.toFixed(1)} 2H${to.toFixed(1)}V18H${from.toFixed(1)}Z`;
}

/** @type {(lane: Lane, scale: number) => void} */
function drawLane({rows, picture}, scale) {
  // Sets, because processes that are too short to tell apart get the same shape.
  const shapes = {testing: new Set(), startup: new Set(), troubled: new Set(), died: new Set()};
  for (const row of rows) {
    const from = processes.start[row] * scale;
    const to = Math.max(processes.end[row] * scale - 1, from + 1);
    const ready = processes.purpose[row] === 'list' ? to : Math.min(from + processes.startup[row] * scale, to - 1);
    if (ready > from) shapes.startup.add(boxPath(from, ready));
    if (to > ready) shapes[processes.red[row] > 0 ? 'troubled' : 'testing'].add(boxPath(ready, to));
    if (processes.died[row]) shapes.died.add(`M${to.toFixed(1)} 10h0`);
  }
  for (const [name, paths] of Object.entries(shapes)) picture.append(makeSvg('path', {class: name, d: [...paths].join('')}));
}

/** @type {(seconds: number) => HTMLElement} */
function timeAxis(seconds) {
  const steps = [0.001, 0.01, 0.1, 1].flatMap((unit) => [unit, 2 * unit, 5 * unit]).concat(10, 30, 60, 120, 300, 600, 1800);
  const step = steps.find((size) => size * 5 >= seconds) ?? Math.ceil(seconds / 5 / 3600) * 3600;
  const axis = make('div', 'axis');
  for (let at = 0; at < seconds * 0.85; at += step) {
    const label = at === 0 ? '0' : formatTime(at).replace(/\.0(?= )| 0 \w+$/, '');
    axis.appendChild(make('span', '', label)).style.left = `${(at / seconds) * 100}%`;
  }
  return axis;
}

/** @type {(process: number) => Child} */
function processLink(process) {
  return processRows.has(process) && placeLink({process: String(process)}, 'process', `Process ${process}`);
}

/** @type {(row: number) => void} */
function describeProcess(row) {
  const number = processes.number[row];
  const facts = dotted(purposeWords(row), run.binaries[processes.binary[row]],
                       formatTime((processes.end[row] - processes.start[row]) / 1e6),
                       processes.startup[row] > 0 && `start-up ${formatTime(processes.startup[row] / 1e6)}`,
                       processes.red[row] > 0 && `${processes.red[row]} red`, processes.how[row]);
  const count = processes.tests[row];
  fill(byId('process'), [
    make('span', 'inline', make('strong', '', `Process ${number}`), make('span', '', facts),
         count > 0 && filterLink({'ran-in': String(number)}, '', `${countOf(count, 'test')} ran here`),
         logLink(number)),
  ]);
}

/** The position in the lane of the process nearest to a time. @type {(lane: Lane, micros: number) => number} */
function nearestInLane({rows}, micros) {
  /** @type {(row: number) => number} */
  const distance = (row) => Math.max(processes.start[row] - micros, micros - processes.end[row]);
  return rows.reduce((best, row, at) => (distance(row) < distance(rows[best]) ? at : best), 0);
}

function showTimeline() {
  if (processes.number.length === 0) return;
  openSection('timeline');
  const lanes = gatherLanes();
  const micros = processes.end.reduce((latest, end) => Math.max(latest, end), 1);
  const scale = LANE_WIDTH / micros;
  const outline = makeSvg('path', {class: 'chosen'});
  let chosen = {lane: 0, position: -1};
  /** @type {(lane: number, position: number) => void} */
  const choose = (lane, position) => {
    const {rows, picture} = lanes[lane];
    chosen = {lane, position: Math.max(0, Math.min(position, rows.length - 1))};
    const row = rows[chosen.position];
    outline.setAttribute('d', boxPath(processes.start[row] * scale, processes.end[row] * scale));
    picture.append(outline);
    picture.scrollIntoView({block: 'nearest'});
    describeProcess(row);
  };
  /** @type {(isByKey: boolean) => void} */
  const recordChoice = (isByKey) => {
    const row = lanes[chosen.lane].rows[chosen.position];
    if (row !== undefined) record(at({process: String(processes.number[row])}), isByKey && 'process' in address);
  };
  const box = byId('lanes');
  revealers.process = (number) => {
    const row = processRows.get(Number(number)) ?? -1;
    const lane = lanes.findIndex(({rows}) => rows.includes(row));
    if (lane < 0) return false;
    choose(lane, lanes[lane].rows.indexOf(row));
    byId('timeline').scrollIntoView();
    box.focus({preventScroll: true});
    return true;
  };
  lanes.forEach((lane, index) => {
    drawLane(lane, scale);
    box.append(make('span', '', lane.label), lane.picture);
    lane.picture.addEventListener('click', (event) => {
      const {left, width} = lane.picture.getBoundingClientRect();
      choose(index, nearestInLane(lane, ((event.clientX - left) / width) * micros));
      recordChoice(false);
    });
  });
  box.append(timeAxis(micros / 1e6));
  box.addEventListener('keyup', ({key}) => /^(Arrow|Home|End)/.test(key) && recordChoice(true));
  box.addEventListener('keydown', (event) => {
    const along = {ArrowRight: 1, ArrowLeft: -1, End: Infinity, Home: -Infinity}[event.key];
    const across = {ArrowDown: 1, ArrowUp: -1}[event.key];
    if (!along && !across) return;
    event.preventDefault();
    if (along) return choose(chosen.lane, chosen.position + along);
    const row = lanes[chosen.lane].rows[chosen.position];
    if (row === undefined) return choose(0, 0);
    const lane = Math.max(0, Math.min(chosen.lane + (across ?? 0), lanes.length - 1));
    choose(lane, nearestInLane(lanes[lane], (processes.start[row] + processes.end[row]) / 2));
  });
}
