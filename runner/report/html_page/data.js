// The run's data, as html.cpp and html_records.cpp wrote it. The scripts of this folder share one scope.
'use strict';

/**
 * @typedef {{kind: string, reason: string}} Excuse
 * @typedef {{name: string, place: string, user: boolean}} Frame
 * @typedef {{title: string, frames: Frame[]}} Stack
 * @typedef {{firstLine: number, markedLine: number, lines: string[]}} Source
 * @typedef {{function: string, bytes: number, objects: number}} Held
 * @typedef {{id: string, tool: string, kind: string, summary: string, name: string, file: string, line: number,
 *   bytes: number, objects: number, hint: string, text: string, advisory: boolean, binary: string, tests: number[],
 *   during: number[], places: string[], stacks: Stack[], holds: Held[],
 *   rerun: string, source?: Source, excuse?: Excuse,
 *   baseline?: string}} Finding
 * @typedef {{title: string, isFailure: boolean, detail: string, remedy: string, process: number, rerun: string,
 *   excuse?: Excuse}} Problem
 * @typedef {{rule: string, file: string, line: number, hits: number, bytes: number}} Suppression
 * @typedef {{index: number, arch: string, suite: string, seconds: number, isRepeat: boolean, isRerun: boolean}} Shard
 * @typedef {{verdicts: string[], exitCode: number, missingTests: number, hasBaseline: boolean,
 *   redWithoutFinding: number[], share: string, suite: string, choices: string[],
 *   unixTime: number, seconds: number, version: string, directory: string, notes: string[], warnings: string[],
 *   binaries: string[], shards: Shard[], suppressions: Suppression[],
 *   fixed: {findings: string[], tests: number[]}}} Run
 * @typedef {{status: string, process?: number, seconds?: number, followed?: number, message?: string,
 *   report?: string, output?: string, source?: Source}} Attempt
 * @typedef {{attempts: Attempt[], headline?: string, reason?: string, findings?: string[], qualifier?: string,
 *   deathReports?: string[], excuse?: Excuse, rerun?: string, telling?: number}} Detail
 * @typedef {{baseline?: string, excuse?: Excuse}} Standing
 */

/** @type {(pairs: any[]) => any[]} */
function unpackRuns(pairs) {
  const values = [];
  for (let at = 0; at < pairs.length; at += 2) {
    for (let left = pairs[at]; left > 0; left--) values.push(pairs[at + 1]);
  }
  return values;
}

/** @type {(pairs: any[]) => string[]} */
function unpackNames(pairs) {
  const names = [];
  let name = '';
  for (let at = 0; at < pairs.length; at += 2) {
    name = name.slice(0, pairs[at]) + pairs[at + 1];
    names.push(name);
  }
  return names;
}

/** Each process's tests, one process after another. @type {(counts: number[], steps: number[]) => number[]} */
function unpackSteps(counts, steps) {
  let at = 0;
  for (const count of counts) {
    for (let next = at + 1; next < at + count; next++) steps[next] += steps[next - 1];
    at += count;
  }
  return steps;
}

function loadData() {
  const holder = byId('data');
  const packed = JSON.parse(holder.textContent ?? '');
  holder.remove();
  const {tests, processes} = packed;
  /** @type {Detail} */
  const plainPass = {attempts: [{status: 'passed'}]};
  /** @type {Detail} */
  const leftOut = {attempts: [], reason: 'The page had no room for more details. They are in results.json and junit.xml.'};
  const details = [plainPass, leftOut].concat(packed.details);
  const testCounts = unpackRuns(processes.tests);
  return {
    /** @type {Run} */ run: packed.run,
    /** @type {Finding[]} */ findings: packed.findings,
    /** @type {Problem[]} */ problems: packed.problems,
    tests: {
      name: unpackNames(tests.name),
      /** @type {string[]} */ status: unpackRuns(tests.status),
      /** @type {number[]} */ binary: unpackRuns(tests.binary),
      /** @type {number[]} */ shard: unpackRuns(tests.shard),
      /** @type {number[]} */ process: unpackRuns(tests.process),
      /** @type {string[]} */ baseline: unpackRuns(tests.baseline),
      /** Of the longest attempt. @type {number[]} */ micros: tests.micros,
      detail: unpackRuns(tests.detail).map((position) => details[position]),
    },
    processes: {
      /** @type {number[]} */ number: processes.number,
      /** @type {number[]} */ worker: processes.worker,
      /** @type {number[]} */ start: processes.start,
      /** @type {number[]} */ startup: processes.startup,
      /** @type {number[]} */ end: processes.end,
      log: unpackNames(processes.log),
      /** @type {number[]} */ binary: unpackRuns(processes.binary),
      /** @type {number[]} */ shard: unpackRuns(processes.shard),
      /** @type {string[]} */ purpose: unpackRuns(processes.purpose),
      /** @type {string[]} */ devices: unpackRuns(processes.devices),
      /** @type {number[]} */ tests: testCounts,
      ran: unpackSteps(testCounts, unpackRuns(processes.steps)),
      /** @type {number[]} */ red: unpackRuns(processes.red),
      /** @type {number[]} */ died: unpackRuns(processes.died),
      /** @type {string[]} */ how: unpackRuns(processes.how),
    },
  };
}

const {run, findings, problems, tests, processes} = loadData();

/** A process's position in the columns, by its number. */
const processRows = new Map(processes.number.map((number, row) => [number, row]));
const findingsById = new Map(findings.map((finding) => [finding.id, finding]));

const binaryNames = [...new Set(run.binaries)];
const archNames = [...new Set(run.shards.map((shard) => shard.arch))].filter(Boolean);
const suiteNames = [...new Set(run.shards.map((shard) => shard.suite))];
const RED = ['crashed', 'timeout', 'failed'];
/** The worst comes first. */
const STATUSES = [...RED, 'not-run', 'flaky', 'passed', 'skipped'];

const statusCounts = Object.fromEntries(STATUSES.map((status) => [status, 0]));
for (const status of tests.status) statusCounts[status]++;

/** @type {(test: number) => string} */
function testId(test) {
  return `${run.binaries[tests.binary[test]]}::${tests.name[test]}`;
}

/** @type {(test: number) => Standing} */
function standingOf(test) {
  return {baseline: tests.baseline[test], excuse: tests.detail[test].excuse};
}

/** Visits each test that ran in each process. @type {(visit: (row: number, test: number) => void) => void} */
function forEachRun(visit) {
  let at = 0;
  processes.tests.forEach((count, row) => {
    for (const end = at + count; at < end; at++) visit(row, processes.ran[at]);
  });
}
