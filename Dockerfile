FROM python:3.11-slim

# The CPU build of torch is far smaller. For a GPU, pass --build-arg TORCH_INDEX=https://pypi.org/simple
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
COPY constraints.txt /src/
RUN pip install --no-cache-dir --index-url "$TORCH_INDEX" --constraint /src/constraints.txt torch

COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt '/src[team,s3,oidc]' \
    && useradd --create-home spanloop \
    && install -d -o spanloop -m 700 /data

USER spanloop
ENV SPANLOOP_DATA_DIR=/data HF_HOME=/data/huggingface NUMBA_CACHE_DIR=/data/numba
EXPOSE 8000
ENTRYPOINT ["spanloop"]
CMD ["serve", "--host", "0.0.0.0", "--no-browser"]
