"""report.html, as headless Chromium shows it. No page may log an error or ask for anything."""

import itertools
import json
import re
import shutil
from urllib.parse import quote, unquote, urlparse

import pytest
from selenium.webdriver.common.keys import Keys
from support.browser import Browser
from support.builder import FIXTURES, ROOT
from support.released import RELEASED
from support.runner import Sanrun
from support.scripted import install
from support.standin import WITH_HIP, gpu_machine

ROWS = "#test-list .row .mono"
LOG = "#test-detail a[href$='.log']"
CHOSEN = "#test-detail h3"
GEMM = {
    "Gemm.Square": "",
    "Gemm.Leaks": "leak",
    "Gemm.Fails": "print the tile was 7; fail",
    "Gemm.Skips": "skip",
    "Gemm.ReadsFreed": "use_after_free",
    "Gemm.LeaksHandle": "leak_handle",
}
COPY = {f"Copy.Size{index}": "" for index in range(100)}


@pytest.fixture(scope="module")
def browser():
    started = Browser()
    yield started
    started.driver.quit()


@pytest.fixture
def open_page(browser):
    opened = set()

    def open_report(folder, **how):
        opened.add((folder / "report.html").as_uri())
        return browser.open(folder / "report.html", **how)

    yield open_report
    logs = {request for request in browser.take_requests() if request not in opened}
    assert browser.take_console() == [] and all(log.endswith(".log") for log in logs)


@pytest.fixture
def open_blocked(browser, tmp_path):
    """Opens a copy under Jenkins' policy, which allows neither the page's script nor its styles."""

    def open_copy(folder, **how):
        policy = b"""<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'self'">"""
        copy = tmp_path / "blocked.html"
        copy.write_bytes((folder / "report.html").read_bytes().replace(b"<head>", b"<head>" + policy, 1))
        browser.open(copy, **how)
        assert all("Content Security Policy" in line for line in browser.take_console())
        assert browser.take_requests()[-1] == copy.as_uri()
        return browser

    return open_copy


@pytest.fixture(scope="module")
def red_run(one_toolchain, tmp_path_factory):
    """Two binaries on two GPUs. The folder is then moved, as one is that comes from CI."""
    folder = tmp_path_factory.mktemp("red")
    gemm = install(one_toolchain, folder, GEMM, name="gemm-test", **WITH_HIP)
    copy = install(one_toolchain, folder, COPY, name="copy-test", after_tests="return_failure", **WITH_HIP)
    (folder / "lsan.supp").write_text("leak:*handle*\nleak:never_called\n")
    words = ("--suppressions", folder / "lsan.supp", gemm, copy)
    # The fixtures' debug information names their sources from the checkout.
    run = Sanrun(ROOT).run(*words, out=folder / "out", env=gpu_machine(folder, 2))
    run.out = shutil.move(run.out, folder / "moved #1")
    return run


@pytest.fixture
def page(open_page, red_run):
    return open_page(red_run.out)


def search(page, words):
    page.click("#search")
    page.focus.send_keys(Keys.CONTROL, "a")
    page.press(words)
    return page.texts(ROWS)


def test_findings_come_first_with_the_users_frames_and_their_tests(page, red_run):
    assert page.text("h1") == "failed gemm-test, copy-test"
    sections = ["Findings", "Problems", "Warnings", "Suppressions", "Tests", "Timeline", "Charts"]
    assert page.texts("h2") == sections
    assert page.texts("#findings .kind") == [finding["kind"] for finding in red_run.findings]
    assert page.texts("#findings .command code") == [finding["rerun"] for finding in red_run.findings]
    frames = [frame for finding in red_run.findings for stack in finding["stacks"] for frame in stack["frames"]]
    users = sum(frame["user"] for frame in frames)
    assert len(page.texts(".frame")) == len(page.texts(".frame.user")) == users < len(frames)
    page.click(".frames summary")
    assert len(page.texts(".frame")) > users

    page.click("#findings li .link")
    assert "gemm-test::" + page.text(CHOSEN) == red_run.findings[0]["tests"][0]


def test_source_line_of_each_finding_is_marked(page, red_run):
    lines = (FIXTURES / "bugs.cpp").read_text().splitlines()
    assert page.texts(".culprit") == [f"{bug['line']}{lines[bug['line'] - 1]}" for bug in red_run.findings]


def test_problems_warnings_and_suppression_hits_are_shown(page, red_run):
    [problem] = red_run.results["problems"]
    assert problem["title"] in page.text("#problems h3")
    assert page.texts("#warnings li") == red_run.results["warnings"]
    assert page.texts("#suppressions li code") == ["leak:*handle*"]


def test_rerun_command_is_copied(page, red_run):
    page.click("#findings .command button")
    page.wait_until(lambda: page.focus.text == "Copied")
    page.press("/")
    page.focus.send_keys(Keys.CONTROL, "v")
    assert page.focus.get_property("value") == red_run.findings[0]["rerun"]


def test_search_reads_names_ids_and_failures(page, red_run):
    assert search(page, "gemm.LEAKS") == ["Gemm.Leaks", "Gemm.LeaksHandle"]
    assert page.text("#matches") == "2 of 106 tests"
    assert search(page, "size*99") == search(page, "99 copy") == search(page, "copy-test::*99") == ["Copy.Size99"]
    assert search(page, "planted failure") == ["Gemm.Fails"]
    assert search(page, red_run.tests["Gemm.Leaks"]["findings"][0]) == ["Gemm.Leaks"]
    assert search(page, "(.[") == [] and page.text("#test-detail") == "No test matches."


def test_filters_combine(page, red_run):
    page.choose("#filter-status", "red")
    assert set(page.texts(ROWS)) == red_run.red
    page.choose("#filter-status", "passed")
    page.choose("#filter-binary", "gemm-test")
    assert page.texts(ROWS) == ["Gemm.Square", "Gemm.LeaksHandle"]
    page.click("#clear")
    assert page.text("#matches") == "106 tests"
    for device in (0, 1):
        page.choose("#filter-gpu", str(device))
        there = [test for test in red_run.tests.values() if device in [a["device"] for a in test["attempts"]]]
        assert page.text("#matches") == f"{len(there)} of 106 tests"


def test_chosen_test_shows_its_message_output_attempts_and_log(page, red_run):
    search(page, "Gemm.Fails")
    test = red_run.tests["Gemm.Fails"]
    assert len(page.texts(".attempt")) == len(test["attempts"])
    message, output = page.texts(".attempt pre")[:2]
    assert "planted failure" in message and "the tile was 7" in output
    assert page.text("#test-detail .command code") == test["rerun"]
    log = unquote(urlparse(page.find(LOG).get_property("href")).path)
    assert log == str(red_run.out / test["attempts"][0]["log"])


def test_keyboard_reaches_every_test_and_process(page, red_run):
    page.press("/", "copy.", Keys.DOWN, Keys.DOWN)
    assert page.text(CHOSEN) == "Copy.Size1"
    page.press(Keys.END, Keys.UP)
    assert page.text(CHOSEN) == page.text("[aria-selected=true] .mono") == "Copy.Size98"
    assert page.texts(ROWS)[-1] == "Copy.Size99" and len(page.texts(ROWS)) < 30
    page.press(Keys.ENTER)
    assert page.focus.get_attribute("id") == "test-detail"
    page.press(Keys.ESCAPE, Keys.HOME)
    assert page.text(CHOSEN) == "Copy.Size0"

    page.press(Keys.TAB * (len(page.texts("#test-detail a")) + 2))
    assert page.focus.get_attribute("id") == "lanes"
    seen = set()
    for _ in page.texts(".lane"):
        page.press(Keys.HOME)
        while (process := page.text("#process strong")) not in seen:
            seen.add(process)
            page.press(Keys.RIGHT)
        page.press(Keys.DOWN)
    assert len(seen) == red_run.results["processes"]


def test_timeline_marks_crashes_and_the_chart_leads_to_the_leak(page, red_run):
    assert {label[:5] for label in page.texts("#lanes > span")} >= {"GPU 0", "GPU 1"}
    marks = page.script("return [...document.querySelectorAll('path.died')].map((path) => path.getAttribute('d'))")
    assert "".join(marks).count("M") == len(red_run.tests["Gemm.ReadsFreed"]["attempts"])
    [leak] = [finding for finding in red_run.findings if finding["bytes"]]
    assert page.text("#leak-chart .value") == f"{leak['bytes']} bytes"
    page.click("#leak-chart .link")
    assert leak["id"] in page.focus.text


