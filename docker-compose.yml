# Needs KINESICS_DOMAIN and POSTGRES_PASSWORD, for instance in a file named .env. See docs/deployment.md.
name: kinesics

x-kinesics: &kinesics
  build: .
  init: true
  restart: unless-stopped
  environment:
    KINESICS_PUBLIC_URL: https://${KINESICS_DOMAIN:?Set KINESICS_DOMAIN to the name of your site}
    DATABASE_URL: postgres://kinesics:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to random letters and digits}@postgres/kinesics
    REDIS_URL: redis://redis/0
    FORWARDED_ALLOW_IPS: "*" # only Caddy can reach the web process, and it sets the client's address itself
  volumes:
    - home:/data # the files, and the secret key that the first start makes

x-worker: &worker
  <<: *kinesics
  depends_on:
    web: { condition: service_healthy } # which migrates the database
  healthcheck:
    test: [CMD-SHELL, "find /tmp/worker-alive -mmin -1 | grep -q ."]
    interval: 30s
    start_period: 30s

services:
  web:
    <<: *kinesics
    command: [web, --host, 0.0.0.0]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 60s

  short-jobs:
    <<: *worker
    command: [worker, --queue, short, --alive-file, /tmp/worker-alive]

  training:
    <<: *worker
    command: [worker, --queue, training, --alive-file, /tmp/worker-alive]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: kinesics
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, kinesics]
      interval: 5s

  redis: # it only carries notices, so it stores nothing
    image: redis:7.2
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  caddy:
    image: caddy:2
    restart: unless-stopped
    command: [caddy, reverse-proxy, --from, "${KINESICS_DOMAIN}", --to, "web:8000"]
    ports: ["80:80", "443:443"]
    volumes:
      - certificates:/data
    depends_on:
      web: { condition: service_healthy }
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "443"]
      interval: 30s

volumes:
  home:
  database:
  certificates:
