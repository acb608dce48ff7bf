import signal
import subprocess
import sys

from tests.tasks import ROOT

NESTED = """
import hashlib, logging, os, signal, threading
from docmt_tf.cli.interruption import stopping_promptly
logging.basicConfig(level="INFO", format="%(message)s")
with stopping_promptly(), stopping_promptly(lambda: "Stopped."):
    print(threading.active_count(), flush=True)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGTERM]).start()
    hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)
"""


def test_nested_blocks_share_one_watcher_which_says_the_inner_message():
    command = [sys.executable, "-c", NESTED]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert (result.stdout, result.stderr) == ("2\n", "Stopped.\n")
    assert result.returncode == 128 + signal.SIGTERM