def test_narrow_window_needs_no_sideways_scrolling_and_the_theme_switches(open_page, red_run):
    page = open_page(red_run.out, width=360, theme="dark")
    assert page.script("const root = document.documentElement; return root.scrollWidth - root.clientWidth") == 0

    def brightness():
        return int(page.find("body").value_of_css_property("background-color").split(",")[1])

    assert brightness() < 50
    page.click("#theme")
    assert brightness() > 200


def test_markup_stays_text(sanrun, one_scripted, open_page, open_blocked, tmp_path):
    markup = "</script><!--<script><img/src=x/onerror=alert(1)>&amp\"'\\"
    (tmp_path / "output").write_bytes(markup.encode() + "\u2028é\0".encode() + b"\xff\n")
    tests = {f"S.{markup}": f"print_file {tmp_path / 'output'}; leak; fail", "S.é😀a": "", "S.é😁b": ""}
    run = sanrun.run(one_scripted(tests, name="<b>&lt;"))
    page = open_page(run.out)
    assert page.texts(ROWS) == list(tests)
    assert page.text("h1") == "failed <b>&lt;"
    assert page.text("#findings li .link") == page.text(CHOSEN) == f"S.{markup}"
    assert markup + "\\u2028é\\x00\ufffd" in page.text("#test-detail")
    assert page.text("#test-detail .command code") == run.tests[f"S.{markup}"]["rerun"]
    assert page.script("return [document.scripts.length, document.querySelectorAll('img, b').length]") == [1, 0]
    for position, name in enumerate(tests, 1):
        page.click(f".row:nth-child({position})")
        assert unquote(page.fragment) == f"#test=<b>&lt;::{name}"
        assert open_page(run.out, fragment=page.fragment).text(CHOSEN) == name
    page = open_page(run.out, fragment="#test=<img>%")
    assert page.text("#not-found") == "This run has no test <img>%" and page.texts("img") == []
    page = open_blocked(run.out)
    assert f"S.{markup} failed" in page.texts("h3") and page.texts("img, b") == []


def test_run_that_was_cut_off_is_not_shown_green(sanrun, one_scripted, open_page):
    run = sanrun.run(one_scripted({"S.Passes": ""}))
    page = open_page(run.out)
    assert page.text(".gate") == "passed" and page.texts("h2") == ["Tests", "Timeline"]
    journal = run.out / "journal.jsonl"
    journal.write_bytes(journal.read_bytes().partition(b'"passes"')[0])
    assert sanrun("report", run.out).code == 3
    page = open_page(run.out)
    assert page.text(".gate") == "incomplete" and "cut off" in page.text("#overview .note")
    assert page.text("#test-list .status") == "not run"


def write_journal(folder, names, red):
    """A made-up run, whose first `red` tests fail with 64 KiB of output."""
    count = len(names)
    passes = list(range(red, count))
    events = [
        {"journal": "sanrun", "format": 1},
        {"event": "run"},
        {"event": "binary", "name": "gemm-test"},
        {"event": "tests", "file": "", "names": names, "lines": [0] * count},
        {"event": "process", "process": 1, "purpose": "batch", "log": "logs/process-1.log"},
        *(
            {"event": "attempt", "test": test, "attempt": {"process": 1, "status": "failed", "output": "tile" * 2**14}}
            for test in range(red)
        ),
        *({"event": "verdict", "test": test, "verdict": {"status": "failed", "confirmed": True}} for test in range(red)),
        {
            "event": "passes",
            "tests": passes,
            "verdicts": passes,
            "processes": [1] * len(passes),
            "microseconds": [test * 7919 % 90000 for test in passes],
        },
        {"event": "run_end", "seconds": 60},
    ]
    folder.mkdir()
    lines = (json.dumps(event, separators=(",", ":")) + "\n" for event in events)
    (folder / "journal.jsonl").write_text("".join(lines))


def test_list_taller_than_a_browser_allows_and_details_past_their_room(sanrun, open_page, tmp_path):
    names = [f"Gemm/Sizes.Works/f16_m{index // 1000}_n{index % 1000}" for index in range(260_000)]
    write_journal(tmp_path / "big", names, red=260)
    assert sanrun("report", "--reports", "html", "big").code == 1
    page = open_page(tmp_path / "big")
    assert page.text("#matches") == "260,000 tests" and page.texts(".attempt pre") == ["tile" * 2**14]
    page.script("arguments[0].scrollTop = 1e9", page.find("#test-list"))
    page.wait_until(lambda: page.texts(ROWS)[-1] == names[-1])
    page.choose("#filter-status", "failed")
    page.find("#test-list").send_keys(Keys.END)
    assert page.text(CHOSEN) == names[259] and "no room" in page.text("#test-detail")
    assert page.text(LOG) == "logs/process-1.log"
    page.script("location.hash = arguments[0]", f"test=gemm-test::{names[-2]}")
    page.wait_until(lambda: page.text(CHOSEN) == names[-2])
    assert page.text("[aria-selected=true] .mono") == names[-2]


