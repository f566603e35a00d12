"""Headless Chromium, for pages on the file system."""

import json
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
)
SHOWN = "[...document.querySelectorAll(arguments[0])].filter((element) => element.checkVisibility())"


class Browser:
    def __init__(self):
        browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
        assert browser and driver, "install chromium and chromium-driver"
        options = webdriver.ChromeOptions()
        options.binary_location = browser
        for flag in (*FLAGS, *(["--no-sandbox"] if os.geteuid() == 0 else [])):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(driver), options=options)

    def open(self, path, fragment="", width=1280, height=900, theme="light"):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        scheme = {"name": "prefers-color-scheme", "value": theme}
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})
        # Or a new fragment alone would not load the page anew.
        self.driver.get("about:blank")
        self.driver.get(path.as_uri() + fragment)
        return self

    @property
    def fragment(self):
        return self.script("return location.hash")

    def boxes(self, selector):
        """Where the text of the matching elements is drawn, in the window."""
        box = "const range = new Range(); range.selectNodeContents(element); return range.getBoundingClientRect().toJSON()"
        return self.script(f"return {SHOWN}.map((element) => {{ {box} }})", selector)

    def is_in_view(self, selector):
        width, height = self.script("return [innerWidth, innerHeight]")
        boxes = self.boxes(selector)
        return bool(boxes) and all(0 <= b["top"] and b["bottom"] <= height and 0 <= b["left"] and b["right"] <= width for b in boxes)

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """Of the matching elements that are shown."""
        return self.script(f"return {SHOWN}.map((element) => element.textContent)", selector)

    def text(self, selector):
        [text] = self.texts(selector)
        return text

    def click(self, selector):
        element = self.find(selector)
        self.script("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def choose(self, selector, value):
        Select(self.find(selector)).select_by_value(value)

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    @property
    def focus(self):
        return self.driver.switch_to.active_element

    def wait_until(self, condition):
        WebDriverWait(self.driver, 20, poll_frequency=0.05).until(lambda _: condition())

    def take_console(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def take_requests(self):
        """What pages on the file system have asked for, themselves included."""
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        sent = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
        return [request["request"]["url"] for request in sent if request["documentURL"].startswith("file:")]
