# Salt on top of any image that has Python. pkgdrill fills in the argument, and adds site/ to the context.
ARG BASE
FROM $BASE
COPY site /usr/lib/pkgdrill-salt
COPY minion /etc/salt/minion
COPY salt-call /usr/bin/salt-call
RUN python3 -m compileall -q -j0 -x '/(cloud|runners|netapi|proxy|engines|tests?)/|/(win|mac|boto)_' /usr/lib/pkgdrill-salt \
    && salt-call --version