def test_merged_shards_are_filtered_charted_and_compared_with_a_baseline(sanrun, one_scripted, open_page, tmp_path):
    rest = {f"S.Passes{index}": "" for index in range(8)}
    sanrun.run(one_scripted({"S.Old": "leak", "S.New": "", "S.Mended": "fail"} | rest, name="a/t"), out="base")
    binary = one_scripted({"S.Old": "leak", "S.New": "leak_handle", "S.Mended": ""} | rest, name="b/t")
    shards = [sanrun.run("--shard", f"{index}/2", binary, out=f"shard{index}") for index in (1, 2)]
    assert sanrun("merge", "shard1", "shard2", "--baseline", "base", "--out", "all").code == 1
    page = open_page(tmp_path / "all")
    assert page.texts("#findings .badge:first-child") == page.texts(".row .badge") == ["new", "known"]
    assert page.texts(ROWS)[:2] == ["S.New", "S.Old"] and page.texts("#fixed li") == ["S.Mended"]
    sizes = [value.split()[0] for value in page.texts("#shard-chart .value")]
    assert sizes == [str(len(shard.tests)) for shard in shards]
    assert page.texts(".baseline > span") == ["new 1 test, 1 finding", "known 1 test, 1 finding", "fixed 1 test, 0 findings"]
    assert page.is_in_view(".baseline")
    page.click(".baseline a")
    assert page.texts(ROWS) == ["S.New"]
    page.choose("#filter-baseline", "known")
    assert page.texts(ROWS) == ["S.Old"]
    page.click("#clear")
    page.choose("#filter-shard", "2")
    assert set(page.texts(ROWS)) == set(shards[1].tests)


def test_address_keeps_the_chosen_test_and_finding(page, open_page, red_run):
    first = page.text(CHOSEN)
    page.click(".row:nth-child(2)")
    second = page.text(CHOSEN)
    assert page.fragment == f"#test=gemm-test::{second}"
    page.click(".row:nth-child(5)")
    page.press(Keys.DOWN, Keys.DOWN)
    seventh = page.text(CHOSEN)
    page.driver.refresh()
    assert page.text(CHOSEN) == seventh and page.is_in_view(CHOSEN)

    finding = red_run.findings[-1]["id"]
    page.click(f"#digest a[href$='{finding}']")
    assert page.fragment == f"#finding={finding}"
    for earlier in (seventh, second):
        page.driver.back()
        assert page.text(CHOSEN) == earlier and page.is_in_view(CHOSEN)
    page.driver.back()
    assert (page.fragment, page.text(CHOSEN)) == ("", first)

    page = open_page(red_run.out, fragment=f"#finding={finding}")
    assert finding in page.focus.text and page.is_in_view("summary:focus")
    assert open_page(red_run.out, fragment="#test=Copy.Size77&status=failed").text(CHOSEN) == "Copy.Size77"
    assert open_page(red_run.out, fragment="#timeline").is_in_view("#timeline h2")


def test_filters_and_order_outlast_a_log_a_reload_and_being_sent(page, open_page, red_run):
    def state():
        values = page.script("return [...document.querySelectorAll('.filters > *')].map((control) => control.value)")
        return values, page.text("#matches"), page.texts(ROWS), page.text(CHOSEN), page.is_in_view(CHOSEN)

    search(page, "size 1")
    for menu, value in {"filter-status": "passed", "filter-binary": "copy-test", "order": "slow"}.items():
        page.choose(f"#{menu}", value)
    page.click(".row:nth-child(3)")
    before = state()
    assert before[1] == "19 of 106 tests"
    page.click(LOG)
    page.wait_until(lambda: page.driver.current_url.endswith(".log"))
    page.driver.back()
    assert state() == before
    page.driver.refresh()
    assert state() == before
    open_page(red_run.out, fragment=page.fragment)
    assert state() == before


