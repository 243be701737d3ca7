FROM mambaorg/micromamba:2 AS build

# PyPI's torch brings gigabytes of CUDA, so torch comes from conda-forge, at the version in constraints.txt.
ARG TORCH=pytorch-cpu
USER root
WORKDIR /source
COPY constraints.txt .
RUN micromamba create --yes --prefix /opt/guardapp --override-channels --channel conda-forge \
    python=3.11 pip "$TORCH=$(sed -n 's/^torch==//p' constraints.txt)"
COPY . .
RUN /opt/guardapp/bin/pip install --no-cache-dir --constraint constraints.txt '.[docker]'


FROM debian:bookworm-slim

# A new volume takes its owner and mode from these folders.
RUN useradd --uid 10001 --create-home guardapp && install -d -o guardapp -g guardapp -m 700 /data /models
COPY --from=build /opt/guardapp /opt/guardapp
ENV PATH=/opt/guardapp/bin:$PATH LANG=C.UTF-8 PYTHONUNBUFFERED=1 \
    GUARDAPP_PRODUCTION=1 GUARDAPP_DATA=/data HF_HOME=/models
USER 10001
WORKDIR /home/guardapp
EXPOSE 8000
CMD ["gunicorn", "--config", "python:guardapp.gunicorn", "--bind", "0.0.0.0:8000"]
