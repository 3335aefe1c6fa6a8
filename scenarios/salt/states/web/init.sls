web:
  pkg.installed: []
  service.running:
    - enable: true
    - watch:
      - pkg: web
      - file: /etc/web.conf

/etc/web.conf:
  file.managed:
    - source: salt://web/web.conf
