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
        path: "envs/{{.metadata.labels.env}}"
      destination: {name: "{{.name}}", namespace: web}
      syncPolicy: {automated: {prune: true, selfHeal: true}, syncOptions: [CreateNamespace=true]}
  strategy:
    type: RollingSync
    rollingSync:
      steps:
      - {name: dev, matchExpressions: [{key: env, operator: In, values: [dev]}], soak: 10m}
      - {name: prod, matchExpressions: [{key: env, operator: In, values: [prod]}], approval: true}
