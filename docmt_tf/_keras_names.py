"""Lets `keras.saving.load_model` open our networks, though `import docmt_tf` imports no Keras."""

import pkgutil
from types import ModuleType
from typing import Any, NamedTuple

import wrapt

_NETWORKS = "transformer:Transformer", "recurrent_model:RecurrentModel"


class _Deferred(NamedTuple):
    """Stands in Keras's registry until the class itself is imported, and takes its place."""

    place: str

    def from_config(self, config: dict[str, Any]) -> Any:
        return pkgutil.resolve_name(f"docmt_tf.models.{self.place}").from_config(config)


def announce_networks() -> None:
    def announce(keras: ModuleType) -> None:
        for place in _NETWORKS:
            name = f"docmt_tf>{place.partition(':')[2]}"
            keras.saving.get_custom_objects().setdefault(name, _Deferred(place))

    wrapt.register_post_import_hook(announce, "keras")
