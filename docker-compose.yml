# Valkey, the API and a worker. Put REDIS_PASSWORD and BETARHO_API_KEYS in a file .env: see docs/installing.md.
# For more workers: docker compose up --scale worker=3
name: betarho

x-environment: &environment
  REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env, to letters and digits}@redis:6379
  LOG_LEVEL: ${LOG_LEVEL:-}
  BETARHO_BLOB_URL: ${BETARHO_BLOB_URL:-}
  # With no value here, each is passed on only if it is set: the AWS SDK does not always take empty for unset.
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:
  AWS_SESSION_TOKEN:
  AWS_REGION:
  AWS_ENDPOINT_URL:
  AWS_ENDPOINT_URL_S3:
  AWS_MAX_ATTEMPTS:

x-betarho: &betarho
  build: .
  user: node
  init: true
  restart: unless-stopped
  depends_on:
    redis:
      condition: service_healthy
  healthcheck:
    test: ["CMD", "node", "-e", "fetch('http://127.0.0.1:3000/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
    interval: 10s
    start_period: 30s

services:
  # The service and its volume keep the names that they had under redis:7-alpine, whose user also has the ID 999.
  redis:
    image: valkey/valkey:9.1-alpine
    user: valkey
    init: true
    # It holds the data as well as the queue, so it must persist every write and evict nothing.
    command:
      - valkey-server
      - --requirepass
      - ${REDIS_PASSWORD}
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --maxmemory
      - ${REDIS_MEMORY:-2gb}
      - --maxmemory-policy
      - noeviction
      # Without this, Valkey refuses the files of Redis 7.4. It still stops at any value that it cannot read.
      - --rdb-version-check
      - relaxed
    environment:
      VALKEYCLI_AUTH: ${REDIS_PASSWORD}
    restart: unless-stopped
    volumes:
      - redis-data:/data
    healthcheck:
      test: ["CMD-SHELL", "valkey-cli ping | grep -q PONG"]
      interval: 2s
      retries: 30

  api:
    <<: *betarho
    environment:
      <<: *environment
      BETARHO_WORKERS: "0"
      BETARHO_API_KEYS: ${BETARHO_API_KEYS:?set it in .env, to NAME:KEY pairs}
      BETARHO_EXPERIMENT_KEYS: ${BETARHO_EXPERIMENT_KEYS:-}
      BETARHO_CORS_ORIGINS: ${BETARHO_CORS_ORIGINS:-}
      BETARHO_REQUEST_SECONDS: ${BETARHO_REQUEST_SECONDS:-}
      BETARHO_RATE_LIMIT: ${BETARHO_RATE_LIMIT:-}
      BETARHO_QUEUE_LIMIT: ${BETARHO_QUEUE_LIMIT:-}
      BETARHO_RETENTION_DAYS: ${BETARHO_RETENTION_DAYS:-}
    ports:
      # The API speaks plain HTTP, so it is published to this machine only, for a proxy that adds TLS.
      - "127.0.0.1:${PORT:-3000}:3000"

  worker:
    <<: *betarho
    command: ["node", "dist/workers/main.js"]
    environment:
      <<: *environment
      BETARHO_METRICS_PORT: "3000"
      BETARHO_THREADS: ${BETARHO_THREADS:-}
      BETARHO_JOB_SECONDS: ${BETARHO_JOB_SECONDS:-}

volumes:
  redis-data:
