apiVersion: flotilla.dev/v1alpha1
kind: FleetSet
metadata: {name: services}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
  - matrix:
      generators:
      - git:
          repoURL: https://git.example.com/platform/deploy.git
          directories: [{path: "apps/*"}]
      - clusters: {selector: {matchLabels: {env: prod}}}
  template:
    metadata: {name: "{{.path.basename}}-{{.nameNormalized}}"}
    spec:
      source: {repoURL: "https://git.example.com/platform/deploy.git", path: "{{.path.path}}"}
      destination: {name: "{{.name}}", namespace: "{{.path.basename}}"}
  templatePatch: |
    {{- if ne .path.basename "database" }}
    spec:
      syncPolicy: {automated: {prune: true}}
    {{- end }}
