"""Runs clang-tidy on the project's sources, and remembers by content which ones passed.

    tidy.py BUILD_DIR [PATH_PREFIX...]

A source is checked again when it, a project header that it includes, its flags, the configuration or an
installed library changes. The results are kept in the user's cache folder, so a new clone benefits too.

Most of clang-tidy's time goes to library headers, so sources with the same flags are checked in batches, each as one
file that includes them. If a batch fails, the sources that it blames are checked alone, and that is their verdict.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

TIDY = "clang-tidy-22"
ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fedsched-tidy"
INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)
UNNAMED_NAMESPACE = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.MULTILINE | re.DOTALL)
DECLARED = re.compile(r"^(?!template|TEST|INSTANTIATE|RC_)\w[^(={;\n]*?(\w+)(?:\(| =| ?\{| final| : |;)", re.MULTILINE)
PLAIN_ENUM = re.compile(r"^enum (?!class)[^{]*\{([^}]*)", re.MULTILINE)
LARGEST_BATCH = 16


@dataclass
class Batch:
    flags: tuple[str, ...]
    sources: list[Path] = field(default_factory=list)
    # What its sources declare in unnamed namespaces, which a batch merges.
    names: set[str] = field(default_factory=set)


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
    for path in [*with_headers(source), ROOT / ".clang-tidy"]:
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


def flags_of(command: str) -> tuple[str, ...]:
    words = shlex.split(command)
    return tuple(words[1:words.index("-o")])


def make_batches(flags: dict[Path, tuple[str, ...]]) -> list[Batch]:
    batches: list[Batch] = []
    for source, own in flags.items():
        unnamed = "".join(UNNAMED_NAMESPACE.findall(source.read_text()))
        names = {*DECLARED.findall(unnamed), *re.findall(r"\w+", " ".join(PLAIN_ENUM.findall(unnamed)))}
        suited = (each for each in batches if each.flags == own and len(each.sources) < LARGEST_BATCH and not each.names & names)
        batch = next(suited, None)
        if batch is None:
            batches.append(batch := Batch(own))
        batch.sources.append(source)
        batch.names |= names
    return sorted(batches, key=lambda each: -len(each.sources))


def complaints(build: Path, flags: tuple[str, ...], sources: list[Path]) -> str:
    file = sources[0]
    if len(sources) > 1:
        # Under this name, the static analyzer treats the included sources as main files.
        file = build / f"UnifiedSource-{'-'.join(file.relative_to(ROOT).parts)}"
        file.write_text("".join(f'#include "{source}"  // NOLINT(bugprone-suspicious-include)\n' for source in sources))
    command = [TIDY, "--quiet", f"--config-file={ROOT / '.clang-tidy'}", f"--vfsoverlay={build / 'overlay.json'}", str(file)]
    run = subprocess.run([*command, "--", *flags], capture_output=True, text=True, check=False)
    return "" if run.returncode == 0 else run.stdout or run.stderr or f"{file}: clang-tidy failed"


def check(build: Path, flags: tuple[str, ...], sources: list[Path], stamps: dict[Path, Path]) -> bool:
    found = complaints(build, flags, sources)
    if not found:
        for source in sources:
            stamps[source].touch()
        return True
    if len(sources) == 1:
        print(found, flush=True)
        return False
    blamed = [source for source in sources if f"{source}:" in found] or sources[:1]
    print(f"clang-tidy: checking {', '.join(source.name for source in blamed)} apart, for {found.splitlines()[0]}", flush=True)
    rest = [source for source in sources if source not in blamed]
    parts = [[source] for source in blamed] + ([rest] if rest else [])
    return all([check(build, flags, part, stamps) for part in parts])


def main(build: Path, prefixes: tuple[str, ...]) -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    write_overlay(build)
    tools = toolchain()
    stamps: dict[Path, Path] = {}
    stale: dict[Path, tuple[str, ...]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        if not source.is_relative_to(build) and str(source.relative_to(ROOT)).startswith(prefixes):
            stamps[source] = stamp_for(source, entry["command"], tools)
            if not stamps[source].exists():
                stale[source] = flags_of(entry["command"])
    batches = make_batches(stale)
    print(f"clang-tidy: checking {len(stale)} of {len(stamps)} sources, in {len(batches)} batches", flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda batch: check(build, batch.flags, batch.sources, stamps), batches))
    return 0 if stamps and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), tuple(sys.argv[2:]) or ("",)))