def test_findings_and_failed_assertions_are_all_at_the_top_with_their_lines(page, red_run):
    lines = (FIXTURES / "bugs.cpp").read_text().splitlines()
    *in_findings, in_test = page.texts("#digest .place")
    assert in_findings == [f"tests/fixtures/bugs.cpp:{bug['line']}" for bug in red_run.findings]
    sources, [assertion] = page.texts("#digest .code"), page.texts("#digest .message")
    assert sources[:2] == [lines[bug["line"] - 1].strip() for bug in red_run.findings]
    assert in_test.startswith("tests/fixtures/scripted.cpp:") and "planted failure" in assertion
    assert page.is_in_view("#digest li")
    page.click("#digest li:nth-last-child(2) a")
    assert page.text(CHOSEN) == "Gemm.Fails"
    number = int(in_test.rpartition(":")[2])
    asserted = (FIXTURES / "scripted.cpp").read_text().splitlines()[number - 1].strip()
    assert sources[2:] == [asserted] and page.texts(".attempt .culprit")[0].split(None, 1) == [str(number), asserted]


def test_attempt_leads_to_its_process_and_that_to_all_its_tests(page, red_run):
    attempts = red_run.tests["Gemm.ReadsFreed"]["attempts"]
    search(page, "Gemm.ReadsFreed")
    assert page.texts(".attempt .process") == [f"Process {attempt['process']}" for attempt in attempts]
    page.click(".attempt .process")
    page.driver.refresh()
    first = attempts[0]["process"]
    assert page.text("#process strong") == f"Process {first}" and page.is_in_view("#process")
    page.click("#process .link")
    there = {name: [attempt["process"] for attempt in test["attempts"]] for name, test in red_run.tests.items()}
    there = {name: numbers for name, numbers in there.items() if first in numbers}
    assert set(page.texts(ROWS)) == set(there) and any(numbers[-1] != first for numbers in there.values())


def overlap(boxes):
    def cross(one, other):
        return one["left"] < other["right"] and other["left"] < one["right"] and one["top"] < other["bottom"] and other["top"] < one["bottom"]

    return any(cross(*pair) for pair in itertools.combinations(boxes, 2))


def test_phone_reaches_every_section_and_nothing_overlaps(open_page, red_run):
    page = open_page(red_run.out, width=360, height=700)
    assert page.is_in_view("nav a") and not overlap(page.boxes(".brand, nav a, #theme"))
    for position, title in enumerate(page.texts("h2"), 1):
        page.click(f"nav a:nth-child({position})")
        assert page.text("section:focus h2") == title and page.is_in_view("section:focus h2")
    assert len(page.boxes(".axis span")) > 1 and not overlap(page.boxes(".axis span"))


def test_without_script_and_styles_the_page_says_what_is_red(open_blocked, red_run):
    page = open_blocked(red_run.out)
    assert page.text("h1") == "sanrun: failed" and page.texts("button, input, select") == []
    assert page.texts("h2")[:3] == ["Problems (1)", "Findings (2)", "Red tests (3)"]
    text = page.find("body").text
    assert red_run.results["problems"][0]["title"] in text and re.search(r"> \d+ \|.*planted failure", text)
    assert all(bug["id"] in text and bug["rerun"] in text and f"> {bug['line']} |" in text for bug in red_run.findings)
    assert all(f"gemm-test::{name} {red_run.statuses[name]}" in page.texts("h3") for name in red_run.red)
    assert unquote(urlparse(page.find("#plain a").get_property("href")).path).endswith(".log")
    page = open_blocked(red_run.out, fragment="#test=" + quote("gemm-test::Gemm.Fails"))
    assert page.text(":target") == "gemm-test::Gemm.Fails failed"


@pytest.fixture(scope="module")
def merges(one_toolchain, tmp_path_factory):
    """Shards 1 and 2 of 3, each run in a folder of its own; and the same with a rerun of the first."""
    folder = tmp_path_factory.mktemp("merges")
    binary = install(one_toolchain, folder, {f"S.Leaks{index}": "leak" for index in range(9)})
    for shard in "12":
        (folder / shard).mkdir()
        Sanrun(folder / shard).run("-j1", "--shard", f"{shard}/3", binary, out="out")
        # Most builds name their sources from the root; the fixtures' does not.
        journal = folder / shard / "out" / "journal.jsonl"
        journal.write_text(journal.read_text().replace('"tests/fixtures/', '"/src/tests/fixtures/'))
    sanrun = Sanrun(folder)
    assert sanrun("rerun", "1/out", "-j1", "--out", "again").code == 1
    assert sanrun("merge", "1/out", "2/out", "--out", "partial").code == 1
    assert sanrun("merge", "1/out", "2/out", "again", "--out", "with-rerun").code == 1
    return folder


