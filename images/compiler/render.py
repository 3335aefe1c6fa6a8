"""Renders an SLS with real Salt. The request comes on standard input, and the high data or the errors go out."""

import importlib
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

sys.path.insert(0, "/usr/lib/pkgdrill-salt")
config, loader, state = (importlib.import_module(f"salt.{name}") for name in ["config", "loader", "state"])
FILLED_IN = ["template", "context", "defaults", "contents", "contents_pillar", "contents_grains"]


def fill_in(arguments: list[Any], name: str, functions: Any) -> None:
    """Puts the text that a `file.managed` state would write in place of the arguments that make it."""
    given = {key: value for argument in arguments if isinstance(argument, dict) for key, value in argument.items()}
    text = given.get("contents")
    for kind in ["pillar", "grains"]:
        if f"contents_{kind}" in given:
            text = functions[f"{kind}.get"](given[f"contents_{kind}"], None)
    if text is not None:
        parts = text if isinstance(text, list) else [text]
        text = "".join(f"{line}\n" for part in parts for line in str(part).splitlines())
        text = text if given.get("contents_newline", True) else text.rstrip("\n")
    elif "template" in given:
        sources = given.get("source", [])
        sources = sources if isinstance(sources, list) else [sources]
        served = (functions["cp.get_file_str"](source) for source in sources if str(source).startswith("salt://"))
        text = next((found for found in served if found is not False), None)
    if text is not None and "template" in given:
        context = {"name": given.get("name", name), **(given.get("context") or {})}
        fill = functions["file.apply_template_on_contents"]
        text = fill(text, given["template"], context, given.get("defaults"), "base")
        if not isinstance(text, str):
            raise ValueError(f"the template of '{name}' failed: {text['comment']}")
    if text is not None:
        arguments[:] = [it for it in arguments if not isinstance(it, dict) or not set(it) & set(FILLED_IN)]
        arguments.append({"__rendered__": text})


def render(request: dict[str, Any], home: str) -> dict[str, Any]:
    for name, content in request["files"].items():
        path = Path(home, "states", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode("latin-1"))
    options = config.minion_config(None)
    options.update(id="pkgdrill", file_client="local", file_roots={"base": [f"{home}/states"]}, pillar_roots={})
    options.update(cachedir=home, enable_fqdns_grains=False, metadata_server_grains=False)
    options["grains"] = {**loader.grains(options), **request["grains"]}
    top = state.HighState(options, request["pillar"])
    top.push_active()
    high, errors = top.render_highstate({"base": [request["sls"]]})
    if not errors:
        high, errors = top.state.reconcile_extend(high)
    try:
        for name, body in high.items():
            if not errors and isinstance(body, dict) and "managed" in (body.get("file") or []):
                fill_in(body["file"], name, top.state.functions)
    except Exception as error:  # noqa: BLE001 - a template may raise anything
        errors = [error]
    return {"pkgdrill_errors": [str(error) for error in errors]} if errors else dict(high)


def main() -> None:
    answer = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    with tempfile.TemporaryDirectory() as home, answer:
        json.dump(render(json.load(sys.stdin), home), answer, default=str, ensure_ascii=False)


main()
