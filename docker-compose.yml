# Redis, the API and a worker. Put REDIS_PASSWORD and BETARHO_API_KEYS in a file .env: see docs/running.md.
# For more workers: docker compose up --scale worker=3
name: betarho

x-environment: &environment
  REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env, to letters and digits}@redis:6379
  LOG_LEVEL: ${LOG_LEVEL:-}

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
  redis:
    image: redis:7-alpine
    user: redis
    # Redis holds the data as well as the queue, so it must persist every write and evict nothing.
    command:
      - redis-server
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
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    restart: unless-stopped
    volumes:
      - redis-data:/data
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 2s
      retries: 30

  api:
    <<: *betarho
    environment:
      <<: *environment
      BETARHO_WORKERS: "0"
      BETARHO_API_KEYS: ${BETARHO_API_KEYS:?set it in .env, to NAME:KEY pairs}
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
