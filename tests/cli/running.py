import json
import subprocess
import sys


def referee(*arguments):
    done = subprocess.run([sys.executable, "-m", "referee", *map(str, arguments)], capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


def referee_json(*arguments):
    done = referee(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(*arguments):
    done = referee(*arguments, "--json")
    assert (done.returncode, done.stdout) == (2, "")
    return done.stderr
