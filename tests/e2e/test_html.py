"""report.html, as headless Chromium shows it. No page may log an error or ask for anything."""

import json
import shutil
from urllib.parse import unquote, urlparse

import pytest
from selenium.webdriver.common.keys import Keys
from support.browser import Browser
from support.builder import FIXTURES, ROOT
from support.runner import Sanrun
from support.scripted import install
from support.standin import WITH_HIP, gpu_machine

ROWS = "#test-list .row .mono"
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
    opened = []

    def open_report(folder, **how):
        opened.append((folder / "report.html").as_uri())
        return browser.open(folder / "report.html", **how)

    yield open_report
    assert (browser.take_console(), browser.take_requests()) == ([], opened)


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
        page.choose("#filter-gpu", f"GPU {device}")
        there = [test for test in red_run.tests.values() if device in [a["device"] for a in test["attempts"]]]
        assert page.text("#matches") == f"{len(there)} of 106 tests"


def test_chosen_test_shows_its_message_output_attempts_and_log(page, red_run):
    search(page, "Gemm.Fails")
    test = red_run.tests["Gemm.Fails"]
    assert len(page.texts(".attempt")) == len(test["attempts"])
    message, output = page.texts(".attempt pre")[:2]
    assert "planted failure" in message and "the tile was 7" in output
    assert page.text("#test-detail .command code") == test["rerun"]
    log = unquote(urlparse(page.find(".attempt a").get_property("href")).path)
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

    page.press(Keys.TAB, Keys.TAB, Keys.TAB)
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


def test_markup_stays_text(sanrun, one_scripted, open_page, tmp_path):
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


def write_journal(folder, count, red):
    """A made-up run of `count` tests, of which the first `red` fail with 64 KiB of output."""
    names = [f"Gemm/Sizes.Works/f16_m{index // 1000}_n{index % 1000}" for index in range(count)]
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
    return names


def test_list_taller_than_a_browser_allows_and_details_past_their_room(sanrun, open_page, tmp_path):
    names = write_journal(tmp_path / "big", count=260_000, red=260)
    assert sanrun("report", "--reports", "html", "big").code == 1
    page = open_page(tmp_path / "big")
    assert page.text("#matches") == "260,000 tests" and page.texts(".attempt pre") == ["tile" * 2**14]
    page.script("arguments[0].scrollTop = 1e9", page.find("#test-list"))
    page.wait_until(lambda: page.texts(ROWS)[-1] == names[-1])
    page.choose("#filter-status", "failed")
    page.find("#test-list").send_keys(Keys.END)
    assert page.text(CHOSEN) == names[259] and "no room" in page.text("#test-detail")
    assert page.text("#test-detail a") == "logs/process-1.log"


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
    page.choose("#filter-shard", "shard 2")
    assert set(page.texts(ROWS)) == set(shards[1].tests)
