// Which tests an address selects, and in which order.

/**
 * @typedef {(test: number) => boolean} Filter
 * @typedef {{value: string, label: string, filter: () => Filter}} Choice
 */

/** Each has a menu with the id "filter-KEY". */
const MENU_KEYS = ['status', 'baseline', 'binary', 'shard', 'gpu'];
const FILTER_KEYS = ['search', 'ran-in', ...MENU_KEYS];

/** @returns {Address} */
function noFilters() {
  return Object.fromEntries(FILTER_KEYS.map((key) => [key, '']));
}

/** @type {(isWanted: (row: number) => boolean) => Filter} */
function ranIn(isWanted) {
  const wanted = processes.number.map((_, row) => isWanted(row));
  const marks = new Uint8Array(tests.name.length);
  forEachRun((row, test) => wanted[row] && (marks[test] = 1));
  return (test) => marks[test] === 1;
}

/** @type {(value: string, filter: Filter, label?: string) => Choice} */
function choice(value, filter, label = value) {
  return {value, label, filter: () => filter};
}

/** @returns {Choice[]} */
function statusChoices() {
  const present = STATUSES.filter((status) => statusCounts[status] > 0);
  const choices = present.map((status) => choice(status, (test) => tests.status[test] === status,
                                                 `${statusWords(status)} (${numberFormat.format(statusCounts[status])})`));
  const anyRed = choice('red', (test) => RED.includes(tests.status[test]), 'any red');
  return present.some((status) => RED.includes(status)) ? [anyRed, ...choices] : choices;
}

/** @returns {Choice[]} */
function gpuChoices() {
  const devices = [...new Set([...new Set(processes.devices)].flatMap((list) => list.split(',')))].filter(Boolean);
  const archs = archNames.length < 2 ? [] : archNames;
  return [
    ...archs.map((arch) => choice(arch, (test) => run.shards[tests.shard[test]].arch === arch)),
    ...devices.sort((left, right) => Number(left) - Number(right)).map((device) => (
      {value: device, label: `GPU ${device}`, filter: () => ranIn((row) => processes.devices[row].split(',').includes(device))})),
  ];
}

/** @returns {Choice[]} */
function shardChoices() {
  const indices = new Set(run.shards.filter((shard) => !shard.isRerun).map((shard) => shard.index));
  return [...indices].sort((left, right) => left - right).map(
      (index) => choice(String(index), (test) => run.shards[tests.shard[test]].index === index, `shard ${index}`));
}

/** @type {Record<string, Choice[]>} */
const menuChoices = {
  status: statusChoices(),
  baseline: (run.hasBaseline ? ['new', 'known'] : []).map((state) => choice(state, (test) => tests.baseline[test] === state)),
  binary: binaryNames.map((name) => choice(name, (test) => run.binaries[tests.binary[test]] === name)),
  shard: shardChoices(),
  gpu: gpuChoices(),
};

/** The pieces between stars must occur in their order. @type {(word: string) => Filter} */
function wordFilter(word) {
  const pieces = word.toLowerCase().split('*');
  /** @type {(text: string) => boolean} */
  const matches = (text) => {
    const lower = text.toLowerCase();
    let from = 0;
    for (const piece of pieces) {
      from = lower.indexOf(piece, from);
      if (from < 0) return false;
      from += piece.length;
    }
    return true;
  };
  const mayBeId = word.includes(':');
  return (test) => {
    const {headline, findings: ids} = tests.detail[test];
    return matches(mayBeId ? testId(test) : tests.name[test]) ||
        (headline !== undefined && matches(headline)) || (ids?.some(matches) ?? false);
  };
}

/** @type {Map<string, number[]>} */
const testOrders = new Map();

/** @type {(order: string) => number[]} */
function testsInOrder(order) {
  const known = testOrders.get(order);
  if (known) return known;
  let ordered = tests.name.map((_, test) => test);
  if (order === 'slow') ordered.sort((left, right) => tests.micros[right] - tests.micros[left]);
  if (order === '') {
    /** @type {number[][]} */
    const groups = [[], [], [], [], [], [], []];
    for (const test of ordered) {
      const status = tests.status[test];
      const rank = RED.includes(status) ? standingRank(standingOf(test)) : {'not-run': 4, flaky: 5}[status] ?? 6;
      groups[rank].push(test);
    }
    ordered = groups[0].concat(...groups.slice(1));
  }
  testOrders.set(order, ordered);
  return ordered;
}

/** A value that no menu offers filters nothing. @type {(source: Address) => Filter[]} */
function filtersOf(source) {
  const filters = MENU_KEYS.flatMap((key) => menuChoices[key].find(({value}) => value === source[key])?.filter() ?? []);
  const process = Number(source['ran-in']);
  if (process) filters.push(ranIn((row) => processes.number[row] === process));
  return filters.concat((source.search ?? '').split(/\s+/).filter(Boolean).map(wordFilter));
}
