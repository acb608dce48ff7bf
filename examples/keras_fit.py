"""Fine-tunes a model with Keras alone: `python examples/keras_fit.py [MODEL]`."""

import sys

import keras

import docmt_tf

documents = [
    docmt_tf.Document(
        "1", ("I see a lamp.", "It is old."), ("Ich sehe eine Leuchte.", "Sie ist alt.")
    ),
    docmt_tf.Document(
        "2", ("I see a sofa.", "It is new."), ("Ich sehe eine Couch.", "Sie ist neu.")
    ),
]
model = docmt_tf.load_model(sys.argv[1] if sys.argv[1:] else "en-de")
model.summary()
model.compile(optimizer="adam")
model.fit(docmt_tf.window_dataset(documents, model, batch_size=2), epochs=5)
model.save("mine.keras")

translator = docmt_tf.Translator.load(keras.saving.load_model("mine.keras"))
print(translator.translate([documents[0].source]))
