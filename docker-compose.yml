# Neo4j and Postgres for a topictide workspace. See docs/servers.md.
name: topictide

services:
  graph:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    ports:
      - 127.0.0.1:7687:7687 # Bolt
      - 127.0.0.1:7474:7474 # Neo4j Browser
    environment:
      NEO4J_AUTH: neo4j/${TOPICTIDE_GRAPH_PASSWORD:?Set it to a password of at least 8 characters, with no slash}
      NEO4J_server_memory_heap_initial__size: 512m
      NEO4J_server_memory_heap_max__size: ${TOPICTIDE_SERVERS_HEAP:-2g}
      NEO4J_server_memory_pagecache_size: 512m
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
    volumes:
      - graph:/data
    healthcheck:
      test: [CMD-SHELL, 'NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#*/}" cypher-shell "RETURN 1"']
      interval: 15s
      timeout: 15s
      retries: 5
      start_period: 90s

  catalog:
    image: postgres:15.18
    restart: unless-stopped
    ports:
      - 127.0.0.1:5432:5432
    environment:
      POSTGRES_USER: topictide
      POSTGRES_DB: topictide
      POSTGRES_PASSWORD: ${TOPICTIDE_CATALOG_PASSWORD:?Set it to a password}
    volumes:
      - catalog:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=topictide]
      interval: 5s
      timeout: 5s
      retries: 10

  # On the host's network, workers reach the servers at the same loopback URLs as the workspace does.
  scheduler: &dask
    profiles: [dask]
    build:
      context: .
      # uv installs the versions that pyproject.toml pins, which `uv sync` gives the client too. pycld2 has no wheel
      # for Arm, so the first stage uses the full image, which brings its own compiler.
      dockerfile_inline: |
        FROM python:${TOPICTIDE_DASK_PYTHON:-3.11.14}-bookworm AS build
        WORKDIR /source
        COPY pyproject.toml README.md LICENSE ./
        COPY analytics analytics
        COPY cli cli
        COPY graphstore graphstore
        COPY migrations migrations
        COPY topictide topictide
        RUN pip install uv && uv venv /opt/topictide && uv pip install --python /opt/topictide ".[dask,methods]"

        FROM python:${TOPICTIDE_DASK_PYTHON:-3.11.14}-slim-bookworm
        COPY --from=build /opt/topictide /opt/topictide
        ENV PATH=/opt/topictide/bin:/usr/local/bin:/usr/bin:/bin
        RUN useradd --create-home worker
        USER worker
        WORKDIR /home/worker
    network_mode: host
    command: dask scheduler --host 127.0.0.1 --port 8786 --dashboard-address 127.0.0.1:8787

  workers:
    <<: *dask
    command: dask worker tcp://127.0.0.1:8786 --host 127.0.0.1 --dashboard-address 127.0.0.1:0 --nworkers -1 --nthreads 1
    depends_on: [scheduler]
    environment:
      TOPICTIDE_GRAPH_PASSWORD: ${TOPICTIDE_GRAPH_PASSWORD:?}
      TOPICTIDE_CATALOG_PASSWORD: ${TOPICTIDE_CATALOG_PASSWORD:?}

volumes:
  graph:
  catalog:
