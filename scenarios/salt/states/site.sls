include:
  - web

extend:
  web:
    pkg.installed:
      - version: 1.0-1

/srv/www/index.html:
  file.managed:
    - contents: [Hello, World]
    - makedirs: true
    - mode: 640
    - require_in:
      - service: web
