"""Records what symsig answers, so that a change of design can be shown to leave the answers alone.

    python -m tests.recording record FOLDER [PART...]
    python -m tests.recording compare FOLDER FOLDER

Only public functions are called. To record another checkout, run this folder as a script with that checkout on
PYTHONPATH. The comparison prints each difference, and its exit status is 1 if there is one. Keys that
only the second recording has are counted apart, since a schema may gain keys.
"""

import argparse
import json
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path

import symsig

HERE = Path(__file__).resolve().parent
ATLAS = HERE.parents[1] / "docs" / "atlas" / "atlas.json"
ABSENT = "(absent)"


def catalogue():
    return json.loads(ATLAS.read_text("utf-8"))["activations"]


def lines(name):
    return (HERE / name).read_text("utf-8").splitlines()


def signatures():
    for name in catalogue():
        yield name, partial(symsig.signature, name)
        yield f"{name} off centre", partial(symsig.signature, name, "1.5", "0.25")


def claims():
    return ((claim, partial(symsig.prove, claim)) for claim in lines("claims.txt"))


def terms():
    return ((term, partial(symsig.evaluate, term)) for term in lines("terms.txt"))


def audit():
    yield "audit", symsig.audit


def atlas():
    """The results that make up each entry."""
    for name, entry in catalogue().items():
        for sigma in ("0.5", "1", "2"):
            yield f"{name} at {sigma}", partial(symsig.signature, name, sigma, digits=100)
        yield f"{name} derived", partial(symsig.derive, entry["formula"])
        yield f"{name} critical", partial(symsig.critical, name, digits=100)


PARTS = {part.__name__: part for part in (signatures, claims, terms, audit, atlas)}


def answer(job):
    try:
        return json.loads(job().to_json())
    except symsig.SymsigError as error:
        return {"error": str(error)}


def record(folder, parts):
    folder.mkdir(parents=True, exist_ok=True)
    for part in parts or PARTS:
        start = time.process_time()
        answers = {label: answer(job) for label, job in PARTS[part]()}
        (folder / f"{part}.json").write_text(json.dumps(answers, indent=1, ensure_ascii=False) + "\n", "utf-8")
        print(f"{part}: {len(answers)} in {time.process_time() - start:.1f} CPU seconds", flush=True)


def recorded(folder):
    found = {path.stem: json.loads(path.read_text("utf-8")) for path in sorted(folder.glob("*.json"))}
    return found or sys.exit(f"{folder} holds no recording")


def differences(old, new, place=()):
    """The path, the old value and the new one, wherever two pieces of JSON differ."""
    if isinstance(old, list) and isinstance(new, list):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from differences(old.get(key, ABSENT), new.get(key, ABSENT), (*place, key))
    elif old != new:
        yield place, old, new


def compare(old, new):
    changes, new_keys = 0, Counter()
    for place, before, after in differences(recorded(old), recorded(new)):
        if before is ABSENT and isinstance(place[-1], str):
            new_keys[f"{place[0]}: {place[-1]}"] += 1
        else:
            changes += 1
            print(f"{' / '.join(map(str, place))}\n  - {before!s:.300}\n  + {after!s:.300}")
    print(f"{changes} differences; new keys: {dict(new_keys)}")
    return bool(changes)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    recording, comparing = commands.add_parser("record"), commands.add_parser("compare")
    recording.add_argument("folder", type=Path)
    recording.add_argument("parts", nargs="*", help=f"some of {', '.join(PARTS)}; all by default")
    comparing.add_argument("folders", type=Path, nargs=2)
    options = parser.parse_args()
    return record(options.folder, options.parts) if options.command == "record" else compare(*options.folders)


if __name__ == "__main__":
    sys.exit(main())
