about: Real Salt renders Jinja with the pillar, in the SLS and in a managed file.
repos:
  base:
    web-1.0-1:
    web-2.0-1:
catalog:
  pillar: { web: { version: 1.0-1, ports: [80, 443] } }
  salt: |
    web:
      pkg.installed:
        - version: {{ pillar.web.version }}
    {% for port in pillar.web.ports %}
    /etc/web/{{ port }}.conf:
      file.managed:
        - contents: {% raw %}"listen={{ port }} family={{ grains.os_family }}"{% endraw %}
        - template: jinja
        - context: { port: {{ port }} }
        - makedirs: true
    {% endfor %}
steps: [apply]
expect:
  installed: [web-1.0-1]
  files: { /etc/web/443.conf: "listen=443 family=RedHat\n" }
