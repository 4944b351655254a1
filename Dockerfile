# The worker's image: docker build -t shallflow .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /usr/local

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 shallflow
COPY --from=build /usr/local/bin/shallflow /usr/local/bin/
USER shallflow
EXPOSE 8000
HEALTHCHECK --timeout=10s CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8000/health"]
ENTRYPOINT ["shallflow"]
CMD ["worker", "--listen", "0.0.0.0:8000"]
