# fsr, with your own ready-built HTK if you name one:
#   docker build --tag fsr --build-context htk=FOLDER .
# docs/docker.md has the rest.

# Debian or Ubuntu, with Python 3.11 or later as `python`.
ARG BASE=docker.io/library/python:3.11-slim-trixie


# Empty, unless a build context of the same name takes its place.
FROM scratch AS htk
WORKDIR /nothing


FROM ${BASE} AS installed
ARG EXTRAS=""
ENV PATH=/opt/fsr/venv/bin:$PATH
WORKDIR /source
COPY docker/constraints.txt README.md pyproject.toml ./
COPY fsr fsr
COPY grammars grammars
COPY htk_templates htk_templates
RUN python -m venv /opt/fsr/venv \
    && /opt/fsr/venv/bin/pip install --no-cache-dir --constraint constraints.txt \
        ".${EXTRAS:+[$EXTRAS]}"
WORKDIR /tmp/warm-up
COPY docker/processor.sh docker/compile-kernels.sh ./
RUN sh ./compile-kernels.sh /opt/fsr/kernels


FROM ${BASE} AS system
# HTK builds as a 32-bit program by default.
RUN if [ "$(dpkg --print-architecture)" = amd64 ]; then \
        apt-get update \
        && apt-get install --yes --no-install-recommends libc6-i386 \
        && rm -rf /var/lib/apt/lists/*; \
    fi \
    && useradd --no-create-home --home-dir /tmp --uid 10001 fsr \
    && install --directory --mode 1777 /cache /work /work/results


FROM system AS tools
COPY docker/take-htk.sh /opt/
# Copied, not mounted: buildah's cache does not see into a mount, and would keep another HTK.
COPY --from=htk / /opt/given/
RUN sh /opt/take-htk.sh /opt/given /opt/htk


FROM system
COPY --from=installed /opt/fsr /opt/fsr
COPY --from=tools /opt/htk /opt/htk
COPY --chmod=755 docker/entrypoint.sh docker/processor.sh /opt/fsr/
COPY --chmod=644 docker/tasks.py /work/

# HOME and USER also serve a caller's uid, which has no account here.
ENV PATH=/opt/fsr/venv/bin:/opt/htk:$PATH \
    FSR_CACHE=/cache \
    HOME=/tmp \
    USER=fsr \
    PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /work
ENTRYPOINT ["/opt/fsr/entrypoint.sh"]
CMD ["invoke", "--list"]
