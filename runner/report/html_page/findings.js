// A card for each finding: stacks, source lines, tests and the rerun command.

/** @type {(finding: Finding) => number} */
function findingRank(finding) {
  return standingRank(finding) + (finding.advisory ? 4 : 0);
}

/** @type {(finding: Finding) => boolean} */
function gates(finding) {
  return !finding.advisory && !finding.excuse;
}

/** @type {(finding: Finding, label?: string) => HTMLElement} */
function findingLink(finding, label = `${finding.kind}${finding.name && ` in ${finding.name}`}`) {
  return placeLink({finding: finding.id}, 'link', label);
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

/** @type {(owner: Finding | Attempt) => Child} */
function sourceView({source}) {
  if (!source) return null;
  const lines = source.lines.map((text, position) => {
    const number = source.firstLine + position;
    return make('div', number === source.markedLine ? 'culprit' : '', make('span', 'number', String(number)), text);
  });
  return titled('Source', make('div', 'source mono', ...lines));
}

/** @type {(test: number) => HTMLElement} */
function testLink(test) {
  return placeLink(placeOfTest(test), 'link mono', dotted(tests.name[test], testOrigin(test)));
}

/** @type {(title: string, indices: number[]) => Child} */
function testLinks(title, indices) {
  if (indices.length === 0) return null;
  const list = make('ul', 'inline');
  addPaged(list, indices, 8, (test) => make('li', '', testLink(test)));
  return titled(title, list);
}

/** @type {(finding: Finding) => Child} */
function heldView({holds}) {
  if (holds.length === 0) return null;
  const list = make('ul', 'held');
  addPaged(list, holds, 8, (held) => make('li', '', `${formatBytes(held.bytes)} in ${countOf(held.objects, 'object')}`,
                                          held.function && ' from ', make('code', '', held.function)));
  return titled('The leaked memory holds', list);
}

/** @type {(finding: Finding) => Child[]} */
function findingBody(finding) {
  const stacks = finding.stacks.length > 0 && make('div', 'stacked', ...finding.stacks.map(stackView));
  const places = make('div', 'stacked', sourceView(finding), heldView(finding),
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
  const heading = [
    make('h3', '', make('span', `kind ${gates(finding) ? 'failed' : 'neutral'}`, finding.kind), size && ` of ${size}`,
         finding.name && ` in ${finding.name}`),
    make('p', 'quiet', dotted(findingPlace(finding), finding.summary, finding.objects > 1 && countOf(finding.objects, 'object'),
                              binaryNames.length > 1 && finding.binary)),
  ];
  const badges = [
    ...standingBadges(finding),
    finding.advisory && badge('only warns', 'warning'),
    badge(finding.tool, 'neutral'),
    make('code', 'quiet', finding.id),
  ];
  return entryCard({finding: finding.id}, heading, badges, () => findingBody(finding), gates(finding) && position < 3);
}

function showFindings() {
  if (findings.length === 0) return;
  const ordered = [...findings].sort((left, right) => findingRank(left) - findingRank(right));
  const cardAt = addPaged(openSection('findings', findings.length), ordered, 20, findingCard);
  revealers.finding = (id) => {
    const position = ordered.findIndex((finding) => finding.id === id);
    if (position >= 0) revealCard(cardAt(position));
    return position >= 0;
  };
}
