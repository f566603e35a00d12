// The list of tests, with its search and filters.

/** @typedef {(test: number) => boolean} Filter */

const searchBox = /** @type {HTMLInputElement} */ (byId('search'));
const orderBox = /** @type {HTMLSelectElement} */ (byId('order'));
/** Each menu's filters, in the order of its options. @type {Map<HTMLSelectElement, Filter[]>} */
const menus = new Map();
/** Set from the timeline; 0 for none. */
let onlyProcess = 0;

const testList = new VirtualList(byId('test-list'), testRow, (test) => {
  fill(byId('test-detail'), [test === undefined ? make('p', 'quiet', 'No test matches.') : testView(test)]);
  byId('test-detail').scrollTop = 0;
});

/** @type {(test: number) => HTMLElement} */
function testRow(test) {
  const status = tests.status[test];
  const note = dotted(testOrigin(test), RED.includes(status) && tests.detail[test].headline);
  const name = make('span', 'name', make('span', 'mono', tests.name[test]), note && make('span', 'aside', note));
  name.title = tests.name[test];
  return make('div', 'row', make('span', `status ${status}`, statusWords(status)), name,
              ...standingBadges(tests.detail[test]),
              tests.process[test] > 0 && make('span', 'time', formatTime(tests.micros[test] / 1e6)));
}

/** Whether any attempt ran in such a process. @type {(test: number, isWanted: (process: number) => boolean) => boolean} */
function ranIn(test, isWanted) {
  return isWanted(tests.process[test]) || tests.detail[test].attempts.some(({process}) => process && isWanted(process));
}

/** A menu with one choice filters nothing, and is hidden. @type {(id: string, choices: [string, Filter, string?][]) => void} */
function addMenu(id, choices) {
  const menu = /** @type {HTMLSelectElement} */ (byId(id));
  for (const [label, , value] of choices) menu.add(new Option(label, value ?? label));
  menu.hidden = choices.length < 2;
  menus.set(menu, choices.map(([, filter]) => filter));
  menu.addEventListener('change', () => applyFilters());
}

/** @returns {[string, Filter][]} */
function gpuChoices() {
  /** @type {(process: number) => string[]} */
  const devicesOf = (process) => processes.devices[processRows.get(process) ?? -1]?.split(',') ?? [];
  const devices = [...new Set([...new Set(processes.devices)].flatMap((list) => list.split(',')))].filter(Boolean);
  /** @type {[string, Filter][]} */
  const choices = archNames.length < 2 ? [] :
      archNames.map((arch) => [arch, (test) => run.shards[tests.shard[test]].arch === arch]);
  for (const device of devices.sort((left, right) => Number(left) - Number(right))) {
    choices.push([`GPU ${device}`, (test) => ranIn(test, (process) => devicesOf(process).includes(device))]);
  }
  return choices;
}

function addMenus() {
  /** @type {[string, Filter, string][]} */
  const statuses = STATUSES.filter((status) => statusCounts[status] > 0).map((status) => [
    `${statusWords(status)} (${numberFormat.format(statusCounts[status])})`,
    (test) => tests.status[test] === status,
    status,
  ]);
  if (RED.filter((status) => statusCounts[status] > 0).length > 1) {
    statuses.unshift(['any red', (test) => RED.includes(tests.status[test]), 'red']);
  }
  addMenu('filter-status', statuses);
  addMenu('filter-binary', binaryNames.map((name) => [name, (test) => run.binaries[tests.binary[test]] === name]));
  const shards = [...new Set(run.shards.map((shard) => shard.index))].sort((left, right) => left - right);
  addMenu('filter-shard', shards.map((index) => [`shard ${index}`, (test) => run.shards[tests.shard[test]].index === index]));
  addMenu('filter-gpu', gpuChoices());
}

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
    return matches(mayBeId ? `${run.binaries[tests.binary[test]]}::${tests.name[test]}` : tests.name[test]) ||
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
  if (order === 'red') {
    /** @type {number[][]} */
    const groups = [[], [], [], [], [], [], []];
    for (const test of ordered) {
      const status = tests.status[test];
      const rank = RED.includes(status) ? standingRank(tests.detail[test]) : {'not-run': 4, flaky: 5}[status] ?? 6;
      groups[rank].push(test);
    }
    ordered = groups[0].concat(...groups.slice(1));
  }
  testOrders.set(order, ordered);
  return ordered;
}

/** @param {number} [testToChoose] */
function applyFilters(testToChoose) {
  const filters = [...menus].flatMap(([menu, choices]) => choices[menu.selectedIndex - 1] ?? []);
  if (onlyProcess) filters.push((test) => ranIn(test, (process) => process === onlyProcess));
  filters.push(...searchBox.value.split(/\s+/).filter(Boolean).map(wordFilter));
  const shown = filters.reduce((left, filter) => left.filter(filter), testsInOrder(orderBox.value));
  const share = filters.length > 0 ? `${numberFormat.format(shown.length)} of ` : '';
  byId('matches').textContent =
      `${share}${countOf(tests.name.length, 'test')}${onlyProcess ? `, in process ${onlyProcess}` : ''}`;
  byId('clear').hidden = filters.length === 0;
  testList.show(shown, testToChoose === undefined ? 0 : shown.indexOf(testToChoose));
}

/** Clears the filters, lets `setFilter` set one, and goes to the list. @type {(setFilter: () => void, test?: number) => void} */
function goToTests(setFilter, test) {
  searchBox.value = '';
  onlyProcess = 0;
  for (const menu of menus.keys()) menu.selectedIndex = 0;
  setFilter();
  applyFilters(test);
  byId('tests').scrollIntoView();
  byId('test-list').focus({preventScroll: true});
}

/** @type {(test: number) => void} */
function revealTest(test) {
  goToTests(() => {}, test);
}

/** @type {(status: string) => void} */
function showTestsWithStatus(status) {
  goToTests(() => (/** @type {HTMLSelectElement} */ (byId('filter-status')).value = status));
}

/** @type {(process: number) => void} */
function showTestsOfProcess(process) {
  goToTests(() => (onlyProcess = process));
}

/** @type {(from: EventTarget, keys: string[], to: string) => void} */
function moveFocusOn(from, keys, to) {
  from.addEventListener('keydown', (event) => {
    const {key, ctrlKey, metaKey} = /** @type {KeyboardEvent} */ (event);
    if (!keys.includes(key) || ctrlKey || metaKey || event.target === byId(to)) return;
    event.preventDefault();
    byId(to).focus();
  });
}

function showTests() {
  if (tests.name.length === 0) return;
  openSection('tests', tests.name.length);
  addMenus();
  searchBox.addEventListener('input', () => applyFilters());
  orderBox.addEventListener('change', () => applyFilters());
  byId('clear').addEventListener('click', () => goToTests(() => {}));
  moveFocusOn(document, ['/'], 'search');
  moveFocusOn(searchBox, ['ArrowDown', 'Enter'], 'test-list');
  moveFocusOn(byId('test-list'), ['Enter'], 'test-detail');
  moveFocusOn(byId('test-detail'), ['Escape'], 'test-list');
  applyFilters();
}
