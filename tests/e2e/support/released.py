"""The scripted binaries whose result folders lie in tests/released."""

from .builder import ROOT

RELEASED = ROOT / "tests" / "released"

# Each is the arguments of `install`.
RED = {
    "name": "red-test",
    "tests": {
        "Pool.Idles": "",
        "Pool.Leaks": "leak",
        "Pool.Fails": "poison; fail",
        "Pool.Victim": "fail_if_poisoned",
        "Queue.Crashes": "use_after_free",
        "Queue.Idles": "",
        "Device.Opens": "",
    },
    "suite_setup": {"Device": "fail"},
}
GREEN = {"name": "green-test", "tests": {f"Green.Test{index}": "" for index in range(5)} | {"Green.Skips": "skip"}}
KNOWN = {"name": "known-test", "tests": {"Io.Reads": "", "Io.Aborts": "abort", "Io.Writes": ""}}
# The pause brings on a leak check, which makes the passes before it final.
KILLED = {"name": "long-test", "tests": {"Long.Idles": "", "Long.Pauses": "sleep 2100", "Long.Hangs": "hang", "Long.Last": ""}}
