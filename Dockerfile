# Debian, not Alpine: libtensorflow needs glibc. Node 24 is supported until April 2028.
FROM node:24-bookworm AS build
WORKDIR /app
COPY . .
# Installs, gets the TensorFlow addon where there is one for this processor, and builds dist/.
RUN npm run setup && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
# The native engine builds each model's C. tini reaps the processes that a killed job leaves.
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev tini && rm -rf /var/lib/apt/lists/*
RUN install --directory --owner=node --group=node /app /data
WORKDIR /app
COPY --from=build --chown=node:node /app ./
USER node
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000 BETARHO_DATA_DIR=/data
EXPOSE 3000
# With -s it also works under another init, as Compose adds. The script is the base image's own entry point.
ENTRYPOINT ["tini", "-s", "--", "docker-entrypoint.sh"]
CMD ["node", "dist/src/api/main.js"]
