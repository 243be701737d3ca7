# Z3's wheel for ARM needs glibc 2.38, which Debian has from trixie on.
FROM debian:trixie-slim AS base

# Models are downloaded, and mail and webhooks are sent, over TLS.
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*


FROM base AS build

# PyPI's torch brings 2.7 GB of CUDA. That is what pytorch-gpu wants, so it leaves torch to pip.
# pytorch-cpu comes from conda-forge, at the version in constraints.txt, and pip then keeps it.
ARG TORCH=pytorch-cpu
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
WORKDIR /source
COPY constraints.txt .
RUN if [ "$TORCH" != pytorch-gpu ]; then torch="$TORCH=$(sed -n 's/^torch==//p' constraints.txt)"; fi \
    && micromamba create --yes --prefix /opt/guardapp --override-channels --channel conda-forge python=3.11 pip $torch
COPY . .
RUN /opt/guardapp/bin/pip install --no-cache-dir --constraint constraints.txt '.[docker]'


FROM base

# A new volume takes its owner and mode from these folders.
RUN useradd --uid 10001 --create-home guardapp && install -d -o guardapp -g guardapp -m 700 /data /models
COPY --from=build /opt/guardapp /opt/guardapp
# conda-forge's Python would otherwise trust a list of its own, and miss an authority that you add.
ENV PATH=/opt/guardapp/bin:$PATH LANG=C.UTF-8 PYTHONUNBUFFERED=1 SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt \
    GUARDAPP_PRODUCTION=1 GUARDAPP_DATA=/data HF_HOME=/models
USER 10001
WORKDIR /home/guardapp
EXPOSE 8000
CMD ["gunicorn", "--config", "python:guardapp.gunicorn", "--bind", "0.0.0.0:8000"]
