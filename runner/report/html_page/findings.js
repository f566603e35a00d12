// A card for each finding: stacks, source lines, tests and the rerun command.

/** Opens a finding's card and goes there. @type {(finding: Finding) => void} */
let revealFinding = () => {};

/** @type {(finding: Finding) => boolean} */
function gates(finding) {
  return !finding.advisory && !finding.excuse;
}

/** @type {(finding: Finding, label?: string) => HTMLElement} */
function findingLink(finding, label = `${finding.kind}${finding.name && ` in ${finding.name}`}`) {
  return button(label, 'link', () => revealFinding(finding));
}

/** The numbers are the report's, and each stretch outside the user's code folds. @type {(stack: Stack) => HTMLElement} */
function stackView({title, frames}) {
  const hasUserCode = frames.some((frame) => frame.user);
  const view = make('div', 'frames');
  /** @type {HTMLElement[]} */
  let stretch = [];
  const endStretch = () => {
    if (stretch.length > 0) view.append(fold(countOf(stretch.length, 'other frame'), ...stretch));
    stretch = [];
  };
  frames.forEach((frame, number) => {
    const words = make('span', '', make('span', 'name', frame.name), ' ', shortPath(frame.place));
    const line = make('div', `frame mono${frame.user ? ' user' : ''}`, make('span', '', `#${number}`), words);
    if (hasUserCode && !frame.user) {
      stretch.push(line);
    } else {
      endStretch();
      view.append(line);
    }
  });
  endStretch();
  return titled(title || 'Stack', view);
}

/** @type {(finding: Finding) => Child} */
function sourceView({source, line}) {
  if (!source) return null;
  const lines = source.lines.map((text, position) => {
    const number = source.firstLine + position;
    return make('div', number === line ? 'culprit' : '', make('span', 'number', String(number)), text);
  });
  return titled('Source', make('div', 'source mono', ...lines));
}

/** @type {(test: number) => HTMLElement} */
function testLink(test) {
  return button(dotted(tests.name[test], testOrigin(test)), 'link mono', () => revealTest(test));
}

/** @type {(title: string, indices: number[]) => Child} */
function testLinks(title, indices) {
  if (indices.length === 0) return null;
  const list = make('ul', 'inline');
  addPaged(list, indices, 8, (test) => make('li', '', testLink(test)));
  return titled(title, list);
}

/** @type {(finding: Finding) => Child[]} */
function findingBody(finding) {
  const stacks = finding.stacks.length > 0 && make('div', 'stacked', ...finding.stacks.map(stackView));
  const places = make('div', 'stacked', sourceView(finding),
                      testLinks(countOf(finding.tests.length, 'test'), finding.tests),
                      testLinks('Seen during these tests, which are not blamed', finding.during),
                      finding.places.length > 0 && titled('Outside tests', finding.places.join('; ')));
  return [
    excuseNote(finding.excuse),
    finding.hint && make('p', 'note sentence', finding.hint),
    make('div', 'evidence', stacks, places),
    rerunBox(finding.rerun),
    finding.text && fold('The full report', textBlock(finding.text)),
  ];
}

/** @type {(finding: Finding, position: number) => HTMLElement} */
function findingCard(finding, position) {
  const size = finding.bytes > 0 && formatBytes(finding.bytes);
  const place = finding.file && shortPath(finding.file) + (finding.line ? `:${finding.line}` : '');
  const heading = [
    make('h3', '', make('span', `kind ${gates(finding) ? 'failed' : 'neutral'}`, finding.kind), size && ` of ${size}`,
         finding.name && ` in ${finding.name}`),
    make('p', 'quiet', dotted(place, finding.summary, finding.objects > 1 && countOf(finding.objects, 'object'),
                              binaryNames.length > 1 && finding.binary)),
  ];
  const badges = [
    ...standingBadges(finding),
    finding.advisory && badge('only warns', 'warning'),
    badge(finding.tool, 'neutral'),
    make('code', 'quiet', finding.id),
  ];
  return entryCard(heading, badges, () => findingBody(finding), gates(finding) && position < 3);
}

function showFindings() {
  if (findings.length === 0) return;
  /** @type {(finding: Finding) => number} */
  const rank = (finding) => standingRank(finding) + (finding.advisory ? 4 : 0);
  const ordered = [...findings].sort((left, right) => rank(left) - rank(right));
  const cardAt = addPaged(openSection('findings', findings.length), ordered, 20, findingCard);
  revealFinding = (finding) => {
    const card = /** @type {HTMLDetailsElement} */ (cardAt(ordered.indexOf(finding)));
    card.open = true;
    card.scrollIntoView();
    card.querySelector('summary')?.focus();
  };
}
