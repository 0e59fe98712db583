"""Runs clang-tidy on the project's sources, and remembers by content which ones passed.

    tidy.py BUILD_DIR [PATH_PREFIX...]

A source is checked again when it, a project header that it includes, its flags, the configuration or an
installed library changes. The results are kept in the user's cache folder, so a new clone benefits too.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-19"
ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fedsched-tidy"
INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)


def with_headers(source: Path) -> list[Path]:
    """The source and every project header that it reaches. Project includes are relative to the root."""
    found = [source]
    for path in found:
        found += [ROOT / name for name in INCLUDE.findall(path.read_text()) if ROOT / name not in found]
    return found


def toolchain() -> bytes:
    """Changes with clang-tidy's version and with any installed library's."""
    version = subprocess.check_output([TIDY, "--version"]).split(b"Host CPU")[0]
    if not Path("/usr/bin/dpkg-query").exists():
        return version
    return version + subprocess.check_output(["dpkg-query", "--show", "*-dev"])


def stamp_for(source: Path, command: str, tools: bytes) -> Path:
    digest = hashlib.sha256(tools + command.replace(str(ROOT), "").encode())
    configurations = [folder / ".clang-tidy" for folder in source.parents if folder.is_relative_to(ROOT)]
    for path in with_headers(source) + [path for path in configurations if path.exists()]:
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return CACHE / digest.hexdigest()


def write_overlay(build: Path) -> None:
    """Has clang read a copy of libtorch 1.13's List.h in which three functions are only declared.

    Their bodies use a std::vector of a type that is not complete yet. GCC accepts that in C++20; clang does not.
    """
    original = Path("/usr/include/ATen/core/List.h")
    roots: list[dict[str, str]] = []
    if original.exists():
        text = original.read_text().replace("inline const IValue* ptr_to_first", "const IValue* ptr_to_first")
        for function in (r"explicit ListImpl\(", r"intrusive_ptr<ListImpl> copy\(", r"ptr_to_first_element\(const GenericList"):
            text = re.sub(rf"({function}[^)]*\)( const)?)[^{{;]*\{{[^}}]*\}}", r"\1;", text)
        (build / "List.h").write_text(text)
        roots.append({"name": str(original), "type": "file", "external-contents": str(build / "List.h")})
    (build / "overlay.json").write_text(json.dumps({"version": 0, "use-external-names": False, "roots": roots}))


def check(build: Path, source: Path, stamp: Path) -> bool:
    command = [TIDY, "--quiet", f"--vfsoverlay={build / 'overlay.json'}", "-p", str(build), str(source)]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        print(run.stdout or run.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main(build: Path, prefixes: tuple[str, ...]) -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    write_overlay(build)
    tools = toolchain()
    stamps: dict[Path, Path] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        if not source.is_relative_to(build) and str(source.relative_to(ROOT)).startswith(prefixes):
            stamps[source] = stamp_for(source, entry["command"], tools)
    stale = [source for source, stamp in stamps.items() if not stamp.exists()]
    print(f"clang-tidy: checking {len(stale)} of {len(stamps)} sources", flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda source: check(build, source, stamps[source]), stale))
    return 0 if stamps and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), tuple(sys.argv[2:]) or ("",)))
