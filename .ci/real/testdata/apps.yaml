apiVersion: hanzo.ai/v1
kind: App
metadata: {name: world, namespace: hanzo}
spec:
  image: {repository: ghcr.io/hanzoai/world, tag: v1}
---
apiVersion: hanzo.ai/v1
kind: App
metadata: {name: world, namespace: staging}
spec:
  image: ghcr.io/hanzoai/world:next
