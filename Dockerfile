# The full image has the compiler for the C kernels.
FROM python:3.11 AS build
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PATH=/opt/antilang/bin:$PATH
WORKDIR /src
COPY constraints.txt ./
RUN python -m venv /opt/antilang \
    && pip install --no-cache-dir --no-deps --index-url "$TORCH_INDEX" --constraint constraints.txt torch
COPY pyproject.toml setup.py README.md ./
COPY antilang antilang
COPY bot bot
COPY cogs cogs
RUN pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home antilang && install -d -o antilang -m 700 /data
COPY --from=build /opt/antilang /opt/antilang
ENV PATH=/opt/antilang/bin:$PATH \
    ANTILANG_DATA_DIR=/data \
    HF_HOME=/data/models
USER 10001
# The database, the models and an optional config.toml. The token comes from the environment at run time.
WORKDIR /data
VOLUME /data
ENTRYPOINT ["antilang"]
CMD ["run"]
