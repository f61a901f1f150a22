"""What was last compiled in this folder, for `pdec train` with no argument."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pdec.errors import InputError

RECORD = Path(".pdec/compiled.json")


def remember(modules: Iterable[Path]) -> None:
    # A read-only folder loses the shorthand, which is no reason to fail the compile.
    with suppress(OSError):
        RECORD.parent.mkdir(exist_ok=True)
        RECORD.write_text(json.dumps([os.fspath(module) for module in modules]))


def last_compiled() -> Path:
    try:
        modules = [Path(module) for module in json.loads(RECORD.read_bytes())]
    except (OSError, ValueError, TypeError):
        modules = []
    if not modules:
        raise InputError("nothing has been compiled in this folder; name a spec: pdec train SPEC")
    if len(modules) > 1:
        choices = "".join(f"\n  pdec train {module}" for module in modules)
        raise InputError(f"several specs were compiled last; choose one:{choices}")
    return modules[0]
