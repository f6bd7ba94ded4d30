package check

// AuditPolicy is the policy that every API server of a History runs with. A request is logged
// before it is served, so that a server that is killed loses only answers, and the answer to a write
// is the whole object, whichever way the write was phrased.
const AuditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitManagedFields: true
rules:
- level: RequestResponse
  users: ["sandbox:controller-manager"]
  verbs: [update, patch]
  resources:
  - {group: apps, resources: [deployments/status]}
  - {group: batch, resources: [jobs/status]}
- level: None
  users: ["system:apiserver", "sandbox:kubelet", "sandbox:controller-manager"]
- level: None
  users: ["sandbox:admin"]
  verbs: [get, list, watch]
- level: Metadata
  resources:
  - {group: "", resources: [events]}
  - {group: events.k8s.io, resources: [events]}
- level: RequestResponse
  verbs: [create, update, patch, delete, deletecollection]
- level: Metadata
`
