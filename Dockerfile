FROM node:24-bookworm-slim AS node

FROM python:3.11-slim-bookworm
# Readability runs under Node.
COPY --from=node /usr/local/bin/node /usr/local/bin/node
COPY --from=node /usr/local/lib/node_modules/npm /usr/local/lib/node_modules/npm
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm \
    && useradd --uid 10001 --create-home sixway \
    && install -d -o sixway -g sixway -m 700 /data

COPY requirements.txt /src/
RUN pip install --no-cache-dir -r /src/requirements.txt
COPY . /src
RUN pip install --no-cache-dir -c /src/requirements.txt "/src[postgres]"

USER 10001
WORKDIR /home/sixway
ENV HOME=/home/sixway SIXWAY_DB=/data/results.db PYTHONUNBUFFERED=1
RUN sixway setup --strict

VOLUME /data
EXPOSE 8501
HEALTHCHECK --start-period=60s --timeout=10s CMD ["python", "/src/deploy/health.py", "8501"]
CMD ["sixway", "serve", "--host", "0.0.0.0", "--port", "8501"]
