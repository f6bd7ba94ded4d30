apiVersion: flotilla.dev/v1alpha1
kind: FleetCluster
metadata:
  name: prod-eu
  labels: {env: prod, region: eu}
spec:
  server: https://prod-eu.example.com
  secretRef: {name: prod-eu-login}
  replicaSelector:
    matchLabels: {net: edge}
---
apiVersion: v1
kind: Secret
metadata:
  name: dev
  labels: {argocd.argoproj.io/secret-type: cluster, env: dev, region: eu}
stringData:
  name: dev
  server: https://dev.example.com
  config: '{"bearerToken": "TOKEN"}'
