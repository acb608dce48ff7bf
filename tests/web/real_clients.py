"""Tries an installed server with both APIs' clients: python -m tests.web.real_clients docmt FLAGS

Its model must translate "It is old." after "I see a lamp." as the bundled en-de does.
"""

import contextlib
import io
import os
import subprocess
import sys

import deepl
import requests
from libretranslatepy import LibreTranslateAPI

from tests.files.formats.helpers import docx, paragraph, run, unzipped


@contextlib.contextmanager
def started(*command):
    """The process and its address."""
    command = [*command, "--mode=serve", "--port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            log = ""
            while not (line := process.stderr.readline()).startswith("Serving "):
                assert line, log
                log += line
            yield process, line.split()[-1]
        finally:
            process.kill()


def main():
    os.environ.pop("PYTHONPATH", None)  # The server must not find the clone.
    os.environ["no_proxy"] = "127.0.0.1"
    word = docx(paragraph(run("I see a "), run("lamp", "<w:b/>"), run(". It is old. Thank you.")))
    with started(*sys.argv[1:]) as (process, url):
        client, output = deepl.DeepLClient("any", server_url=url), io.BytesIO()
        client.translate_document(word, output, filename="a.docx", target_lang="DE")
        form = {"data": {"source": "en", "target": "de"}, "files": {"file": ("a.docx", word)}}
        address = requests.post(f"{url}/translate_file", **form).json()["translatedFileUrl"]
        files = output.getvalue(), requests.get(address).content
        for text in (
            client.translate_text(
                "It is old. Thank you.", context="I see a lamp.", target_lang="DE"
            ).text,
            LibreTranslateAPI(url).translate("I see a lamp. It is old. Thank you.", "en", "de"),
            *(unzipped(file)["word/document.xml"] for file in files),
        ):
            assert "Sie ist" in text, text
        assert all(requests.get(url + path).ok for path in ("/", "/static/page.js"))
        process.terminate()
        assert process.wait() == 0
    print("Both clients translate a text in its context, and a DOCX.")


if __name__ == "__main__":
    main()
