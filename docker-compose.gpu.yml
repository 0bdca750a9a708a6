# docker compose -f docker-compose.yml -f docker-compose.gpu.yml up
services:
  models:
    build:
      context: .
      args:
        TORCH_INDEX: https://pypi.org/simple
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
