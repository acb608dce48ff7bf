# docker compose -f savedmodels/compose.yaml up
# With the front door: DOCMT_API_KEY=... docker compose -f savedmodels/compose.yaml --profile door up
name: docmt
services:
  serving:
    image: tensorflow/serving:2.20.0
    command:
      - --model_config_file=/models/models.config
      - --model_config_file_poll_wait_seconds=60
      - --enable_batching=true
      - --batching_parameters_file=/models/batching.config
      - --monitoring_config_file=/models/monitoring.config
      - --rest_api_timeout_in_ms=30000
    environment:
      TF_ENABLE_ONEDNN_OPTS: "1"  # Off by default on some processors, and much faster.
    ports:
      # The server has no authentication, so only this machine can reach it.
      - 127.0.0.1:8500:8500  # gRPC
      - 127.0.0.1:8501:8501  # REST and metrics
    volumes:
      - .:/models:ro
    restart: unless-stopped
    healthcheck:
      # The image has no curl.
      test:
        - CMD
        - bash
        - -c
        - >-
          exec 3<>/dev/tcp/127.0.0.1/8501
          && printf 'GET /v1/models/en-de HTTP/1.0\r\n\r\n' >&3
          && grep -q AVAILABLE <&3
      interval: 10s
      start_period: 5m

  door:
    profiles: [door]
    build:
      context: ..
      dockerfile_inline: |
        FROM python:3.12-slim
        WORKDIR /source
        COPY setup.cfg pyproject.toml README.md ./
        COPY configs configs
        COPY docmt_tf docmt_tf
        RUN pip install --no-cache-dir '.[serve]'
        USER nobody
        ENTRYPOINT ["docmt"]
    command:
      - --mode=serve
      - --server=serving:8501/v1/models/en-de
      - --host=0.0.0.0
      - --port=5000
    environment:
      - DOCMT_API_KEY  # It does not start without one.
    ports:
      - 127.0.0.1:5000:5000  # It speaks plain HTTP: put a proxy with TLS before it.
    depends_on:
      serving:
        condition: service_healthy
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:5000/health')"]
      interval: 10s
      start_period: 1m
    stop_grace_period: 5m  # For the files in hand.
    restart: unless-stopped
