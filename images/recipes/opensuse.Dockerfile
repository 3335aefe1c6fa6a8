# openSUSE with its own zypper and rpm, and Puppet as a gem. The project has not run this recipe.
FROM opensuse/tumbleweed
RUN zypper --non-interactive install --no-recommends ruby ruby-devel gcc make systemd util-linux findutils tar procps shadow \
    && gem install --no-document --no-format-executable --bindir /usr/bin puppet base64 getoptlong racc syslog \
    && zypper clean --all \
    && rm -f /etc/zypp/repos.d/*.repo /etc/zypp/services.d/*
