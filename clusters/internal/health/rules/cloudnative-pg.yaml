version: 1
rules:
- group: postgresql.cnpg.io
  kinds: [Cluster]
  checks:
  - when: self.metadata.?annotations[?'cnpg.io/hibernation'].orValue('') == 'on'
    status: Suspended
    message: "'it hibernates'"
  - when: self.metadata.?annotations[?'cnpg.io/reconciliationLoop'].orValue('') == 'disabled'
    status: Suspended
    message: "'reconciliation is disabled'"
  # The phases are sentences.
  - when: self.status.phase in ['Waiting for user action', 'Cluster upgrade delayed']
    status: Suspended
    message: &phase self.status.phase + self.status.?phaseReason.optMap(why, ' (' + why + ')').orValue('')
  - when: self.status.phase.matches('(?i)unrecoverable|cannot|unable|invalid')
    status: Degraded
    message: *phase
  - when: self.status.phase != 'Cluster in healthy state'
    status: Progressing
    message: *phase
  - when: self.condition('ContinuousArchiving').status == 'False'
    status: Degraded
    message: self.condition('ContinuousArchiving').cause
  - when: self.condition('Ready').status == 'False' || self.status.?readyInstances.orValue(0) < self.?spec.?instances.orValue(0)
    status: Progressing
    message: "'not every instance is ready'"
  - status: Healthy
- group: postgresql.cnpg.io
  kinds: [Database, Publication, Subscription]
  checks:
  - when: self.status.applied
    status: Healthy
  - status: Degraded
    message: self.status.message
