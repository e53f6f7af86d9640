# Redis, the API and a worker. For more workers: docker compose up --scale worker=3
name: betarho

x-betarho: &betarho
  build: .
  restart: unless-stopped
  depends_on:
    redis:
      condition: service_healthy

services:
  redis:
    image: redis:7-alpine
    # Redis holds the data as well as the queue, so it must persist every write and evict nothing.
    command: redis-server --appendonly yes --appendfsync always --maxmemory-policy noeviction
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
      REDIS_URL: redis://redis:6379
      BETARHO_WORKERS: "0"
    ports:
      # The API asks for no key, so it is published to this machine only.
      - "127.0.0.1:${PORT:-3000}:3000"
    healthcheck:
      test: ["CMD", "node", "-e", "fetch('http://127.0.0.1:3000/healthz').then((r) => process.exit(r.ok ? 0 : 1))"]
      interval: 10s

  worker:
    <<: *betarho
    command: ["node", "dist/workers/main.js"]
    environment:
      REDIS_URL: redis://redis:6379

volumes:
  redis-data:
