# Any Debian or Ubuntu image will do as the base. Choose one that has your project's toolchain:
#   docker build --build-arg BASE=node:22-bookworm --tag greenpatch .
ARG BASE=docker.io/library/python:3.13-slim-bookworm
FROM ${BASE}

RUN if ! git lfs version || ! python3 -m pip --version; then \
        apt-get update \
        && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
            ca-certificates git git-lfs python3-pip python3-venv \
        && rm -rf /var/lib/apt/lists/*; \
    fi

RUN --mount=type=bind,target=/source \
    bash /source/.ci/install /opt/greenpatch \
    && ln -s /opt/greenpatch/bin/greenpatch /usr/local/bin/greenpatch \
    && git config --system safe.directory '*'

# The bot stays root so that it can run commands as a user without privileges, under Landlock.
WORKDIR /repository
ENTRYPOINT ["greenpatch"]
CMD ["--help"]
