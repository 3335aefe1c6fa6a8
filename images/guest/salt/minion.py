"""A minion without a master, as `salt-call --local` makes one."""

import functools
import importlib
import json
import os
import re
import tempfile
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import hooks

config, loader, lazy = (importlib.import_module(f"salt.{name}") for name in ["config", "loader", "loader.lazy"])
NAMED = re.compile(rb"""(?:__virtualname__ =|return) ["'](\w+)["']|__virtual_aliases__ = .*""")
every_file = lazy.LazyLoader._iter_files


@functools.cache
def virtual_names(path: str) -> set[bytes]:
    return {word for found in NAMED.finditer(Path(path).read_bytes()) for word in re.findall(rb"\w+", found[0])}


def likely_files(self: Any, module: str) -> Iterator[str]:
    """To learn that a function doesn't exist, Salt would load all its modules. Only these could have it."""
    for name in every_file(self, module):
        path = self.file_mapping[name][0]
        is_stock = path.startswith(os.path.dirname(config.__path__[0])) and path.endswith(".py")
        if name == module or not is_stock or module.encode() in virtual_names(path):
            yield name


@functools.cache
def settings() -> dict[str, Any]:
    options: dict[str, Any] = config.minion_config("/etc/salt/minion")
    options.update(caller=True, pillar={})
    options["grains"] = loader.grains(options)
    lazy.LazyLoader._iter_files = likely_files
    return options


def run(job: dict[str, Any]) -> Any:
    # This folder stays writable when the disk is full.
    with tempfile.TemporaryDirectory(dir="/run/pkgdrill") as home:
        for name, content in job["files"].items():
            path = Path(home, "states", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode("latin-1"))
        options = {**settings(), "cachedir": home, "file_roots": {"base": [f"{home}/states"]}}
        options["grains"] = {**options["grains"], **job["grains"]}
        functions = loader.minion_mods(options, utils=loader.utils(options), context={})
        return functions["state.apply"](job["sls"], test=job["test"], pillar=job["pillar"], concurrent=True)


def warm() -> None:
    states = "a: {pkg.removed: [], service.dead: [], file.missing: [name: /a], cmd.run: [], test.nop: []}"
    run({"files": {"warm.sls": states}, "sls": "warm", "test": True, "pillar": None, "grains": {}})


def apply(path: str) -> None:
    job = json.loads(Path(path).read_text(encoding="utf-8"))
    settings()
    hooks.install(job["references"])
    try:
        returned = run(job)
    except Exception as crash:  # noqa: BLE001 - some requisites make Salt's own runner fail
        traceback.print_exc(limit=-5)
        returned = [f"Salt crashed: {crash!r}"]
    print(json.dumps(returned, indent=2, default=str))
    hooks.finish(returned)
