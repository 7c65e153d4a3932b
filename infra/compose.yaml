# AKGP for a team. Copy env.example to .env first; docs/operations.md has the steps.
name: akgp

x-image: &image
  image: akgp:local
  pull_policy: never  # `prefect` builds it for all, since builds of one name at once collide
  init: true
  restart: unless-stopped

x-store: &store
  AKGP_DATABASE_URL: postgresql://akgp:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/akgp

x-backbone: &backbone
  AKGP_BACKBONE_URL: ${AKGP_BACKBONE_URL:-}
  AKGP_BACKBONE_KEY: ${AKGP_BACKBONE_KEY:-}

x-check: &check
  interval: 10s
  timeout: 10s
  retries: 5
  start_period: 2m

x-worker: &worker
  <<: *image
  command: [akgp, worker, --health-port, "8080"]
  environment:
    <<: [*store, *backbone]
    PREFECT_API_URL: http://prefect:4200/api
    PREFECT_API_AUTH_STRING: akgp:${PREFECT_PASSWORD:?set it in .env}
    AWS_ENDPOINT_URL: http://storage:9000
    AWS_ACCESS_KEY_ID: akgp
    AWS_SECRET_ACCESS_KEY: ${STORAGE_PASSWORD:?set it in .env}
    AWS_DEFAULT_REGION: us-east-1
  volumes:
    - workspace:/workspace
    - cache:/cache
    - backups:/backups
    - ${AKGP_DATA:?set it in .env}:/data:ro
  shm_size: 2gb
  depends_on:
    postgres: {condition: service_healthy}
    prefect: {condition: service_healthy}
    storage: {condition: service_healthy}
  healthcheck:
    <<: *check
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/health')"]

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: akgp
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    configs:
      - {source: databases, target: /docker-entrypoint-initdb.d/databases.sql}
    volumes: [postgres:/var/lib/postgresql/data]
    ports: ["127.0.0.1:5432:5432"]
    healthcheck:
      <<: *check
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, akgp]

  storage:
    image: rclone/rclone:1.73
    restart: unless-stopped
    entrypoint: []
    command: [sh, -c, "mkdir -p /storage/akgp && exec rclone serve s3 /storage --addr 0.0.0.0:9000"]
    environment:
      RCLONE_AUTH_KEY: '"akgp,${STORAGE_PASSWORD:?set it in .env}"'
      RCLONE_S3_SECRET_ACCESS_KEY: ${STORAGE_PASSWORD:?set it in .env}  # for the health check
    volumes: [storage:/storage]
    ports: ["127.0.0.1:9000:9000"]
    healthcheck:
      <<: *check
      test: [CMD, rclone, lsd, ":s3,provider=Rclone,endpoint='http://127.0.0.1:9000',access_key_id=akgp:"]

  prefect:
    <<: *image
    build: {context: .., dockerfile: infra/Dockerfile}
    command: [prefect, server, start, --host, 0.0.0.0, --port, "4200"]
    environment:
      PREFECT_SERVER_DATABASE_CONNECTION_URL: postgresql+asyncpg://akgp:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/prefect
      PREFECT_SERVER_API_AUTH_STRING: akgp:${PREFECT_PASSWORD:?set it in .env}
      PREFECT_SERVER_ANALYTICS_ENABLED: "false"
      PREFECT_SERVER_UI_API_URL: /api
      PREFECT_SERVER_UI_STATIC_DIRECTORY: /home/akgp/prefect-ui
    ports: ["127.0.0.1:4200:4200"]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:4200/api/health')"]

  worker: *worker

  worker-gpu:
    <<: *worker
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: all, capabilities: [gpu]}

  app:
    <<: *image
    command: [akgp, app, --host, 0.0.0.0, --port, "8501", --sign-in]
    environment:
      <<: [*store, *backbone]
      AKGP_APP_URL: ${AKGP_APP_URL:-}
      AKGP_OIDC_URL: ${AKGP_OIDC_URL:-}
      AKGP_OIDC_CLIENT_ID: ${AKGP_OIDC_CLIENT_ID:-}
      AKGP_OIDC_CLIENT_SECRET: ${AKGP_OIDC_CLIENT_SECRET:-}
      AKGP_COOKIE_SECRET: ${AKGP_COOKIE_SECRET:-}
      AKGP_TEAM: ${AKGP_TEAM:-}
      AKGP_RATERS: ${AKGP_RATERS:-}
    volumes: [workspace:/workspace, cache:/cache, backups:/backups]
    ports: ["127.0.0.1:8501:8501"]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8501/_stcore/health')"]

  # It needs a trained run to start, and refuses to start without its key.
  service:
    <<: *image
    profiles: [serve]
    command: [akgp, serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: [*store, *backbone]
      AKGP_SERVE_KEY: ${AKGP_SERVE_KEY:-}
    volumes: [workspace:/workspace, cache:/cache]
    ports: ["127.0.0.1:8000:8000"]
    stop_grace_period: 1m  # to answer the requests that it has admitted
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]

configs:
  databases:
    content: CREATE DATABASE prefect;

volumes:
  postgres:
  storage:
  workspace:
  cache:
  backups:
