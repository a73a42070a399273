# The image of the Argo CD sidecar and of the gate Jobs. From the top of the repository:
#   docker build -f deploy/Dockerfile -t hermes-check:0.1.0 .

# Set this to the Argo CD that you run. Helm and Kustomize come from its image, so both render alike.
ARG ARGOCD_VERSION=v3.4.3
FROM quay.io/argoproj/argocd:${ARGOCD_VERSION} AS argocd

# Flux has Helm built in: Helm 4 from Flux 2.8 on, and Helm 3 before. The gate takes the one of the Flux that it finds.
FROM node:22-bookworm AS flux
ARG FLUX_HELM3_VERSION=v3.19.0
ARG FLUX_HELM4_VERSION=v4.2.0
WORKDIR /helm
RUN arch=$(dpkg --print-architecture) \
  && for version in "$FLUX_HELM3_VERSION" "$FLUX_HELM4_VERSION"; do \
    archive="helm-$version-linux-$arch.tar.gz" \
    && curl --fail --silent --show-error --remote-name-all "https://get.helm.sh/$archive" "https://get.helm.sh/$archive.sha256sum" \
    && sha256sum --check "$archive.sha256sum" \
    && tar --extract --file "$archive" \
    && install -D "linux-$arch/helm" "/opt/flux/${version%%.*}/helm" \
    || exit 1; \
  done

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
COPY --from=flux /opt/flux /opt/flux
COPY --from=build /src/package.json /src/LICENSE /opt/hermes-check/
COPY --from=build /src/bin /opt/hermes-check/bin
COPY --from=build /src/dist /opt/hermes-check/dist
COPY deploy/argocd/plugin.yaml /home/argocd/cmp-server/config/plugin.yaml
RUN ln -s /opt/hermes-check/bin/hermes-check /usr/local/bin/hermes-check

# Argo CD requires this user of a plugin. Everything that is written goes below /tmp.
USER 999
ENV HOME=/tmp
ARG ARGOCD_VERSION
ENV HERMES_CHECK_ARGOCD_VERSION=${ARGOCD_VERSION}
ENV HERMES_CHECK_FLUX_HELM3=/opt/flux/v3/helm HERMES_CHECK_FLUX_HELM4=/opt/flux/v4/helm
ENTRYPOINT ["hermes-check"]
