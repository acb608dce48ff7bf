import concurrent.futures

import pytest

from docmt_tf.web.options import KEY_VARIABLE
from tests.web.stand_in import KEY, OTHER_KEY, Shouter, running


@pytest.fixture(scope="module", autouse=True)
def no_key_of_the_developers():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv(KEY_VARIABLE, raising=False)
        yield


@pytest.fixture(scope="module")
def shared_server():
    with running(Shouter(), Shouter(target="fr", controls=())) as server:
        yield server


@pytest.fixture
def server(shared_server):
    backend = shared_server.backend
    for state in (backend.batches, backend.gate, backend.is_waiting):
        state.clear()
    yield shared_server
    backend.gate.set()


@pytest.fixture
def key_file(tmp_path):
    (path := tmp_path / "keys").write_text(f"{KEY}\n{OTHER_KEY}\n")
    return str(path)


@pytest.fixture
def clients():
    with concurrent.futures.ThreadPoolExecutor(16) as pool:
        yield pool
