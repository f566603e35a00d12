// What belongs to no test: problems, warnings, what is fixed, and suppression hits.

/** @type {(problem: Problem, position: number) => HTMLElement} */
function problemCard(problem, position) {
  const badges = [
    problem.excuse && badge(problem.excuse.kind, 'warning'),
    problem.isFailure ? badge('failure', 'failed') : badge('no verdict', 'incomplete'),
  ];
  const body = () => [
    excuseNote(problem.excuse),
    problem.detail && textBlock(problem.detail),
    problem.remedy && titled('Remedy', problem.remedy),
    rerunBox(problem.rerun),
    processRows.has(problem.process) && make('p', 'inline', processLink(problem.process), logLink(problem.process)),
  ];
  return entryCard({problem: String(position + 1)}, [make('h3', '', problem.title)], badges, body, position < 3);
}

/** @type {(rule: Suppression) => HTMLElement} */
function suppressionRow({rule, file, line, hits, bytes}) {
  return make('li', 'rule', make('code', '', rule),
              make('span', 'quiet', file ? `${shortPath(file)}:${line}` : 'in the binary'),
              make('span', '', dotted(countOf(hits, 'hit'), bytes > 0 && formatBytes(bytes))));
}

function showProblems() {
  if (problems.length === 0) return;
  const cardAt = addPaged(openSection('problems', problems.length), problems, 20, problemCard);
  revealers.problem = (number) => {
    const position = problems.findIndex((_, index) => String(index + 1) === number);
    if (position >= 0) revealCard(cardAt(position));
    return position >= 0;
  };
}

function showNotices() {
  showProblems();
  /** @type {(id: string, count: number) => HTMLElement} */
  const listIn = (id, count) => openSection(id, count).appendChild(make('ul', 'card rows'));
  if (run.warnings.length > 0) {
    addPaged(listIn('warnings', run.warnings.length), run.warnings, 10, (text) => make('li', 'status warning', text));
  }
  const fixed = [...run.fixed.findings, ...run.fixed.tests];
  if (fixed.length > 0) {
    addPaged(listIn('fixed', fixed.length), fixed, 10,
             (item) => make('li', 'status passed', typeof item === 'number' ? testLink(item) : item));
  }
  const hit = [...run.suppressions].sort((left, right) => right.hits - left.hits);
  if (hit.length > 0) addPaged(listIn('suppressions', hit.length), hit, 10, suppressionRow);
}
