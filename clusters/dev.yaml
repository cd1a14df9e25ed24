# A cluster may be YAML: this is the same as `clusters: dev: {...}` in CUE.
hub: mgmt
server: https://dev.example.com
kubernetes: "1.34"
labels: {env: dev}
vars:
  domain: dev.example.com
  teams: [search]
addons:
  web:
    params: {logLevel: debug}
