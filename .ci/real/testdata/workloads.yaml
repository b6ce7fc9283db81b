apiVersion: v1
kind: Namespace
metadata: {name: hanzo}
---
apiVersion: v1
kind: Namespace
metadata: {name: staging}
---
# All that cluster-index needs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: list-workloads}
rules:
  - {apiGroups: [apps], resources: [deployments], verbs: [list]}
  - {apiGroups: [hanzo.ai], resources: [apps, services], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: list-workloads}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: reader}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: list-deployments}
rules:
  - {apiGroups: [apps], resources: [deployments], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: guest}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: list-deployments}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: guest}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cache, namespace: hanzo}
spec:
  selector: {matchLabels: {app: cache}}
  template:
    metadata: {labels: {app: cache}}
    spec:
      initContainers:
        - {name: prepare, image: "busybox:1"}
      containers:
        - name: cache
          image: ghcr.io/hanzoai/cache:1@sha256:0000000000000000000000000000000000000000000000000000000000000000
          env: [{name: PASSWORD, value: fake-password}]
        - {name: proxy, image: "registry.example:5000/proxy"}
---
# Not the operator's Service.
apiVersion: v1
kind: Service
metadata: {name: cache, namespace: hanzo}
spec: {clusterIP: None}
