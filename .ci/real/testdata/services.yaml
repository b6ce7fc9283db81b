apiVersion: hanzo.ai/v1
kind: Service
metadata: {name: pricing, namespace: hanzo}
spec:
  image: {repo: ghcr.io/hanzoai/pricing}
