# Causes of drift, and near misses. The test puts the name of a diff strategy in place of STRATEGY.
apiVersion: apps/v1
kind: Deployment
metadata: {name: scaled}
spec:
  replicas: 1
  selector: {matchLabels: {app: scaled}}
  template:
    metadata: {labels: {app: scaled}}
    spec:
      containers: [{name: main, image: registry.example.com/app:1, resources: {requests: {cpu: 100m}}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: scaled}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: scaled}
  maxReplicas: 8
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: zero-values, labels: {}}
spec:
  selector: {matchLabels: {app: zero}}
  template:
    metadata: {labels: {app: zero}}
    spec:
      hostNetwork: false
      containers: [{name: main, image: registry.example.com/app:1, env: [], resources: {limits: {cpu: 1000m}}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: claims}
spec:
  selector: {matchLabels: {app: claims}}
  template:
    metadata: {labels: {app: claims}}
    spec:
      containers: [{name: main, image: registry.example.com/app:1}]
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: typed-claims}
spec:
  selector: {matchLabels: {app: typed}}
  template:
    metadata: {labels: {app: typed}}
    spec:
      containers: [{name: main, image: registry.example.com/app:1}]
  volumeClaimTemplates:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: expiring}
spec:
  ttlSecondsAfterFinished: 60
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: registry.example.com/app:1}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: STRATEGY-placeholder
  annotations: {cert-manager.io/inject-apiserver-ca: "true"}
webhooks:
- name: guard.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {url: "https://guard.example.com", caBundle: Cg==}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: STRATEGY-empty
  annotations: {cert-manager.io/inject-apiserver-ca: "true"}
webhooks:
- name: guard.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {url: "https://guard.example.com", caBundle: ""}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: STRATEGY-part, labels: {aggregate-to: STRATEGY}}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: STRATEGY-empty-rules}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {aggregate-to: STRATEGY}}]}
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: STRATEGY-null-rules}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {aggregate-to: STRATEGY}}]}
rules: null
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: STRATEGY-own-rules}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {aggregate-to: STRATEGY}}]}
rules: [{apiGroups: [""], resources: [nodes], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: STRATEGY-no-rules}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {aggregate-to: STRATEGY}}]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pruneds.STRATEGY.example.com}
spec:
  group: STRATEGY.example.com
  scope: Namespaced
  names: {kind: Pruned, plural: pruneds}
  preserveUnknownFields: false
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: labels.STRATEGY.example.com, labels: {}}
spec:
  group: STRATEGY.example.com
  scope: Namespaced
  names: {kind: Label, plural: labels}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: aliases.STRATEGY.example.com}
spec:
  group: STRATEGY.example.com
  scope: Namespaced
  names: {kind: Alias, plural: aliases, shortNames: []}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: columns.STRATEGY.example.com}
spec:
  group: STRATEGY.example.com
  scope: Namespaced
  names: {kind: Column, plural: columns}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object}}
    additionalPrinterColumns: [{name: Name, type: string, jsonPath: .metadata.name, priority: 0}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: routes.STRATEGY.example.com}
spec:
  group: STRATEGY.example.com
  scope: Namespaced
  names: {kind: Route, plural: routes}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              timeout: {type: string, default: 30s}
              backends:
                type: array
                items: {type: object, properties: {name: {type: string}, weight: {type: integer, default: 1}}}
              listeners:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties: {name: {type: string}, port: {type: integer, default: 80}}
---
apiVersion: STRATEGY.example.com/v1
kind: Route
metadata: {name: atomic-list}
spec: {backends: [{name: web}]}
---
apiVersion: STRATEGY.example.com/v1
kind: Route
metadata: {name: keyed-list}
spec: {listeners: [{name: web}]}
---
apiVersion: STRATEGY.example.com/v1
kind: Route
metadata: {name: empty-labels, labels: {}}
spec: {backends: []}
---
apiVersion: STRATEGY.example.com/v1
kind: Route
metadata: {name: empty-finalizers, finalizers: []}
spec: {backends: []}
