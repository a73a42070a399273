# The image of the Argo CD sidecar and of the gate Jobs. From the top of the repository:
#   docker build -f deploy/Dockerfile -t hermes-check:0.1.0 .

# Set this to the Argo CD that you run. Helm and Kustomize come from its image, so both render alike.
ARG ARGOCD_VERSION=v3.4.3
FROM quay.io/argoproj/argocd:${ARGOCD_VERSION} AS argocd

FROM node:22-bookworm-slim AS build
WORKDIR /src
COPY . .
RUN npm ci --ignore-scripts && npm run build

FROM node:22-bookworm-slim
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates git openssh-client \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --uid 999 --no-user-group --gid 0 --home-dir /tmp --no-create-home argocd
COPY --from=argocd /usr/local/bin/helm /usr/local/bin/kustomize /usr/local/bin/
COPY --from=build /src/package.json /src/LICENSE /opt/hermes-check/
COPY --from=build /src/bin /opt/hermes-check/bin
COPY --from=build /src/dist /opt/hermes-check/dist
COPY deploy/argocd/plugin.yaml /home/argocd/cmp-server/config/plugin.yaml
RUN ln -s /opt/hermes-check/bin/hermes-check /usr/local/bin/hermes-check

# Argo CD requires this user of a plugin. Everything that is written goes below /tmp.
USER 999
ENV HOME=/tmp
ENTRYPOINT ["hermes-check"]
