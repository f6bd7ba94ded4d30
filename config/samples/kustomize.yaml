apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: web}
spec:
  goTemplate: true
  generators:
  - clusters: {selector: {matchExpressions: [{key: env, operator: Exists}]}}
  template:
    metadata:
      name: "web-{{.name}}"
      labels: {env: "{{.metadata.labels.env}}"}
    spec:
      source:
        repoURL: https://git.example.com/platform/deploy.git
        path: "kustomize/overlays/{{.metadata.labels.env}}"
        kustomize:
          commonAnnotations: {example.com/cluster: "{{.name}}"}
      destination: {name: "{{.name}}", namespace: web}
      syncPolicy: {automated: {prune: true, selfHeal: true}, syncOptions: [CreateNamespace=true]}
  strategy:
    type: RollingSync
    rollingSync:
      steps:
      - {name: dev, matchExpressions: [{key: env, operator: In, values: [dev]}]}
      - {name: prod, matchExpressions: [{key: env, operator: In, values: [prod]}]}
