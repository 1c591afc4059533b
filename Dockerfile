# Debian, because Temporal's native module has no build for Alpine's C library.
FROM node:22.20.0-bookworm-slim AS build
WORKDIR /opt/belayer
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN node scripts/build.mjs && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:22.20.0-bookworm-slim
# The worker's TLS to Temporal uses the system's certificates, and the slim image has none.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/belayer/package.json /opt/belayer/
COPY --from=build /opt/belayer/node_modules /opt/belayer/node_modules
COPY --from=build /opt/belayer/schemas /opt/belayer/schemas
COPY --from=build /opt/belayer/dist /opt/belayer/dist
RUN ln -s /opt/belayer/dist/cli/main.js /usr/local/bin/belayer
ENV NODE_ENV=production
# Mount or copy belayer.config.ts here.
WORKDIR /app
# The image's user `node`, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 7411
ENTRYPOINT ["belayer"]
CMD ["serve", "--host", "0.0.0.0"]
