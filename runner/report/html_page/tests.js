// The list of tests, with its search box and menus.

const searchBox = /** @type {HTMLInputElement} */ (byId('search'));
const orderBox = /** @type {HTMLSelectElement} */ (byId('order'));
/** The controls, by their key in the address. @type {[string, HTMLInputElement | HTMLSelectElement][]} */
const controls = [['search', searchBox], ['order', orderBox]];
/** The filters and the order that the list has now. @type {string | undefined} */
let listedFor;

const testList = new VirtualList(byId('test-list'), testRow, (test) => {
  fill(byId('test-detail'), [test === undefined ? make('p', 'quiet', 'No test matches.') : testView(test)]);
  byId('test-detail').scrollTop = 0;
}, (test, isByKey) => record(at(placeOfTest(test)), isByKey && 'test' in address));

/** @type {(left: string, right?: string) => number} */
function sharedStart(left, right = '') {
  let length = 0;
  while (length < left.length && left[length] === right[length]) length++;
  return length;
}

/** Where a name does not fit, what it shares with its neighbours gives way. @type {(name: string, neighbours: string[]) => HTMLElement} */
function shrinkingName(name, neighbours) {
  const [context, shortestPart] = [12, 12];
  const shared = Math.max(...neighbours.map((other) => sharedStart(name, other)));
  const start = name.slice(0, Math.max(0, shared - context)).replace(/[\ud800-\udbff]$/, '');
  const parts = start.length < shortestPart ? [name] : [start, name.slice(start.length)];
  return Object.assign(make('div', 'name mono', ...parts.map((part) => make('span', '', part))), {title: name});
}

/** @type {(test: number, position: number) => HTMLElement} */
function testRow(test, position) {
  const status = tests.status[test];
  const neighbours = [position - 1, position + 1].map((near) => tests.name[testList.items[near]]);
  const note = dotted(testOrigin(test), RED.includes(status) && shortPath(tests.detail[test].headline ?? ''));
  return make('div', 'row', shrinkingName(tests.name[test], neighbours),
              make('div', 'facts', make('span', `status ${status}`, statusWords(status)),
                   ...standingBadges(standingOf(test)), make('span', 'aside', note),
                   tests.process[test] > 0 && make('span', 'time', formatTime(tests.micros[test] / 1e6))));
}

/** Sets the controls and the list to what the address says. */
function showFilteredTests() {
  const wanted = JSON.stringify(['order', ...FILTER_KEYS].map((key) => address[key] ?? ''));
  if (wanted === listedFor || tests.name.length === 0) return;
  listedFor = wanted;
  for (const [key, control] of controls) {
    if (control.value !== (address[key] ?? '')) control.value = address[key] ?? '';
    if (control instanceof HTMLSelectElement && control.selectedIndex < 0) control.selectedIndex = 0;
  }
  const filters = filtersOf(address);
  const shown = filters.reduce((left, filter) => left.filter(filter), testsInOrder(orderBox.value));
  const share = filters.length > 0 ? `${numberFormat.format(shown.length)} of ` : '';
  const process = Number(address['ran-in']);
  byId('matches').textContent = `${share}${countOf(tests.name.length, 'test')}${process ? `, in process ${process}` : ''}`;
  byId('clear').hidden = filters.length === 0;
  testList.show(shown, 0);
}

/** By its id, or else by its name. Filters that hide it are dropped. @type {(id: string) => boolean} */
function revealTest(id) {
  /** @type {Filter} */
  const hasArch = (test) => !address.arch || run.shards[tests.shard[test]].arch === address.arch;
  let test = tests.name.findIndex((name, other) => id.endsWith(name) && testId(other) === id && hasArch(other));
  if (test < 0) test = tests.name.findIndex((name, other) => name === id && hasArch(other));
  if (test < 0) return false;
  if (!testList.items.includes(test)) {
    record({...address, ...noFilters()}, true);
    showFilteredTests();
  }
  testList.choose(testList.items.indexOf(test));
  byId('tests').scrollIntoView();
  byId('test-list').focus({preventScroll: true});
  return true;
}

/** A menu with one choice filters nothing, and is hidden. @type {(key: string) => void} */
function addMenu(key) {
  const menu = /** @type {HTMLSelectElement} */ (byId(`filter-${key}`));
  for (const {label, value} of menuChoices[key]) menu.add(new Option(label, value));
  menu.hidden = menuChoices[key].length < 2;
  controls.push([key, menu]);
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
  MENU_KEYS.forEach(addMenu);
  for (const [key, control] of controls) {
    control.addEventListener(control === searchBox ? 'input' : 'change', () => {
      record(at({section: 'tests', [key]: control.value}), control === searchBox && address.section === 'tests');
      showFilteredTests();
    });
  }
  byId('clear').addEventListener('click', () => {
    go(at({section: 'tests', ...noFilters()}));
    byId('test-list').focus({preventScroll: true});
  });
  revealers.test = revealTest;
  moveFocusOn(document, ['/'], 'search');
  moveFocusOn(searchBox, ['ArrowDown', 'Enter'], 'test-list');
  moveFocusOn(byId('test-list'), ['Enter'], 'test-detail');
  moveFocusOn(byId('test-detail'), ['Escape'], 'test-list');
}
