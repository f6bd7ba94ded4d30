apiVersion: flotilla.dev/v1alpha1
kind: FleetApp
metadata: {name: fleet}
spec:
  source: {repoURL: "https://git.example.com/platform/deploy.git", path: fleet}
  destination: {name: in-cluster, namespace: flotilla}
  syncPolicy: {automated: {prune: true, selfHeal: true}}
