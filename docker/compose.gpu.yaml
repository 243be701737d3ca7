# For a host with an NVIDIA GPU and NVIDIA's Container Toolkit:
# docker compose --file compose.yaml --file compose.gpu.yaml up --build --detach

x-gpu: &gpu
  build:
    args: {TORCH: pytorch-gpu}
  deploy:
    resources:
      reservations:
        devices:
          - {driver: nvidia, count: 1, capabilities: [gpu]}

# Only these two load a model, so the others keep the smaller image.
services:
  reader: *gpu
  model-worker: *gpu
