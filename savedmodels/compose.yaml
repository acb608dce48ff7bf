# docker compose -f savedmodels/compose.yaml up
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
