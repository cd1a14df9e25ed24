# Valid objects of the kinds, and with the fields, that the example fleets lack.
apiVersion: v1
kind: Pod
metadata:
  name: tool
  finalizers: [example.com/cleanup]
spec:
  restartPolicy: Never
  serviceAccountName: tool
  activeDeadlineSeconds: 600
  hostname: tool
  dnsPolicy: None
  dnsConfig: {nameservers: [192.0.2.1], searches: [example.com], options: [{name: ndots, value: "2"}]}
  hostAliases: [{ip: 192.0.2.2, hostnames: [db.example.com]}]
  securityContext:
    fsGroupChangePolicy: OnRootMismatch
    sysctls: [{name: net.core.somaxconn, value: "1024"}]
  tolerations: [{key: example.com/spot, operator: Equal, value: "yes", effect: NoExecute, tolerationSeconds: 30}]
  initContainers:
  - {name: proxy, image: proxy:1, restartPolicy: Always, startupProbe: {tcpSocket: {port: 15000}}}
  containers:
  - name: tool
    image: tool:1
    ports: [{name: grpc, containerPort: 9000, hostPort: 9000}]
    envFrom: [{prefix: APP_, configMapRef: {name: settings}}]
    env:
    - {name: TEAM, valueFrom: {fieldRef: {fieldPath: "metadata.labels['team']"}}}
    - {name: MEMORY, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
    resources: {requests: {cpu: 100m, example.com/gpu: 1}, limits: {cpu: 1, example.com/gpu: 1}}
    livenessProbe: {grpc: {port: 9000}}
    lifecycle: {preStop: {sleep: {seconds: 5}}}
    volumeMounts: [{name: files, mountPath: /files, subPath: app}]
  volumes:
  - {name: logs, hostPath: {path: /var/log, type: Directory}}
  - {name: share, nfs: {server: nfs.example.com, path: /share}}
  - name: files
    projected:
      defaultMode: 0440
      sources:
      - serviceAccountToken: {path: token, expirationSeconds: 3600}
      - configMap: {name: settings, items: [{key: a, path: a.conf}]}
      - downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  replicas: 3
  podManagementPolicy: Parallel
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
  selector: {matchExpressions: [{key: app, operator: In, values: [db]}]}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{name: db, image: db:1, volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: backup}
spec:
  schedule: "*/15 2-4 * jan,jul mon-fri"
  timeZone: Europe/Paris
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: 2
  jobTemplate:
    spec:
      backoffLimit: 2
      completionMode: Indexed
      completions: 2
      parallelism: 2
      template:
        spec: {restartPolicy: OnFailure, containers: [{name: backup, image: backup:1}]}
---
apiVersion: v1
kind: Service
metadata: {name: front}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  loadBalancerSourceRanges: [192.0.2.0/24]
  sessionAffinity: ClientIP
  sessionAffinityConfig: {clientIP: {timeoutSeconds: 60}}
  ports: [{name: http, port: 80, nodePort: 30080, appProtocol: http}, {name: dns, port: 53, protocol: UDP}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: front}
spec:
  ingressClassName: nginx
  defaultBackend: {service: {name: front, port: {name: http}}}
  tls: [{hosts: ["*.example.com"], secretName: front-tls}]
  rules:
  - host: www.example.com
    http: {paths: [{path: /app, pathType: Prefix, backend: {service: {name: front, port: {number: 80}}}}]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: front}
spec:
  podSelector: {matchLabels: {app: front}}
  policyTypes: [Ingress, Egress]
  ingress: [{from: [{namespaceSelector: {}, podSelector: {matchLabels: {app: proxy}}}], ports: [{port: http}]}]
  egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}], ports: [{protocol: UDP, port: 5000, endPort: 5010}]}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: front}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: front}
  minReplicas: 2
  maxReplicas: 5
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
  - {type: External, external: {metric: {name: queue}, target: {type: AverageValue, averageValue: "30"}}}
  behavior: {scaleDown: {stabilizationWindowSeconds: 300, selectPolicy: Min, policies: [{type: Percent, value: 10, periodSeconds: 60}]}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], storageClassName: fast, volumeMode: Filesystem, resources: {requests: {storage: 10Gi}}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: data}
spec:
  accessModes: [ReadWriteMany]
  capacity: {storage: 10Gi}
  persistentVolumeReclaimPolicy: Retain
  csi: {driver: files.example.com, volumeHandle: share-1}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: disks.example.com
reclaimPolicy: Retain
volumeBindingMode: WaitForFirstConsumer
parameters: {type: ssd}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: urgent}
value: 2000000
preemptionPolicy: Never
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: team}
spec: {hard: {pods: "20", requests.cpu: "8", count/jobs.batch: "5"}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: team}
spec: {limits: [{type: Container, default: {cpu: 500m}, defaultRequest: {cpu: 100m}, max: {cpu: "2"}}]}
---
apiVersion: v1
kind: Secret
metadata: {name: front-tls}
type: kubernetes.io/tls
data: {tls.crt: ""}
stringData: {tls.key: ""}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets, shortNames: [wd]}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}, scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}
    additionalPrinterColumns: [{name: Size, type: string, jsonPath: .spec.size}]
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: {type: object, required: [replicas], properties: {replicas: {type: integer}}}
          spec:
            type: object
            required: [size, limit]
            x-kubernetes-validations: [{rule: "!has(self.replicas) || self.replicas <= self.limit", message: replicas must not exceed limit}]
            properties:
              size: {type: string, enum: [small, large]}
              replicas: {type: integer}
              limit: {type: integer, default: 10, maximum: 100}
              password: {type: string, pattern: "^[a-z]+$"}
              expires: {type: string, format: date-time}
              weights: {type: object, additionalProperties: {type: integer}}
              template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
              ports:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items: {type: object, required: [name], properties: {name: {type: string}, port: {x-kubernetes-int-or-string: true}}}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: first}
spec:
  size: small
  replicas: 10
  expires: "2030-01-01T00:00:00Z"
  weights: {example.com/a: 1}
  template: {apiVersion: v1, kind: ConfigMap, metadata: {name: inner, labels: {app: first}}}
  ports: [{name: http, port: 80}, {name: admin, port: admin}]
status: {}
---
apiVersion: v1
kind: Endpoints
metadata: {name: database}
subsets: [{addresses: [{ip: 192.0.2.10}], ports: [{name: sql, port: 5432}]}]
---
apiVersion: v1
kind: ReplicationController
metadata: {name: legacy}
spec: {replicas: 2, template: {metadata: {labels: {app: legacy}}, spec: {containers: [{name: legacy, image: legacy:1}]}}}
---
apiVersion: v1
kind: Namespace
metadata: {name: team, labels: {pod-security.kubernetes.io/enforce: baseline}}
