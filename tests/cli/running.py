"""Run the command line in this process, or in a subprocess where a test needs that. Starting Python is slow."""

import io
import json
import signal
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

import pytest

from referee.cli import main


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


def in_subprocess(*arguments, **options):
    command = [sys.executable, "-m", "referee", *map(str, arguments)]
    done = subprocess.run(command, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options})
    assert "Traceback" not in done.stderr
    return done


def referee(*arguments):
    line, out, err = ["referee", *map(str, arguments)], io.StringIO(), io.StringIO()
    with (
        patch.object(sys, "argv", line),
        patch.object(signal, "signal"),  # The signals stay pytest's.
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as ending,
    ):
        main()
    assert "Traceback" not in err.getvalue()
    return subprocess.CompletedProcess(line, ending.value.code or 0, out.getvalue(), err.getvalue())


def referee_json(*arguments, run=referee):
    done = run(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(*arguments):
    done = referee(*arguments, "--json")
    assert (done.returncode, done.stdout) == (2, "")
    return done.stderr
