FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/kinesics && /opt/kinesics/bin/pip install --no-cache-dir -c constraints.txt ".[formats,s3]"

FROM python:3.11-slim
RUN useradd --uid 1000 --create-home kinesics && install -d -o kinesics -m 700 /data
COPY --from=build /opt/kinesics /opt/kinesics
ENV PATH=/opt/kinesics/bin:$PATH KINESICS_HOME=/data
USER kinesics
WORKDIR /home/kinesics
ENTRYPOINT ["kinesics"]
CMD ["serve", "--host", "0.0.0.0"]
