// The address holds the reader's place and the list's filters, as in "#test=ID&status=failed&order=slow".
// The page is drawn from it, so a reload, the back button and a link that was sent all show the same.

/** @typedef {Record<string, string>} Address */

/** A section is written bare, as in "#timeline". "arch" tells apart tests of one id. */
const PLACE_KEYS = ['section', 'test', 'arch', 'finding', 'problem', 'process'];

/** An address that was typed by hand may hold a bare "%". @type {(text: string) => string} */
function decodePart(text) {
  return new URLSearchParams(`part=${text.replaceAll('+', '%2B')}`).get('part') ?? '';
}

/** @returns {Address} */
function readAddress() {
  return Object.fromEntries(location.hash.slice(1).split('&').filter(Boolean).map((part) => {
    const [key, ...value] = part.split('=');
    return value.length > 0 ? [key, decodePart(value.join('='))] : ['section', key];
  }));
}

/** @type {(target: Address) => string} */
function fragmentOf(target) {
  /** @type {(text: string) => string} */
  const encode = (text) => encodeURIComponent(text.toWellFormed()).replace(/%3A|%2F|%2C/g, decodeURIComponent);
  const parts = Object.entries(target).filter(([, value]) => value);
  return `#${parts.map(([key, value]) => (key === 'section' ? '' : `${key}=`) + encode(value)).join('&')}`;
}

let address = readAddress();

/** Another place, with the present filters. @type {(place: Address) => Address} */
function at(place) {
  const kept = Object.entries(address).filter(([key]) => !PLACE_KEYS.includes(key) && !(key in place));
  return {...place, ...Object.fromEntries(kept)};
}

/** For what the page already shows. Keys replace the last step, so that going back skips them. @type {(next: Address, replaces?: boolean) => void} */
function record(next, replaces = false) {
  const isSame = fragmentOf(next) === fragmentOf(address);
  address = next;
  history[replaces || isSame ? 'replaceState' : 'pushState'](null, '', fragmentOf(next));
  // The page scrolls to the place itself.
  history.scrollRestoration = 'manual';
}

/** @type {(next: Address) => void} */
function go(next) {
  record(next);
  showAddress();
}

/** A real link, so that it can be copied. A plain click also keeps the filters. @type {(place: Address, classes: string, ...children: Child[]) => HTMLElement} */
function placeLink(place, classes, ...children) {
  const element = Object.assign(link(fragmentOf(place), ...children), {className: classes});
  element.addEventListener('click', (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(at(place));
  });
  return element;
}

/** @type {(test: number) => Address} */
function placeOfTest(test) {
  return {test: testId(test), arch: archNames.length > 1 ? run.shards[tests.shard[test]].arch : ''};
}

/** Each goes to the place that its key names, and says whether there is one. @type {Record<string, (value: string) => boolean>} */
const revealers = {
  section: (id) => {
    const section = [...document.querySelectorAll('section')].find((other) => other.id === id && !other.hidden);
    section?.scrollIntoView();
    // The keyboard follows, as it does after a plain link.
    section?.setAttribute('tabindex', '-1');
    section?.focus({preventScroll: true});
    return Boolean(section);
  },
};

function showAddress() {
  showFilteredTests();
  const key = PLACE_KEYS.find((name) => name !== 'arch' && address[name]);
  const isFound = key === undefined || Boolean(revealers[key]?.(address[key]));
  byId('not-found').hidden = isFound;
  if (isFound) return;
  byId('not-found').textContent = `This run has no ${key} ${address[key]}`;
  scrollTo(0, 0);
}

function followAddress() {
  addEventListener('popstate', () => {
    address = readAddress();
    testList.choose(0);  // as after a reload
    showAddress();
  });
  showAddress();
}
