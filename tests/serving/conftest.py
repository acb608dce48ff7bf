import functools

import pytest

from docmt_tf.serving.export import export_model
from docmt_tf.storage.locations import bundled_names
from tests.serving.fresh_process import FreshProcess, RemoteSession
from tests.serving.systems import BUNDLED, System, model_named
from tests.support import SYSTEMS

_QUICK = ("force", "gru-memory-context")
# Repairs are over half of a graph, and the same for every network.
_REPAIRED = (*_QUICK, "generate", BUNDLED)
_IS_BUNDLED = pytest.mark.skipif(BUNDLED not in bundled_names(), reason=f"{BUNDLED} is missing")


def _system(name, *marks):
    """One worker takes all tests of a system, and exports it once."""
    slow = [] if name in _QUICK else [pytest.mark.slow]
    return pytest.param(name, marks=[*slow, pytest.mark.xdist_group(name), *marks])


_SYSTEMS = [*map(_system, SYSTEMS), _system(BUNDLED, _IS_BUNDLED)]


@pytest.fixture(scope="session")
def fresh_process():
    with FreshProcess() as process:
        yield process


@pytest.fixture(scope="session")
def system_named(fresh_process, tmp_path_factory):
    @functools.cache
    def export(name):
        repair = name in _REPAIRED
        model = model_named(name, repair)
        path = export_model(model, model.config.search, tmp_path_factory.mktemp(name))
        is_optimized = name in _QUICK  # As in a server; it takes a minute.
        return System(name, model, path, RemoteSession(fresh_process, path, is_optimized))

    return export


@pytest.fixture(scope="module", params=_SYSTEMS)
def system(request, system_named):
    return system_named(request.param)


@pytest.fixture(scope="session")
def window_system(system_named):
    return system_named("force")
