about: A recursive copy brings the source's files, and the mode makes folders searchable.
host:
  files: { /opt/site/index.html: new, /opt/site/css/main.css: css, /srv/www/index.html: old, /srv/www/upload: kept }
catalog:
  puppet: |
    file { '/srv/www': source => '/opt/site', recurse => remote, mode => '0640' }
expect:
  files: { /srv/www/index.html: new, /srv/www/css/main.css: css, /srv/www/upload: kept }
