# The example PBX of docker-compose.yml. No stable Debian since 11 has an Asterisk; sid has 22, and keeps it patched.
FROM debian:sid-slim
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends asterisk \
    && find /etc/asterisk -mindepth 1 ! -name asterisk.conf -delete \
    && rm -rf /var/lib/apt/lists/*
COPY asterisk/*.conf pbx/*.conf /etc/asterisk/
COPY --chmod=755 pbx/start /usr/local/bin/start
RUN install -d -o asterisk -g asterisk /etc/asterisk /var/run/asterisk
USER asterisk
CMD ["start", "/etc/asterisk"]
