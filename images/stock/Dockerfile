# A stock image on a Debian base image. pkgdrill fills in the arguments, and adds files/ and rpms/ to the context.
ARG BASE
FROM $BASE
ARG PACKAGES
ARG APT_OPTIONS
COPY . /build
RUN apt-get $APT_OPTIONS --error-on=any update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $PACKAGES \
    && bash /build/provision.sh /build
