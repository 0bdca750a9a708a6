# A team's set-up. See docs/deploy.md.
x-spanloop: &spanloop
  build: .
  restart: unless-stopped
  init: true
  environment:
    SPANLOOP_DATABASE_URL: postgres://spanloop:${POSTGRES_PASSWORD:?Set it in .env, with letters and digits only}@postgres/spanloop
    SPANLOOP_BROKER_URL: redis://redis/0
    SPANLOOP_URL: ${SPANLOOP_URL:-}
    SPANLOOP_WEB_PROCESSES: ${SPANLOOP_WEB_PROCESSES:-2}
  env_file: [{path: .env, required: false}]
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  web:
    <<: *spanloop
    command: [serve, --host, 0.0.0.0, --no-browser, --no-workers]
    ports:
      - ${SPANLOOP_PUBLISH:-127.0.0.1:8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health')"]
      interval: 10s
      start_period: 2m

  models:
    <<: *spanloop
    command: [worker, --queues, "loop,tag,long"]

  files:
    <<: *spanloop
    command: [worker, --queues, files]

  postgres:
    image: postgres:17
    restart: unless-stopped
    # A web process holds 8 connections, and a worker about 10.
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: spanloop
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, spanloop]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    # Messages are only wake-ups, so Redis keeps nothing on disk.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

volumes:
  data:
  postgres:
