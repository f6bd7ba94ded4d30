apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: previews}
spec:
  goTemplate: true
  generators:
  - pullRequest:
      github:
        api: https://github.example.com/api/v3
        owner: platform
        repo: deploy
        labels: [preview]
        tokenRef: {secretName: github-token, key: token}
      requeueAfterSeconds: 120
  template:
    metadata: {name: "preview-{{.number}}"}
    spec:
      source:
        repoURL: https://git.example.com/platform/deploy.git
        targetRevision: "{{.head_sha}}"
        path: charts/shop
      destination: {name: dev, namespace: "preview-{{.number}}"}
      syncPolicy: {automated: {prune: true, selfHeal: true}, syncOptions: [CreateNamespace=true]}
