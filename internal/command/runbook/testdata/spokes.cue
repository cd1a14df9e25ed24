package fleet

// One spoke for each way to register.
clusters: mgmt: apis: ["external-secrets.io/v1/ExternalSecret"]
clusters: "by-name": {hub: "mgmt", kubernetes: "1.34"}
clusters: stored: {hub: "mgmt", kubernetes: "1.34", server: "https://stored.example.com", register: externalSecret: {store: "aws", key: "/it's $(touch x)"}}
clusters: aws: {hub: "mgmt", kubernetes: "1.34", server: "https://aws.example.com", register: aws: clusterName: "a\ntouch x"}
clusters: plugin: {hub: "mgmt", kubernetes: "1.34", server: "https://plugin.example.com", register: exec: command: "login"}
