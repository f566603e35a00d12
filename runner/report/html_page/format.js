// Numbers and names in words.

const numberFormat = new Intl.NumberFormat('en');

/** @type {(count: number, noun: string, plural?: string) => string} */
function countOf(count, noun, plural = `${noun}s`) {
  return `${numberFormat.format(count)} ${count === 1 ? noun : plural}`;
}

/** @type {(seconds: number) => string} */
function formatTime(seconds) {
  if (seconds < 0.0005) return '<1 ms';
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor(whole / 60) % 60} min`;
}

/** @type {(bytes: number) => string} */
function formatBytes(bytes) {
  if (bytes < 1024) return countOf(bytes, 'byte');
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), 4);
  return `${(bytes / 1024 ** power).toFixed(1)} ${' KMGT'[power]}iB`;
}

/** Relative to the working directory, if it lies there. Merged runs may share none. @type {(path: string) => string} */
function shortPath(path) {
  return run.directory && path.startsWith(`${run.directory}/`) ? path.slice(run.directory.length + 1) : path;
}

/** @type {(row: number) => string} */
function purposeWords(row) {
  const purpose = processes.purpose[row];
  return purpose === 'list' ? 'listing' : purpose;
}

/** @type {(status: string) => string} */
function statusWords(status) {
  return status.replace('-', ' ');
}

/** Empty parts are dropped. @type {(...parts: (string | false | 0 | undefined)[]) => string} */
function dotted(...parts) {
  return parts.filter(Boolean).join(' · ');
}

/** A name for each of the merged runs; no two are alike. @returns {string[]} */
function nameShards() {
  /** @type {Map<string, number>} */
  const uses = new Map();
  return run.shards.map((shard) => {
    const name = dotted(suiteNames.length > 1 && shard.suite, archNames.length > 1 && shard.arch,
                        shard.isRerun ? 'rerun' : `shard ${shard.index}${shard.isRepeat ? ' again' : ''}`);
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    return use > 1 ? `${name} (${use})` : name;
  });
}

const shardNames = nameShards();

/** @type {(finding: Finding) => string} */
function findingPlace({file, line}) {
  return file && shortPath(file) + (line ? `:${line}` : '');
}

/** What tells a test from others of its name. @type {(test: number) => string} */
function testOrigin(test) {
  return dotted(binaryNames.length > 1 && run.binaries[tests.binary[test]],
                archNames.length > 1 && run.shards[tests.shard[test]].arch);
}

/** @type {(row: number) => string} */
function gpuWords(row) {
  return processes.devices[row] && `GPU ${processes.devices[row]}`;
}
