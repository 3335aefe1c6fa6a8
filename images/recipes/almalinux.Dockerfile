# AlmaLinux with its own dnf and rpm, and Puppet from EPEL. The project has not run this recipe.
ARG RELEASE=9
FROM almalinux:$RELEASE
RUN dnf -y install epel-release \
    && dnf -y install --enablerepo=crb puppet systemd util-linux findutils tar procps-ng shadow-utils \
        dnf-utils python3-dnf-plugin-versionlock \
    && dnf clean all \
    && rm /etc/yum.repos.d/*.repo
