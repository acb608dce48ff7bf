#!/usr/bin/env bash
# Users get the newest libraries that setup.cfg admits, but their server is built on the locked
# TensorFlow. So: install the wheel afresh, export there, and run the export under .venv.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
locked=$root/.venv/bin/python
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH

# The wheel is built from the source distribution, so nothing stale in build/ gets into it.
"$locked" -m build --outdir dist "$root" >build.log 2>&1 || { cat build.log >&2; exit 1; }
"$locked" -m venv newest
newest/bin/python -m pip install --quiet --no-compile "$(echo dist/*.whl)[serve]"
newest/bin/python -m pip freeze | grep -iE '^(tensor|keras|protobuf|numpy|sentencepiece)'

for noun in lamp:Lampe door:Tür clock:Uhr bag:Tasche cup:Tasse jacket:Jacke; do
  for adjective in old:alt new:neu red:rot small:klein; do
    printf 'I see a %s.\nIt is %s.\nThank you.\n\n' "${noun%:*}" "${adjective%:*}" >>corpus.en
    printf 'Ich sehe eine %s.\nSie ist %s.\nDanke.\n\n' "${noun#*:}" "${adjective#*:}" >>corpus.de
  done
done

newest/bin/docmt --mode=train,export,translate --flagfile=configs/tiny.cfg \
  --source_prev=1 --source_next=1 --target_prev=1 --max_steps=100 \
  --train_source=corpus.en --train_target=corpus.de --cache_dir=cache --model_dir=run \
  --export_dir=export --input=corpus.en --input_format=lines --output=newest.de 2>&1 | tee log
if grep -E 'absl::|^[IWE]0000 |\.cc:[0-9]+\]' log; then
  echo "TensorFlow's own log is showing." >&2
  exit 1
fi

cp "$root/examples/keras_fit.py" .
newest/bin/python keras_fit.py run | tail -1 | grep "Sie ist"

"$locked" - <<'PYTHON'
from pathlib import Path

from docmt_tf.serving.session import ExportSession


def documents(name):
    return Path(name).read_text("utf-8").strip().split("\n\n")


sources, expected = documents("corpus.en"), documents("newest.de")
session = ExportSession(Path("export/1"))
served = session.run("serving_default", documents=sources)["translations"]
assert list(map(bytes.decode, served)) == expected, (served, expected)

first, second, third = sources[0].split("\n")
before, wanted, _ = expected[0].split("\n")
context = {"source_before": [first], "target_before": [before], "source_after": [third]}
served = session.run("next_sentence", source=[second], **context)["translations"]
assert served == [wanted.encode()], (served, wanted)
print(f"The locked TensorFlow gives the same text for {len(sources)} documents.")
PYTHON

# The wheel's server, with both APIs' own clients.
PYTHONPATH=$root "$locked" -m tests.web.real_clients \
  newest/bin/docmt --model=run --source_language=en --target_language=de --cache_dir=cache
