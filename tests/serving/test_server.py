"""The files in savedmodels/, and the real server where it is installed."""

import contextlib
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest
import requests
import yaml
from google.protobuf import (
    descriptor_pb2,
    descriptor_pool,
    message_factory,
    text_format,
    wrappers_pb2,
)
from tensorflow_serving.config import model_server_config_pb2

from docmt_tf import Translator
from docmt_tf.backends.endpoint import Endpoint
from docmt_tf.backends.server import SENTENCES_PER_REQUEST
from docmt_tf.serving.export import SERVER_RELEASE
from tests.support import random_documents

FOLDER = Path(__file__).parents[2] / "savedmodels"
SERVICE = yaml.safe_load((FOLDER / "compose.yaml").read_text())["services"]["serving"]
SERVER_FLAGS = dict(flag.split("=") for flag in SERVICE["command"])
BINARY = shutil.which("tensorflow_model_server")

# tensorflow-serving-api leaves these messages out. The fields are those that savedmodels/ uses
# of the server's session_bundle_config.proto and monitoring_config.proto.
UNPUBLISHED_MESSAGES = """
name: "unpublished.proto" syntax: "proto3" dependency: "google/protobuf/wrappers.proto"
message_type {
  name: "BatchingParameters"
  field { name: "max_batch_size" number: 1 type_name: ".google.protobuf.Int64Value" }
  field { name: "batch_timeout_micros" number: 2 type_name: ".google.protobuf.Int64Value" }
  field { name: "max_enqueued_batches" number: 3 type_name: ".google.protobuf.Int64Value" }
  field { name: "num_batch_threads" number: 4 type_name: ".google.protobuf.Int64Value" }
}
message_type {
  name: "PrometheusConfig"
  field { name: "enable" number: 1 type: TYPE_BOOL }
  field { name: "path" number: 2 type: TYPE_STRING }
}
message_type {
  name: "MonitoringConfig"
  field { name: "prometheus_config" number: 1 type_name: ".PrometheusConfig" }
}
"""


def unpublished(name):
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(wrappers_pb2.DESCRIPTOR.serialized_pb)
    pool.Add(text_format.Parse(UNPUBLISHED_MESSAGES, descriptor_pb2.FileDescriptorProto()))
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))()


def on_host(path):
    """Where a path in the container is outside it."""
    (volume,) = SERVICE["volumes"]
    outside, inside, _ = volume.split(":")
    return FOLDER / outside / Path(path).relative_to(inside)


def parsed(flag, message):
    return text_format.Parse(on_host(SERVER_FLAGS[flag]).read_text(), message)


def test_the_model_config_points_at_the_documented_export_folder():
    config = parsed("--model_config_file", model_server_config_pb2.ModelServerConfig())
    (model,) = config.model_config_list.config
    assert (model.name, model.model_platform) == ("en-de", "tensorflow")
    assert on_host(model.base_path) == FOLDER / "en-de"


def test_a_batch_holds_the_clients_largest_request():
    batching = parsed("--batching_parameters_file", unpublished("BatchingParameters"))
    assert SERVER_FLAGS["--enable_batching"] == "true"
    assert batching.max_batch_size.value >= SENTENCES_PER_REQUEST


def test_metrics_are_on():
    prometheus = parsed(
        "--monitoring_config_file", unpublished("MonitoringConfig")
    ).prometheus_config
    assert (prometheus.enable, prometheus.path) == (True, "/monitoring/prometheus/metrics")


def test_the_image_is_the_release_that_export_warns_about():
    assert SERVICE["image"].startswith("tensorflow/serving:{}.{}.".format(*SERVER_RELEASE))


@pytest.fixture
def real_server(window_system):
    loopback = ("127.0.0.1", 0)
    with socket.create_server(loopback) as first, socket.create_server(loopback) as second:
        grpc_port, port = first.getsockname()[1], second.getsockname()[1]
    files = ("--batching_parameters_file", "--monitoring_config_file")
    command = [
        *(BINARY, f"--port={grpc_port}", f"--rest_api_port={port}"),
        *("--model_name=tiny", f"--model_base_path={window_system.path.parent}"),
        *("--enable_batching=true", *(f"{flag}={on_host(SERVER_FLAGS[flag])}" for flag in files)),
    ]
    with subprocess.Popen(command) as process:
        try:
            wait_until_listening(process, port)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def wait_until_listening(process, port):
    """The server opens its REST port once the model is loaded and warm."""
    for _ in range(600):
        assert process.poll() is None, "the server stopped"
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.5)
    pytest.fail("the server did not start")


@pytest.mark.skipif(BINARY is None, reason="tensorflow_model_server is not on PATH")
def test_the_real_server_gives_the_text_of_the_session(real_server, window_system):
    url, documents = f"{real_server}/v1/models/tiny", random_documents(10, longest=50)
    expected = window_system.translate(["\n".join(document) for document in documents])
    found = Translator.connect(url).translate(documents)
    assert found == [reply.translation.split("\n") for reply in expected]

    row = {"source_before": "a lamp.", "target_before": "", "source": "it is.", "source_after": ""}
    outputs = Endpoint(url).predict("next_sentence", **{name: [text] for name, text in row.items()})
    (sentence,) = window_system.next_sentence([tuple(row.values())])
    assert outputs["translations"] == [sentence.translation]

    metrics = requests.get(f"{real_server}/monitoring/prometheus/metrics", timeout=30)
    assert ":tensorflow:serving:request_count" in metrics.text
