// The pieces that sections are made of. Data enters the page only as text nodes, never as markup.

/** @typedef {Node | string | false | 0 | null | undefined} Child */

/** @type {(id: string) => HTMLElement} */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Empty children are dropped. @type {(parent: Element, children: Child[]) => void} */
function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) {
    if (child) parent.append(child);
  }
}

/** @type {(tag: string, classes?: string, ...children: Child[]) => HTMLElement} */
function make(tag, classes = '', ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  fill(element, children);
  return element;
}

/** @type {(label: Child, classes: string, action: () => void) => HTMLElement} */
function button(label, classes, action) {
  const element = make('button', classes, label);
  element.addEventListener('click', action);
  return element;
}

/** @type {(target: string, ...children: Child[]) => HTMLElement} */
function link(target, ...children) {
  return Object.assign(make('a', '', ...children), {href: target});
}

/** @type {(process: number) => Child} */
function logLink(process) {
  const log = processes.log[processRows.get(process) ?? -1];
  return log && link(`./${log.split('/').map(encodeURIComponent).join('/')}`, log);
}

/** @type {(text: string, tone: string) => HTMLElement} */
function badge(text, tone) {
  return make('span', `badge ${tone}`, text);
}

/** How something red stands against the baseline and the suite. @type {(red: Standing) => HTMLElement[]} */
function standingBadges({baseline, excuse}) {
  return [...new Set([baseline, excuse?.kind])].flatMap(
      (label) => (label ? badge(label, label === 'new' ? 'failed' : 'warning') : []));
}

/** What gates comes first, and what is new before what is known. @type {(red: Standing) => number} */
function standingRank({baseline, excuse}) {
  return (excuse ? 2 : 0) + (baseline === 'known' ? 1 : 0);
}

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
function titled(title, ...children) {
  return make('div', '', title && make('h4', '', title), ...children);
}

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
function fold(title, ...children) {
  return make('details', 'fold', make('summary', '', title), ...children);
}

/** @type {(text: string) => HTMLElement} */
function textBlock(text) {
  return Object.assign(make('pre', '', text), {tabIndex: 0});
}

/** @type {(excuse?: Excuse) => Child} */
function excuseNote(excuse) {
  return excuse && make('p', 'note', `Does not gate (${excuse.kind}): ${excuse.reason}`);
}

/** @type {(command?: string) => Child} */
function rerunBox(command) {
  if (!command) return null;
  const code = make('code', '', command);
  const copy = button('Copy', '', async () => {
    try {
      await navigator.clipboard.writeText(command);
      copy.textContent = 'Copied';
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      getSelection()?.selectAllChildren(code);
      copy.textContent = 'Press Ctrl+C';
    }
    setTimeout(() => (copy.textContent = 'Copy'), 2000);
  });
  copy.ariaLive = 'polite';
  return titled('Rerun', make('div', 'command', code, copy));
}

/**
 * A card that opens, and is then the address's place. Its body is made when it is first needed.
 * @type {(place: Address, heading: Child[], badges: Child[], body: () => Child[], isOpen: boolean) => HTMLDetailsElement}
 */
function entryCard(place, heading, badges, body, isOpen) {
  const summary = make('summary', '', make('div', '', ...heading), make('div', 'inline', ...badges));
  const card = /** @type {HTMLDetailsElement} */ (make('details', 'card entry', summary));
  const addBody = () => card.children.length > 1 || card.append(make('div', 'stacked', ...body()));
  card.open = isOpen;
  if (isOpen) addBody();
  card.addEventListener('toggle', addBody);
  summary.addEventListener('click', () => card.open || record(at(place)));
  return card;
}

/** Opens a card and goes there. @type {(card: HTMLElement) => void} */
function revealCard(card) {
  card.setAttribute('open', '');
  // Now, and not when the browser tells: without its body the page may be too short to scroll there.
  card.dispatchEvent(new Event('toggle'));
  card.scrollIntoView();
  card.querySelector('summary')?.focus({preventScroll: true});
}

/**
 * Adds the items a page at a time, behind a button.
 * @template T
 * @param {HTMLElement} parent
 * @param {T[]} items
 * @param {number} pageSize
 * @param {(item: T, position: number) => HTMLElement} render
 * @returns {(position: number) => HTMLElement} gives an item's element, and adds it if need be
 */
function addPaged(parent, items, pageSize, render) {
  /** @type {HTMLElement[]} */
  const shown = [];
  const more = button('', 'link', () => {
    const first = shown.length;
    showUpTo(first + pageSize * 5);
    shown[first].tabIndex = -1;
    shown[first].focus();
  });
  const last = make(parent.tagName === 'UL' ? 'li' : 'p', 'more', more);
  /** @type {(count: number) => void} */
  const showUpTo = (count) => {
    while (shown.length < Math.min(count, items.length)) {
      const element = render(items[shown.length], shown.length);
      last.before(element);
      shown.push(element);
    }
    more.textContent = `Show more (${numberFormat.format(items.length - shown.length)} left)`;
    last.hidden = shown.length === items.length;
  };
  parent.append(last);
  showUpTo(pageSize);
  return (position) => {
    showUpTo(position + 1);
    return shown[position];
  };
}

/** Shows a section, and adds it to the navigation. @type {(id: string, count?: number) => HTMLElement} */
function openSection(id, count) {
  const section = byId(id);
  section.hidden = false;
  const title = section.querySelector('h2')?.textContent;
  byId('nav').append(placeLink({section: id}, '', title, count && make('span', 'quiet', numberFormat.format(count))));
  return section;
}