def test_red_merge_that_lacks_a_shard_says_so_at_the_top(open_page, open_blocked, merges):
    page = open_page(merges / "partial")
    assert page.text(".verdict") == "incomplete and failed"
    assert page.texts("#digest a")[0] == "shard 3/3 is missing" and page.is_in_view("#digest a")
    missing = 9 - int(page.text("#matches").split()[0])
    assert page.text(".counts .incomplete") == f"{missing} missing" and page.texts(".shares .incomplete") == [""]
    page.click("#digest a")
    assert "shard 3/3" in page.focus.text
    page = open_blocked(merges / "partial")
    assert page.text("h1") == "sanrun: incomplete and failed" and page.texts("h3")[0] == "shard 3/3 is missing"


def test_merge_from_different_folders_keeps_whole_paths(open_page, merges):
    [finding] = json.loads((merges / "partial" / "results.json").read_text())["findings"]
    page = open_page(merges / "partial")
    assert finding["file"].startswith("/") and page.text("#digest .place") == f"{finding['file']}:{finding['line']}"
    assert re.search(r" /.*tests/fixtures/bugs\.cpp:\d+", page.texts(".frame.user")[0])
    assert page.texts(".frame.user")[0].endswith(f" {finding['file']}:{finding['line']}")


def test_rerun_has_lanes_of_its_own(open_page, merges):
    page = open_page(merges / "with-rerun")
    assert page.texts("#lanes > span") == [f"{run} · worker 1" for run in ("rerun", "shard 1", "shard 2")]


def test_slowest_first_goes_by_the_longest_attempt(sanrun, one_scripted, open_page):
    binary = one_scripted({"S.Steady": "sleep 100", "S.Retried": "once system sleep 0.7 && false"})
    run = sanrun.run("--retries", "1", binary)
    first, *_, last = run.tests["S.Retried"]["attempts"]
    assert (first["status"], last["status"]) == ("failed", "passed")
    assert open_page(run.out, fragment="#tests&order=slow").texts(ROWS) == ["S.Retried", "S.Steady"]


def test_long_names_show_where_they_differ(sanrun, open_page, tmp_path):
    stem = "matmul_test.matmul/pre_checkin_matmul_f16_rf16_rf16_rf16_rf32_r_NN_128_128_128_1_128_128_0_128_128_batch"
    names = [f"{stem}_{end}" for end in ("relu1", "relu2")] + [stem.replace("NN", turn) for turn in ("NT", "TT")]
    write_journal(tmp_path / "long", names, red=0)
    sanrun("report", "--reports", "html", "long")
    page = open_page(tmp_path / "long", fragment="#tests", width=360)
    unclipped = """return [...document.querySelectorAll(arguments[0])].map((name) => [...name.children].flatMap((part) => {
      const range = new Range();
      range.setStart(part.firstChild, 0);
      return [...part.textContent].filter((_, at) => {
        range.setEnd(part.firstChild, at + 1);
        return range.getBoundingClientRect().right < part.getBoundingClientRect().right + 1;
      });
    }).join(''))"""
    assert page.texts(ROWS) == names and len(set(page.script(unclipped, ROWS))) == len(names)


def test_what_a_leak_holds_is_listed(open_page, red_run, tmp_path):
    held = '"holds":[{"function":"grow<int>","bytes":2048,"objects":2}]'
    (tmp_path / "report.html").write_text((red_run.out / "report.html").read_text().replace('"holds":[]', held, 1))
    assert open_page(tmp_path).texts(".held li") == ["2.0 KiB in 2 objects from grow<int>"]


def test_folder_of_the_first_release_opens(sanrun, open_page, tmp_path):
    shutil.copytree(RELEASED / "64bd490" / "red", tmp_path / "red")
    assert sanrun("report", "--reports", "html", "red").code == 1
    page = open_page(tmp_path / "red", fragment="#test=red-test::Pool.Fails")
    page.click(".attempt .process")
    page.click("#process .link")
    assert "Pool.Fails" in page.texts(ROWS)
