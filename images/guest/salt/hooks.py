"""Lets pkgdrill know what Salt is working on. Only the wait for zypper's lock ends otherwise than it would."""

from __future__ import annotations

import importlib
import json
import os
import sys
import time
from pathlib import Path
from types import FrameType
from typing import Any

state, timed, exceptions = (
    importlib.import_module(f"salt.{name}") for name in ["state", "utils.timed_subprocess", "exceptions"]
)
GUARDS = {"_run_check_onlyif", "_run_check_unless", "_run_check_cmd"}
PAUSES = [5, 10, 45, 120, 420, 1200, 1800]

references: dict[str, str] = {}
reactions: set[str] = set()
told: dict[str, Any] = {}
waits: list[int] = []


def ask(*words: object) -> str:
    """As ask.sh does it, but the answer is plain text."""
    stem = f"/run/pkgdrill/{os.getpid()}"
    if not os.path.exists(f"{stem}.bell"):
        os.mkfifo(f"{stem}.bell")
    Path(f"{stem}.question").write_bytes(b"".join(str(word).replace("\0", "").encode() + b"\0" for word in words))
    with open(f"{stem}.bell", "r+b", buffering=0) as bell:
        Path("/run/pkgdrill/calls").write_text(f"{os.getpid()}\n")
        bell.readline()
    return Path(f"{stem}.answer").read_text()


def reference(tag: str) -> str:
    module, title, name, *_ = tag.split("_|-")
    function = tag.rsplit("_|-", 1)[1]
    if module == "Listen_Error":
        return f"listen[{name.replace('listen_', '', 1)}: {title.replace('listen_', '', 1)}]"
    return references.get(tag.rsplit("_|-", 1)[0], f"{module}.{function}[{title}]")


def tell(running: dict[str, Any]) -> None:
    """Tells of each return that is new."""
    for tag, returned in running.items():
        if isinstance(returned, dict) and told.get(tag) is not returned:
            told[tag] = returned
            changes = returned["changes"] or {}
            moves = {
                key: [str(move["old"] or ""), str(move["new"] or "")]
                for key, move in (changes.items() if isinstance(changes, dict) else [])
                if isinstance(move, dict) and {"old", "new"} <= set(move) and tag.startswith(("pkg_", "pkgrepo_"))
            }
            printed = [changes.get(key, "") for key in ["stdout", "stderr"]] if tag.startswith("cmd_") else []
            facets = {
                "reference": reference(tag),
                "number": returned.get("__run_num__", 0),
                "result": returned["result"],
                "has_changes": bool(changes),
                "moves": moves,
                "comment": "\n".join([str(returned["comment"]), *printed]).strip(),
                "is_reaction": reference(tag) in reactions,
            }
            ask("agent", "end", json.dumps(facets))


def finish(returned: Any) -> None:
    if isinstance(returned, dict):
        tell(returned)
    ask("agent", "errors", json.dumps([] if isinstance(returned, dict) else [str(error) for error in returned]))


def command_at_work() -> str | None:
    """The command of the `cmd` state that starts a process, an empty one for a guard, and none for any other."""
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_code.co_name in GUARDS:
            return ""
        if frame.f_code.co_filename.endswith("/states/cmd.py") and "name" in frame.f_locals:
            return str(frame.f_locals["name"])
        frame = frame.f_back
    return None


def install(known: dict[str, str]) -> None:
    references.update(known)
    # The hooks double the frames of a chain of requisites.
    sys.setrecursionlimit(2 * sys.getrecursionlimit())
    call, call_chunk = state.State.call, state.State.call_chunk
    start, wait, sleep = timed.TimedProc.__init__, timed.TimedProc.run, time.sleep

    def hooked_call(self: Any, low: dict[str, Any], *arguments: Any, **options: Any) -> Any:
        name = reference(state._gen_tag(low))
        if low["fun"] == "mod_watch":
            reactions.add(name)
        waits.clear()
        ask("agent", "begin", name)
        return call(self, low, *arguments, **options)

    def hooked_call_chunk(self: Any, *arguments: Any) -> Any:
        running = call_chunk(self, *arguments)
        tell(running)
        return running

    # pkgdrill keeps the time, so it is the one to say that a command has timed out.
    def hooked_start(self: Any, words: Any, **options: Any) -> None:
        command = command_at_work()
        self.is_watched = command is not None
        if self.is_watched:
            ask("command", "exec" if command else "guard", command, options.pop("timeout", None) or 0, "open")
            options["start_new_session"] = True
        start(self, words, **options)

    def hooked_wait(self: Any) -> Any:
        code = wait(self)
        if self.is_watched and ask("command-end") == "timed-out":
            raise exceptions.TimedProcTimeoutError(f"{self.command} : Timed out after its limit")
        return code

    def hooked_sleep(seconds: float) -> None:
        caller = sys._getframe(1).f_code
        if caller.co_filename.endswith("/zypperpkg.py"):
            waits.append(PAUSES[len(waits) % len(PAUSES)])
            ask("pause", waits[-1])
            if waits[-1] == PAUSES[-1]:
                message = "Salt waits for zypper's lock without end; pkgdrill gave up after an hour"
                raise exceptions.CommandExecutionError(message)
        elif caller.co_filename.endswith(("/modules/test.py", "/states/service.py")):
            ask("pause", seconds)
        else:
            sleep(seconds)

    state.State.call, state.State.call_chunk = hooked_call, hooked_call_chunk
    timed.TimedProc.__init__, timed.TimedProc.run = hooked_start, hooked_wait
    time.sleep = hooked_sleep  # type: ignore[assignment]
