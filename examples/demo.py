"""Translates a model-written document with and without context, and shows where they differ."""

from pathlib import Path

import docmt_tf

sentences = Path(__file__).with_name("flea-market.txt").read_text(encoding="utf-8").splitlines()
translator = docmt_tf.Translator.load("en-de")
(in_context,) = translator.translate([sentences])
(alone,) = translator.without_context().translate([sentences])

for source, better, plain in zip(sentences, in_context, alone, strict=True):
    print(source)
    if better == plain:
        print(f"    both:         {better}")
    else:
        print(f"  * alone:        {plain}\n  * with context: {better}")
