// A web server that says which cluster it is on.
package fleet

addons: hello: {
	project: "infra"
	selector: env: ["dev", "prd"]
	needs: ["priorities"]
	cluster: vars: greeting!: string
	params: replicas: *1 | int & >=1

	resources: [_]: metadata: name: "hello"
	resources: page: {
		apiVersion: "v1"
		kind:       "ConfigMap"
		data: "index.html": "\(cluster.vars.greeting) from \(cluster.name)\n"
	}
	resources: deployment: {
		apiVersion: "apps/v1"
		kind:       "Deployment"
		spec: {
			replicas: params.replicas
			selector: matchLabels: app: "hello"
			template: metadata: labels: app: "hello"
			template: spec: {
				priorityClassName: "platform"
				containers: [{
					name:  "httpd"
					image: "busybox:1.37.0"
					command: ["httpd", "-f", "-p", "8080", "-h", "/www"]
					ports: [{name: "http", containerPort: 8080}]
					volumeMounts: [{name: "page", mountPath: "/www"}]
				}]
				volumes: [{name: "page", configMap: name: "hello"}]
			}
		}
	}
	resources: service: {
		apiVersion: "v1"
		kind:       "Service"
		spec: {selector: app: "hello", ports: [{port: 80, targetPort: "http"}]}
	}
}
