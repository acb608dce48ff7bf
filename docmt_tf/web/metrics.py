"""What `/metrics` tells. No label takes a value that a client chose."""

import prometheus_client as prometheus

REQUESTS = prometheus.Counter("docmt_requests", "Requests answered.", ["route", "status"])
SECONDS = prometheus.Histogram("docmt_request_seconds", "Time to answer.", ["route"])
SENTENCES = prometheus.Counter("docmt_sentences", "Sentences translated.", ["pair"])
IN_HAND = prometheus.Gauge("docmt_in_hand", "What is waiting or running.", ["kind"])
BATCH_CALLS = prometheus.Histogram(
    "docmt_batch_calls", "Calls that shared a batch.", ["lane"], buckets=(1, 2, 4, 8, 16, 32, 64)
)
