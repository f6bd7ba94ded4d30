version: 1
rules:
- group: "*cluster.x-k8s.io"
  kinds: [Cluster, Machine, MachineDeployment, MachinePool, MachineSet, "*ControlPlane"]
  conventions: true
  checks:
  - when: self.?spec.?paused.orValue(false) || self.metadata.?annotations[?'cluster.x-k8s.io/paused'].hasValue()
    status: Suspended
    message: "'it is paused'"
  # Provisioned is about the infrastructure alone.
  - when: >-
      self.kind == 'Cluster' && self.?status.?phase.orValue('') == 'Provisioned' &&
      self.condition('Ready').status == '' && self.condition('Available').status == ''
    status: Progressing
    message: "'its control plane has not reported yet'"
- group: cluster.x-k8s.io
  kinds: [MachineHealthCheck]
  checks:
  - when: self.condition('RemediationAllowed').status == 'False'
    status: Degraded
    message: self.condition('RemediationAllowed').cause
  - when: self.status.?currentHealthy.orValue(0) < self.status.?expectedMachines.orValue(0)
    status: Progressing
    message: "'not every machine is healthy'"
  - status: Healthy
