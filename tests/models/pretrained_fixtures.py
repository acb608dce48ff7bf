"""The small Hugging Face folders in tests/fixtures/pretrained, and what transformers gave."""

import gzip
import io
import json
import shutil
from pathlib import Path

import h5py

from docmt_tf.models.loading import load_model

FIXTURES = Path(__file__).parents[1] / "fixtures" / "pretrained"
KINDS = ("marian", "t5", "t5-v1_1")
FAIRSEQ_KINDS = ("m2m-100", "nllb", "mbart-50")
MULTILINGUAL_KINDS = (*FAIRSEQ_KINDS, "madlad", "mt5")


def load(folder, **languages):
    return load_model(str(folder), **{"target_language": "it", **languages})


def load_from_english(folder, **languages):
    return load(folder, **{"source_language": "en", **languages})


def recorded(name):
    lines = (FIXTURES / "expected" / f"{name}.jsonl").read_bytes().splitlines()
    return [json.loads(line) for line in lines]


def copy_of(kind, parent):
    return shutil.copytree(FIXTURES / kind, parent / kind)


def keras_file_without_bias():
    content = io.BytesIO(gzip.decompress((FIXTURES / "marian-tf_model.h5.gz").read_bytes()))
    with h5py.File(content, "r+") as file:
        del file[file.visit(lambda name: name if name.endswith("final_logits_bias:0") else None)]
    return content.getvalue()


def edit_json(path, **changes):
    path.write_text(json.dumps({**json.loads(path.read_bytes()), **changes}))
