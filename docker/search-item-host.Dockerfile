# Build from the repository's root: docker build -f docker/search-item-host.Dockerfile -t waypost/search-item-host:1.0.0 .
ARG NODE_IMAGE=node:24.24.0-bookworm-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /workspace
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN sh tools/build/stage.sh search-item-host /service

FROM ${NODE_IMAGE}
# An arbitrary user id, such as OpenShift assigns, is in the group 0 and has no home of its own.
RUN install -d -o 1000 -g 0 -m 775 /data
COPY --from=build /service /service
WORKDIR /service
ENV HOME=/home/node NODE_ENV=production SVC_DATA_DIR=/data
USER 1000:1000
EXPOSE 8080
ENTRYPOINT ["node", "main.js"]
