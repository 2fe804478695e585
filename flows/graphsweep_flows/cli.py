"""The `graphsweep` command: each module of `commands` holds the function of the same name."""

import gc
import importlib
import os
import pkgutil
import signal
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from graphsweep.errors import InputError, RunStoppedError
from graphsweep_flows import commands

WORK_FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
RESUME = "Finished trials are stored: run the same command to go on."


def _version() -> str:
    from importlib.metadata import version  # slow to import, and seldom wanted

    return version("graphsweep")


def build_app(wanted: Sequence[str] = ()) -> App:
    app = App(
        name="graphsweep",
        help="Monte-Carlo sweeps on networks, each held against its theory.",
        version=_version,
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
        suppress_keyboard_interrupt=False,
    )
    names = [module.name for module in pkgutil.iter_modules(commands.__path__) if module.name[0] != "_"]
    for name in [name for name in names if name in wanted] or names:
        app.command(getattr(importlib.import_module(f"{commands.__name__}.{name}"), name), name=name)
    return app


def run_command(arguments: Sequence[str]) -> int:
    """Run one command line and give its exit status."""
    try:
        return build_app(arguments[:1])(arguments, exit_on_error=False, result_action="return_value") or 0
    except CycloptsError:  # already explained
        return BAD_INPUT
    except InputError as error:
        print(f"graphsweep: {error}", file=sys.stderr)
        return BAD_INPUT
    except RunStoppedError as error:
        print(f"graphsweep: {error}\n{RESUME}", file=sys.stderr)
        return WORK_FAILED


def main() -> None:
    # Redirected output on Windows would otherwise be in a code page that has no Greek.
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    gc.set_threshold(100_000)  # or collecting takes a third of the time of importing the libraries
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        status = run_command(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`
        os._exit(WORK_FAILED)
    except KeyboardInterrupt:
        print("graphsweep: interrupted", file=sys.stderr, flush=True)
        # Our processes are stopped by now. Prefect's exit hooks would wait for a server that is gone.
        os._exit(INTERRUPTED)
    gc.freeze()  # nothing is worth collecting on the way out
    sys.exit(status)
