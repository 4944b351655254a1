# The worker and its four services, to try on one machine. See docs/worker.md.
name: shallflow

services:
  worker:
    build: .
    init: true
    restart: unless-stopped
    # Longer than worker.shutdown_grace_seconds, so that a task is handed back rather than killed.
    stop_grace_period: 30s
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["${ESTATE:-./examples/estate}:/estate:ro"]
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_PASSWORD: ${SERVICES_PASSWORD:?set it to 32 hex digits}
      DATABASE_URL: postgresql://postgres:${SERVICES_PASSWORD}@postgres/postgres
      REDIS_URL: redis://:${SERVICES_PASSWORD}@redis/0
      AZURE_STORAGE_ACCOUNT_NAME: shallflow
      AZURE_STORAGE_ACCOUNT_KEY: ${SERVICES_PASSWORD}
      AZURE_STORAGE_BLOB_ENDPOINT: http://blob:10000/shallflow
    depends_on:
      neo4j: { condition: service_healthy }
      postgres: { condition: service_healthy }
      redis: { condition: service_started }
      blob: { condition: service_started }

  neo4j:
    image: neo4j:5.26
    environment:
      NEO4J_AUTH: neo4j/${SERVICES_PASSWORD}
      NEO4J_dbms_usage__report_enabled: "false"
    volumes: ["neo4j:/data"]
    healthcheck:
      test: ["CMD", "wget", "--quiet", "--spider", "http://127.0.0.1:7474"]
      interval: 5s
      retries: 30

  postgres:
    image: postgres:17
    environment:
      POSTGRES_PASSWORD: ${SERVICES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1"]
      interval: 5s
      retries: 30

  redis:
    image: redis:8
    command: ["redis-server", "--appendonly", "yes", "--requirepass", "${SERVICES_PASSWORD}"]
    volumes: ["redis:/data"]

  blob:
    image: mcr.microsoft.com/azure-storage/azurite:3.35.0
    command: azurite-blob --blobHost 0.0.0.0 --location /data --disableTelemetry --skipApiVersionCheck
    environment:
      AZURITE_ACCOUNTS: shallflow:${SERVICES_PASSWORD}
    ports: ["127.0.0.1:10000:10000"]
    volumes: ["blob:/data"]

volumes:
  neo4j:
  postgres:
  redis:
  blob:
