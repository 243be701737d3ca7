# Copy env.example to .env beside this file, fill it in, and run `docker compose up --build --detach`.
name: guardapp

x-guardapp: &guardapp
  build: {context: .., dockerfile: docker/Dockerfile}
  env_file: .env
  environment:
    GUARDAPP_PRODUCTION: "1"
    GUARDAPP_DATA: /data
    GUARDAPP_URL: ${GUARDAPP_URL:?Set GUARDAPP_URL in .env}
    GUARDAPP_READER_URL: http://reader:8001
    DATABASE_URL: postgresql://guardapp:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres:5432/guardapp
    REDIS_URL: redis://:${REDIS_PASSWORD:?Set REDIS_PASSWORD in .env}@redis:6379/0
  volumes: ["data:/data", "models:/models"]
  depends_on:
    migrate: {condition: service_completed_successfully}
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-timing: &timing {interval: 30s, timeout: 25s, retries: 3, start_period: 60s}

services:
  migrate:
    <<: *guardapp
    command: [guardapp, migrate]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    restart: "no"

  web:
    <<: *guardapp
    command: [gunicorn, --config, "python:guardapp.gunicorn", --bind, "0.0.0.0:8000"]
    # Loopback only: from outside, the TLS proxy on this host is the one way in.
    # A service on this network, such as LiteLLM, calls the gateway at http://web:8000.
    ports: ["127.0.0.1:${GUARDAPP_PORT:-8000}:8000"]
    healthcheck: {<<: *timing, test: [CMD, guardapp, health, "http://127.0.0.1:8000/ready"]}

  # An import or a replay occupies its worker, so proofs have their own.
  proof-worker:
    <<: *guardapp
    command: [guardapp, worker, --queues, proofs]
    healthcheck: {<<: *timing, test: [CMD, guardapp, health, proofs]}

  replay-worker:
    <<: *guardapp
    command: [guardapp, worker, --queues, archive]
    healthcheck: {<<: *timing, test: [CMD, guardapp, health, archive]}

  model-worker:
    <<: *guardapp
    command: [guardapp, worker, --queues, models]
    healthcheck: {<<: *timing, test: [CMD, guardapp, health, models]}

  scheduler:
    <<: *guardapp
    command: [guardapp, scheduler]
    healthcheck: {<<: *timing, test: [CMD, guardapp, health, scheduler]}

  reader:
    <<: *guardapp
    command: [guardapp, reader, --host, "0.0.0.0", --port, "8001"]
    healthcheck: {<<: *timing, test: [CMD, guardapp, health, "http://127.0.0.1:8001/health"]}

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: guardapp
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    # Its log would otherwise quote the row and the statement behind an error.
    command: [postgres, -c, log_error_verbosity=terse, -c, log_min_error_statement=panic]
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256mb
    healthcheck:
      # By TCP, since the server that sets up a new volume listens only on its socket.
      test: [CMD, pg_isready, --host, "127.0.0.1", --port, "5432", --username, guardapp]
      interval: 5s
      retries: 24
    restart: unless-stopped

  # It keeps nothing: its messages are ids of jobs, and the scheduler sends lost ones again.
  redis:
    image: redis:7.2
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD}"]
    healthcheck:
      test: [CMD, redis-cli, -e, -h, "127.0.0.1", -p, "6379", ping]
      interval: 5s
      retries: 24
    restart: unless-stopped

volumes:
  data:
  models:
  postgres:
