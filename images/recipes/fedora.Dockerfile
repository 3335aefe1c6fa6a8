# Fedora with its own dnf5, rpm and Puppet. The project has not run this recipe.
ARG RELEASE=latest
FROM fedora:$RELEASE
RUN dnf -y install puppet systemd util-linux findutils tar procps-ng shadow-utils dnf5-plugins \
    && dnf clean all \
    && rm /etc/yum.repos.d/*.repo \
    && echo '%_pkgverify_level digest' >/etc/rpm/macros.pkgdrill
